"""Data: add files to the course, and see what was understood."""

import streamlit as st

from kcdash.course import Course
from kcdash.ui import shell
from kcdash.ui.data.content_status import show_matching
from kcdash.ui.data.data_view import show_contents, show_counted, show_import, show_sources, show_uploader
from kcdash.ui.widgets.next_step import show_new_questions


def body(course: Course) -> None:
    if show_import(course):
        return
    info = course.info()
    # At the top, so that an import's outcome, which stands above, is in view from its button.
    st.subheader("Add files" if info["items"] else "Start with your course's files", anchor=False)
    has_files = show_uploader(course)
    if info["items"]:
        show_contents(course)
        if not has_files:
            show_next_step(course)
        show_matching(course)
        show_counted(course)
    show_sources(course)


def show_next_step(course: Course) -> None:
    info = course.info()
    has_questions = info["matched_items"] or course.content.uses_names
    if has_questions and show_new_questions(course, shell.current_model(course)):
        return
    if info["models"] and info["responses"]:
        shell.next_step("insights", "See how the class did")
    elif has_questions:
        shell.next_step("kcs", "See the KCs")


shell.run("data", body)
