"""A folded form for correcting the words that were read in a picture or heard in a recording."""

from collections.abc import Callable

import streamlit as st

from kcdash.ui.actions import guarded
from kcdash.ui.tab import this_tab


def correction_form(
    key: str,
    text: str,
    save: Callable[[str], object],
    *,
    title: str,
    label: str,
    hint: str,
    button: str,
    height: int | None = None,
) -> None:
    with st.expander(title, icon=":material/edit:"), st.form(key, border=False):
        # The box starts afresh after each save, and when new words arrive.
        box = f"{key}-{hash(text)}-{this_tab().changes}"
        st.text_area(label, text, height=height, key=box, label_visibility="collapsed")
        st.caption(hint)
        st.form_submit_button(button, on_click=guarded(_submit), args=(box, save))


def _submit(box: str, save: Callable[[str], object]) -> None:
    if box not in st.session_state:  # the second half of a double click
        return
    save(st.session_state[box])
    this_tab().changes += 1
    st.toast("Saved. Extract again to use the new words.", icon=":material/check:")
