"""Compare: whether a KC model explains the students better than another."""

import streamlit as st

from kcdash import Course
from kcdash.evaluation.judgement import Judgement
from kcdash.progress import Progress
from kcdash.ui import shell
from kcdash.ui.compare.curves import show_curves
from kcdash.ui.compare.tables import SLOW_JOB, show_tables
from kcdash.ui.compare.verdict import show_second_opinion, show_verdict
from kcdash.ui.widgets import background
from kcdash.ui.widgets.report import report_download

MOST_TABLED_AT_FIRST = 6


def body(course: Course) -> None:
    if not course.info()["responses"]:
        shell.dead_end(
            "Scores come from students' responses, and this course has none.", "data", "Add responses"
        )
    if not course.models():
        shell.dead_end("This course has no KC model to score yet.", "clusters", "Make a KC model")
    left, right = st.columns(2)
    with left:
        model = shell.choose_model(course) or ""
    with right:
        rival = shell.choose_rival(course, model)
    with st.bottom:
        background.show_started(course, SLOW_JOB)

    job = background.ensure(course, "Judging the model", judge, model, rival, False)
    if job.state == "done":
        show_verdict(job.result)
        with st.container():
            second = background.ensure(course, "Getting a second opinion", judge, model, rival, True)
            if second.state == "done":
                show_second_opinion(second.result)
        with st.container(horizontal=True, vertical_alignment="center"):
            if job.result.outcome == "worse":
                shell.next_step("review", "Improve this model")
                shell.link("insights", "See what to change in the course")
            else:
                shell.next_step("insights", "See what to change in the course")
                shell.link("export", "Export this model")
            report_download(course, model)
    if job.running:
        return
    tables, curves = st.tabs(["All scores", "Learning curves"], key="compare-tab", on_change="rerun")
    if curves.open:
        with curves:
            show_curves(course, model)
    elif job.state == "done":
        with tables, shell.plain_errors():
            show_tables(course, choose_tabled(course, model, rival))


def judge(course: Course, model: str, rival: str, second_opinion: bool, progress: Progress) -> Judgement:
    return course.scores.verdict(model, rival, progress, second_opinion=second_opinion)


def choose_tabled(course: Course, model: str, rival: str) -> list[str]:
    names, fitting = [summary.name for summary in course.models()], course.scores.default_models(model)
    with st.expander("Models in the tables"):
        chosen = st.multiselect(
            "The baselines are always added.",
            names,
            default=sorted(fitting, key=lambda name: (name != model, name != rival))[:MOST_TABLED_AT_FIRST],
            key=f"tabled-{model}-{rival}",
        )
        if len(fitting) < len(names):
            st.caption("Models that share few responses with the chosen one are left out at first.")
    return chosen or [model]


shell.run("compare", body)
