"""The things most worth doing, each with what lies behind it."""

from collections.abc import Sequence

import streamlit as st

from kcdash.course import Course
from kcdash.digest import digest
from kcdash.insights.findings import Finding, Kind
from kcdash.insights.insights import FIRST_FINDINGS
from kcdash.ui.insights.kcs import show_kc_evidence
from kcdash.ui.insights.questions import show_suspect
from kcdash.ui.insights.students import student_table
from kcdash.ui.text import literal
from kcdash.ui.widgets.question_list import question_list

ICONS: dict[Kind, str] = {
    "suspect question": ":red[:material/report:]",
    "reteach": ":orange[:material/school:]",
    "students": ":violet[:material/group:]",
    "term change": ":blue[:material/date_range:]",
    "add questions": ":blue[:material/add_circle:]",
    "trim": ":green[:material/content_cut:]",
}


def show_findings(course: Course, model: str, findings: Sequence[Finding]) -> None:
    if not findings:
        st.success(
            "The answers give no clear reason to change anything. A small class shows only large faults.",
            icon=":material/check_circle:",
        )
        return
    cards, starts = st.container(gap="xsmall"), range(0, len(findings), FIRST_FINDINGS)
    page = st.pagination(len(starts), key=f"findings-{model}-{len(starts)}") if len(starts) > 1 else 1
    start = starts[page - 1]
    for number, finding in enumerate(findings[start : start + FIRST_FINDINGS], start + 1):
        with cards.container(border=True, gap="xsmall"):
            _card(course, model, finding, number)


def _card(course: Course, model: str, finding: Finding, number: int) -> None:
    key = f"finding-{digest(model, finding.kind, finding.kcs, finding.items, finding.students)}"
    title = f"{ICONS[finding.kind]} **{number}\\. {literal(finding.title)}**"
    st.markdown(f"{title}  \n{literal(finding.evidence)}")
    labels = {
        "suspect question": "The question and its answers",
        "students": "The students and the questions",
    }
    details = st.expander(
        labels.get(finding.kind, "Its questions and curve"), key=key, on_change="rerun", type="compact"
    )
    if not details.open:
        return
    with details:
        if finding.kind == "suspect question":
            show_suspect(course, finding.items[0], key=key)
        elif finding.kind == "students":
            students, questions = st.columns(2)
            with students:
                everyone = course.insights(model).students()
                student_table(everyone[everyone.index.isin(finding.students)], brief=True)
            with questions:
                question_list(course, finding.items, key=key)
        else:
            show_kc_evidence(course, model, finding.kcs[0], key=key)
