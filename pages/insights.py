"""Insights: what to change in the course, and who needs help."""

import streamlit as st

from kcdash.course import Course
from kcdash.insights.findings import Finding
from kcdash.progress import Progress
from kcdash.ui import shell
from kcdash.ui.insights.findings import show_findings
from kcdash.ui.insights.kcs import show_kcs
from kcdash.ui.insights.questions import show_questions
from kcdash.ui.insights.students import show_students
from kcdash.ui.insights.terms import show_terms
from kcdash.ui.text import literal
from kcdash.ui.widgets import background
from kcdash.ui.widgets.report import report_download


def body(course: Course) -> None:
    if not course.info()["responses"]:
        shell.dead_end(
            "Insights come from students' responses, and this course has none.", "data", "Add responses"
        )
    if not course.models():
        st.info("Advice on skills and students needs a KC model. Questions can be checked without one.")
        shell.next_step("clusters", "Make a KC model")
        show_questions(course)
        return
    picker, onward = st.columns(2, vertical_alignment="bottom")
    with picker:
        model = shell.choose_model(course) or ""
    with onward.container(horizontal=True, horizontal_alignment="right"):
        report_download(course, model)
        shell.next_step("export", "Export")
    with st.container():
        if basis := course.basis():
            st.caption(literal(basis))
        job = background.ensure(course, "Reading the answers", find, model)
    views = {
        "What to do": lambda: show_findings(course, model, job.result),
        "KCs": lambda: show_kcs(course, model),
        "Questions": lambda: show_questions(course),
        "Students": lambda: show_students(course, model),
        "Terms": lambda: show_terms(course, model),
    }
    tabs = st.tabs(list(views), key="insights-tab", on_change="rerun")
    for (name, show), tab in zip(views.items(), tabs, strict=True):
        if tab.open and (job.state == "done" or name in ("Questions", "Terms")):
            with tab, shell.plain_errors():
                show()


def find(course: Course, model: str, progress: Progress) -> list[Finding]:
    return course.insights(model).findings(None, progress)


shell.run("insights", body)
