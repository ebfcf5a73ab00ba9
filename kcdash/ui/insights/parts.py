"""What the Insights tabs share: tables, and buttons for copying and printing, which only a browser can do."""

from typing import Any

import pandas as pd
import streamlit as st

from kcdash.ui.actions import clicked_row, guarded

HEIGHT, HEADER_HEIGHT = 350, 35  # pixels
ROW_HEIGHT, WRAPPING_ROW_HEIGHT = 35, 61  # Streamlit wraps the text of rows above 60
BAR: dict[str, Any] = {"format": "percent", "step": 0.01, "min_value": 0, "max_value": 1}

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


def share_column(label: str, color: Any = "orange", help: str | None = None, width: int = 135) -> Any:
    """A bar for a column of shares from 0 to 1."""
    return st.column_config.ProgressColumn(label, width=width, help=help, color=color, **BAR)


def chosen_row(table: pd.DataFrame, columns: dict[str, Any], *, key: str, wraps: bool = False) -> int:
    """Show those of these columns that hold anything. Gives the chosen row's index, at first the top one."""
    key, row_height = f"{key}-{hash(tuple(table.index))}", WRAPPING_ROW_HEIGHT if wraps else ROW_HEIGHT
    chosen = st.dataframe(
        table[[name for name in columns if table[name].dropna().map(bool).any()]],
        hide_index=True,
        height=min(HEIGHT, HEADER_HEIGHT + row_height * len(table)) + 2,
        row_height=row_height,
        column_config=columns,
        key=key,
        on_select=guarded(lambda: clicked_row(key, becomes_ticked=True)),
        selection_mode=["single-row-required", "single-cell"],
        placeholder="",
    )
    return int(table.index[next(iter(chosen.selection.rows), 0)])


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
