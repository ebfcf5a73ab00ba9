"""Pasting or uploading a list of objectives, and the job that tags the questions with it."""

from functools import partial

import streamlit as st

from kcdash import jobs
from kcdash.course import Course
from kcdash.domain.kc_model import KCModel
from kcdash.importing.formats.objective_list import LARGEST_FILE_MB, Objective, pasted_objectives
from kcdash.ui import shell
from kcdash.ui.actions import plain_errors, redraw
from kcdash.ui.widgets import background
from kcdash.ui.widgets.single_upload import read_upload
from kcdash.words import count

JOB = "objectives"
EXAMPLE = "Convert between units\nAdd vectors by components\nApply the conservation of energy"


def is_tagging(course: Course) -> bool:
    """Show the job while it runs, and open its model when it is done."""
    job = background.show_started(course, JOB)
    if job is not None and job.state == "done":
        jobs.forget(course.path, JOB)
        shell.use_model(job.result.name)
        redraw()
    return job is not None and job.running


def show_listing(course: Course, model: KCModel | None) -> None:
    """`model` is one that an earlier list made. Its name is offered, so that the new list replaces that."""
    pasting, uploading = st.columns([3, 2], gap="medium")
    pasted = pasting.text_area(
        "Paste your objectives, one a line",
        "\n".join(kc.name for kc in model.kcs.values()) if model else "",
        height=220,
        placeholder=EXAMPLE,
    )
    with uploading:
        upload = st.file_uploader(
            "Or upload them: a text file, or a table with Objective and Description",
            max_upload_size=LARGEST_FILE_MB,
        )
        name = st.text_input("Name of the KC model", model.name if model else course.objectives.free_name())
    objectives: list[Objective] = []
    with plain_errors():
        if upload is None:
            objectives = pasted_objectives(pasted)
        else:
            objectives = (
                read_upload(upload, lambda path, named: course.objectives.read(path, encoding=named)) or []
            )
    # Not a callback: text that was typed just before the click arrives only with this run.
    with st.container(horizontal=True, vertical_alignment="center"):
        is_pressed = st.button("Propose tags", type="primary", icon=":material/checklist:")
        if objectives:
            st.caption(f"{count(len(objectives), 'objective')} in {'the file' if upload else 'the list'}")
    if is_pressed and not objectives:
        st.error("Paste or upload at least one objective.", icon=":material/error:")
    elif is_pressed:
        title = f"Tagging the questions with {count(len(objectives), 'objective')}"
        background.start(course, JOB, title, partial(course.objectives.tag, objectives, name))
        redraw()
