"""The things worth doing, each with what lies behind it, and its questions alone for the class to see."""

from dataclasses import replace
from typing import Any

import streamlit as st

from kcdash.course import Course
from kcdash.digest import digest
from kcdash.insights.findings import Finding
from kcdash.insights.insights import Insights
from kcdash.insights.questions import how_it_went
from kcdash.ui.actions import guarded
from kcdash.ui.insights.kcs import show_kc_evidence
from kcdash.ui.insights.parts import print_button
from kcdash.ui.insights.questions import show_suspect
from kcdash.ui.text import literal
from kcdash.ui.widgets.question import prose, show_question
from kcdash.ui.widgets.question_list import paged
from kcdash.words import shorten

PAGE_SIZE = 7
ICONS = {
    "suspect question": ":red[:material/report:]",
    "reteach": ":orange[:material/school:]",
    "go over": ":orange[:material/quiz:]",
    "term change": ":blue[:material/date_range:]",
    "add questions": ":blue[:material/add_circle:]",
    "trim": ":green[:material/content_cut:]",
}

# Streamlit forgets the toggle on another page, and that ends the lesson.
LESSON, ANSWERS = "lesson", "lesson-answers"


def show_findings(course: Course, insights: Insights, findings: list[Finding]) -> None:
    """Findings about questions and KCs, all for the same time."""
    cards = st.container(gap="xsmall")
    for finding in paged(findings, PAGE_SIZE, f"findings-{findings[0].when}-{insights.name}"):
        with cards.container(border=True, gap="xsmall"):
            _card(course, insights, finding)


def _card(course: Course, insights: Insights, finding: Finding) -> None:
    key = f"finding-{digest(insights.name, finding.kind, finding.kcs, finding.items)}"
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f"{ICONS[finding.kind]} **{literal(finding.title)}**", width="stretch")
        if finding.is_lesson:
            lesson_button(course, insights, finding, key=key)
    st.markdown(literal(finding.evidence))
    if finding.is_lesson:
        rows = insights.questions().loc[list(finding.items)]
        st.markdown("\n".join(map(_question_line, rows.itertuples())))
    if finding.is_lesson or finding.kind == "term change":
        return
    is_suspect = finding.kind == "suspect question"
    label = "The question and its answers" if is_suspect else "Its questions and curve"
    if (details := st.expander(label, key=key, on_change="rerun", type="compact")).open:
        with details:
            if is_suspect:
                show_suspect(course, finding.items[0], key=key)
            else:
                show_kc_evidence(course, insights, finding.kcs[0], key=key)


def _question_line(row: Any) -> str:
    label = f"**{literal(shorten(row.label, 60))}**" + " :red-badge[suspect]" * row.suspect
    text = (
        "" if row.title.startswith(row.label) else f"  \n  :small[:gray[{literal(shorten(row.title, 170))}]]"
    )
    return f"- {label}: {literal(how_it_went(row))}{text}"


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
    """A finding's questions alone on the page, which names no student. Returns whether one is open."""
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
