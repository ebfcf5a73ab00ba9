"""Objectives: tag the questions with your own list, and check the least certain tags."""

import streamlit as st

from kcdash.course import Course
from kcdash.ui import shell
from kcdash.ui.objectives.check_view import show_checking
from kcdash.ui.objectives.listing import is_tagging, show_listing


def body(course: Course) -> None:
    if not course.info()["questions"]:
        shell.dead_end("Objectives are matched to questions, and this course has none.", "data", "Add them")
    if is_tagging(course):
        return
    name = shell.current_model(course)
    checking = course.objectives.check(name) if name else None
    if checking and checking.is_started:
        show_checking(course, checking)
        return
    st.markdown(
        "Give your learning objectives, and kcdash proposes one for each question. You then check the least "
        "certain, and each answer improves the rest."
    )
    show_listing(course, None)
    if checking:
        st.divider()
        show_checking(course, checking)


shell.run("objectives", body)
