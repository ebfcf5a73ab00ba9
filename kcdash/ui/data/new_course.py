"""Making a course from an upload, on the home page. It exists only once its files have been accepted."""

from functools import partial

import streamlit as st

from kcdash import jobs, library
from kcdash.ui import shell
from kcdash.ui.data import confirmations, upload
from kcdash.ui.text import literal


def start(name: str, request: upload.Request) -> None:
    course = library.create(name)
    st.session_state["new-course"] = name, course
    upload.start_import(course, request, is_new=True)


def show() -> bool:
    """This tab's upload: its progress, its question or its failure. True while it needs the whole page."""
    name, state = st.session_state["new-course"]
    if not isinstance(state, upload.Unconfirmed):
        job = upload.show_job(state)
        if job is not None and job.running:
            return True
        if job is not None and job.state == "done" and not isinstance(job.result, upload.Unconfirmed):
            _drop()
            info = state.info()
            is_ready = 0 < info["matched_items"] == info["items"] and not job.result.notes
            if is_ready and job.result.changes:
                st.toast(literal(" ".join(job.result.changes)), icon=":material/check_circle:")
            shell.open_course(state.path, "kcs" if is_ready else "data")
        # The course is gone, and another tab may take its name, so nothing is left under its path.
        jobs.forget(state.path, upload.JOB)
        if job is None or job.state != "done":
            _drop()
            st.bottom.caption("No course was created.")
            return False
        st.session_state["new-course"] = name, (state := job.result)
    confirmations.ask(state, partial(start, name), _drop)
    return True


def _drop() -> None:
    del st.session_state["new-course"]
