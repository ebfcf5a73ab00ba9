"""Adding the newest quiz's results without leaving the Insights page."""

import streamlit as st

from kcdash.course import Course
from kcdash.ui.actions import guarded
from kcdash.ui.data import upload
from kcdash.ui.data.data_view import show_import

UPLOADS = "results-added"  # how many times, in this tab


def show_uploader(course: Course) -> None:
    def start() -> None:
        if files := st.session_state.get(key):
            st.session_state[UPLOADS] = turn + 1
            upload.start_import(course, upload.Request(files))

    # A new key empties the widget, which frees the uploads' memory.
    key = f"results-{(turn := st.session_state.get(UPLOADS, 0))}"
    st.file_uploader(
        "A new quiz? Drop its results here.", accept_multiple_files=True, key=key, on_change=guarded(start)
    )


def is_importing(course: Course) -> bool:
    """Show how an import that began here is doing. True while it runs or waits for an answer."""
    with st.container():
        return UPLOADS in st.session_state and show_import(course)
