"""A finding's questions alone on the page, to show to the class or print. Nothing on it names a student."""

from dataclasses import replace

import streamlit as st

from kcdash.course import Course
from kcdash.insights.findings import Finding
from kcdash.insights.insights import Insights
from kcdash.insights.questions import how_it_went
from kcdash.ui.actions import guarded
from kcdash.ui.insights.browser_buttons import print_button
from kcdash.ui.text import literal
from kcdash.ui.widgets.question import prose, show_question

# Streamlit forgets the toggle on another page, and that ends the lesson.
LESSON, ANSWERS = "lesson", "lesson-answers"


def lesson_button(course: Course, insights: Insights, finding: Finding, *, key: str) -> None:
    heading = (
        course.model(insights.name or "").kcs[finding.kcs[0]].name if finding.kcs else "Questions to go over"
    )
    state = {LESSON: (course.name, heading, finding.items), ANSWERS: False}
    st.button(
        "Show to the class",
        key=key,
        icon=":material/co_present:",
        on_click=guarded(st.session_state.update),
        args=(state,),
    )


def show_lesson(course: Course) -> bool:
    """Returns whether one is open."""
    name, heading, items = st.session_state.get(LESSON, (None, "", ()))
    if name != course.name or ANSWERS not in st.session_state:
        return False
    with st.container(horizontal=True, vertical_alignment="center", key="not-printed"):
        st.button(
            "Back", icon=":material/arrow_back:", on_click=guarded(st.session_state.pop), args=(LESSON, None)
        )
        with_answers = st.toggle("Show the right answers", key=ANSWERS)
        print_button()
    st.header(literal(heading), anchor=False)
    for row in course.insights(None).questions().filter(items, axis=0).itertuples():
        with st.container(border=True, key=f"printed-whole-{row.Index}"):
            st.markdown(f"#### {literal(row.label)}", anchors=False)
            if question := course.question_checks.question(row.Index):
                show_question(
                    course, question if with_answers else replace(question, answer=""), compact=True
                )
            st.markdown(f":orange[:material/group:] {prose(how_it_went(row))}")
    return True
