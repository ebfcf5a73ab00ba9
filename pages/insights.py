"""Insights: what to do this week and next year, and who needs help."""

import streamlit as st

from kcdash.course import Course
from kcdash.insights.findings import Finding
from kcdash.insights.insights import Insights
from kcdash.progress import Progress
from kcdash.ui import shell
from kcdash.ui.insights.findings import show_findings, show_lesson
from kcdash.ui.insights.kcs import show_kcs
from kcdash.ui.insights.questions import show_questions
from kcdash.ui.insights.students import show_students
from kcdash.ui.insights.terms import show_terms
from kcdash.ui.insights.week import is_importing, show_week
from kcdash.ui.text import literal
from kcdash.ui.widgets import background
from kcdash.ui.widgets.next_step import show_new_questions
from kcdash.ui.widgets.report import report_download
from kcdash.words import count


def body(course: Course) -> None:
    if not course.info()["responses"]:
        shell.dead_end(
            "Insights come from students' answers, and this course has none.", "data", "Add results"
        )
    if is_importing(course) or show_lesson(course):
        return
    insights = course.insights(model := shell.current_model(course))
    with st.container():
        show_new_questions(course, model)
        job = background.ensure(course, "Reading the answers", find, model)
    views = {
        "This week": lambda: show_week(course, insights),
        "Students": lambda: show_students(course, insights),
        "KCs": lambda: show_kcs(course, insights),
        "Questions": lambda: show_questions(course),
        "Next year": lambda: show_next_year(course, insights, job.result),
    }
    if model is None:
        del views["KCs"], views["Next year"]
    if job.state == "done":
        shell.tabs(views)
    if basis := course.basis():
        st.caption(literal(basis))
    if model:
        picker, onward = st.columns(2, vertical_alignment="bottom")
        with picker:
            shell.choose_model(course)
        with onward.container(horizontal=True, horizontal_alignment="right"):
            report_download(course, model)


def show_next_year(course: Course, insights: Insights, findings: list[Finding]) -> None:
    if changes := [one for one in findings if one.when == "next year"]:
        show_findings(course, insights, changes)
    else:
        st.success(
            "The answers give no clear reason to add or trim questions.", icon=":material/check_circle:"
        )
    if lesser := len(insights.kcs().query("diagnosis != 'none' and advice == 'none'")):
        st.caption(f"The KCs tab has {count(lesser, 'less pressing case')}.")
    st.subheader("From term to term", anchor=False)
    show_terms(course, insights.name or "")


def find(course: Course, model: str | None, progress: Progress) -> list[Finding]:
    return course.insights(model).findings(None, progress)


shell.run("insights", body)
