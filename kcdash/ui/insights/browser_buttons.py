"""Buttons for what only the browser can do: copying and printing."""

import streamlit as st

# The browser allows both only during the click itself. Unlike the Clipboard API, this copy needs no https.
_SCRIPT = """<script>
window.kcdashButtons ??= document.addEventListener("click", ({target}) => {
    if (target.closest(".st-key-print button")) window.print();
    if (target.closest(".st-key-copy button")) {
        target.closest(".st-key-draft-message").querySelector("textarea").select();
        document.execCommand("copy");
    }
}) ?? true;
</script>"""
_ON_PAPER = """<style>@media print {
    [data-testid=stSidebar], [data-testid=stHeader], h1, .st-key-not-printed { display: none !important; }
    [class*=st-key-printed-whole] { break-inside: avoid; }
}</style>"""


def copy_button() -> None:
    """Copies the text area of the container "draft-message", in which it must stand."""
    if st.button("Copy message", key="copy", type="primary", icon=":material/content_copy:"):
        st.badge("Copied", icon=":material/check:", color="green")
    st.html(_SCRIPT, unsafe_allow_javascript=True, width="content")


def print_button() -> None:
    """Prints the page without the app around it, and without the container "not-printed"."""
    st.button("Print", key="print", icon=":material/print:")
    st.html(_SCRIPT, unsafe_allow_javascript=True, width="content")
    st.html(_ON_PAPER)
