"""Raw KCs from the built-in extractor or a file, and the one job that all ways share."""

import tempfile
from pathlib import Path

import streamlit as st

from kcdash import jobs
from kcdash.course import Course
from kcdash.drafting.extraction.extraction import Status
from kcdash.importing.files.input_file import MAX_QUESTION_FILE_MB
from kcdash.ui.actions import guarded
from kcdash.ui.text import literal
from kcdash.ui.widgets import background
from kcdash.words import count

JOB = "extract"


def job_button(course: Course, label: str, work: jobs.Work, *, primary: bool = False) -> None:
    """Only one extraction runs at a time, so that no question is paid for twice."""
    job = jobs.find(course.path, JOB)

    def start() -> None:
        background.start(course, JOB, "Starting", work)

    busy = bool(job and job.running)
    st.button(label, type="primary" if primary else "secondary", disabled=busy, on_click=guarded(start))


def show_builtin(course: Course, status: Status) -> None:
    st.markdown(
        "Free, quick, and nothing leaves this computer. **This is not a language model.** It picks the "
        "course's own key phrases that best match each question. It reads the words in pictures, but cannot "
        "name a skill that a question never mentions."
    )
    others = status.in_use.total() - status.in_use["builtin"]
    with st.container(horizontal=True):
        if status.missing:
            label = f"Find key phrases for {count(status.missing, 'question')}"
            job_button(course, label, course.extraction.ensure, primary=not status.raw_kcs)
        if others:
            job_button(course, "Use key phrases for all questions", course.extraction.run_builtin)
        elif not status.missing:
            job_button(course, "Find key phrases again", course.extraction.run_builtin)
    if others:
        st.caption("The raw KCs in use now are kept, and you can go back to them.")


def show_file(course: Course) -> None:
    st.markdown("Raw KCs made elsewhere or exported from kcdash, one line for each question:")
    st.code('{"id": "q1", "knowledge_components": [{"name": "...", "description": "..."}]}', language="json")
    st.file_uploader(
        "Raw-KC file",
        key="raw-kc-file",
        max_upload_size=MAX_QUESTION_FILE_MB,
        on_change=guarded(_import_upload),
        args=(course,),
    )
    if unknown := st.session_state.pop("unknown-ids", None):
        st.warning(f"{count(len(unknown), 'line')} matched no question, such as {literal(unknown[0])}.")


def _import_upload(course: Course) -> None:
    if upload := st.session_state["raw-kc-file"]:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "the uploaded file"
            path.write_bytes(upload.getvalue())
            st.session_state["unknown-ids"] = course.extraction.import_file(path)
