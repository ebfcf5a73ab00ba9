"""Compare: whether a KC model explains the students better than another."""

import streamlit as st

from kcdash import Course
from kcdash.evaluation.judgement import Judgement
from kcdash.progress import Progress
from kcdash.ui import shell
from kcdash.ui.compare.curves import show_curves
from kcdash.ui.compare.paper import show_paper_results
from kcdash.ui.compare.verdict import show_table, show_verdict
from kcdash.ui.widgets import background
from kcdash.ui.widgets.report import report_download


def body(course: Course) -> None:
    if not course.info()["responses"]:
        shell.dead_end("Scores come from students' answers, and this course has none.", "data", "Add results")
    if not course.models():
        shell.dead_end("This course has no KC model to score yet.", "kcs", "Make a KC model")
    st.markdown(
        "Do your **KCs**, the skills that your questions test, explain students' answers better than "
        "another grouping of the questions does?"
    )
    with st.container(horizontal=True, width=700 if len(course.models()) > 1 else 350):
        model = shell.choose_model(course) or ""
        rival = shell.choose_rival(course, model)
    shell.tabs(
        {
            "Verdict": lambda: judge_and_show(course, model, rival),
            "Learning curves": lambda: show_curves(course, model),
            "The paper's results": lambda: show_paper_results(course, model, rival),
        }
    )


def judge_and_show(course: Course, model: str, rival: str) -> None:
    job = background.ensure(course, "Judging the model", judge, model, rival)
    if job.state != "done":
        return
    show_verdict(job.result)
    with st.container(horizontal=True, vertical_alignment="center"):
        if job.result.outcome == "worse":
            shell.next_step("kcs", "Improve this model")
            shell.link("insights", "See what to change in the course")
        else:
            shell.next_step("insights", "See what to change in the course")
            shell.link("export", "Export this model")
        report_download(course, model)
    if not job.result.too_small:
        show_table(course, job.result)


def judge(course: Course, model: str, rival: str, progress: Progress) -> Judgement:
    return course.scores.verdict(model, rival, progress, second_opinion=False)


shell.run("compare", body)
