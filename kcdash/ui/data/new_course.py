"""Making a course from an upload, on the home page. It exists only once its files have been accepted."""

from functools import partial

import streamlit as st

from kcdash import jobs, library
from kcdash.course import Course
from kcdash.importing.importing import ImportReport
from kcdash.ui import shell
from kcdash.ui.data import confirmations, upload
from kcdash.ui.tab import Tab, this_tab

NOTES_TOLD = 2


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
            _open(state, job.result)
        # The course is gone, and another tab may take its name, so nothing is left under its path.
        jobs.forget(state.path, upload.JOB)
        if job is None or job.state != "done":
            _drop()
            st.bottom.caption("No course was created.")
            return False
        st.session_state["new-course"] = name, (state := job.result)
    confirmations.ask(state, partial(start, name), _drop)
    return True


def _open(course: Course, report: ImportReport) -> None:
    """Go to the KCs, with the import's outcome, unless most questions still lack their text."""
    info = course.info()
    if 2 * info["matched_items"] <= info["items"]:
        shell.open_course(course.path, "data")
    more = ["The Data page has more notes on the import."] * (len(report.notes) > NOTES_TOLD)
    # A tab that changes its course or page starts afresh, so it starts here in order to keep the message.
    tab = Tab(generations=this_tab().generations, page="kcs")
    tab.tell(" ".join([*report.changes, *report.notes[:NOTES_TOLD], *more]))
    st.session_state.clear()
    st.session_state["tab"] = tab
    shell.open_course(course.path, "kcs")


def _drop() -> None:
    del st.session_state["new-course"]
