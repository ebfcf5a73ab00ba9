"""Where students end up on each KC, and what to do about it."""

from typing import Any

import pandas as pd
import streamlit as st

from kcdash.course import Course
from kcdash.insights.insights import Insights
from kcdash.insights.mastery import MASTERED
from kcdash.ui.insights.parts import chosen_row, share_column
from kcdash.ui.text import literal
from kcdash.ui.widgets.curves import show_curve_detail
from kcdash.ui.widgets.question_list import question_list
from kcdash.words import count

ADVICE = {"reteach": "Reteach", "add questions": "Add questions", "trim": "Trim", "none": ""}
MASTERY_EXPLAINED = (
    "Mastery is a student's chance of a right answer to one more question of the KC. "
    f"From {MASTERED:.0%}, they have mastered it."
)


def show_kcs(course: Course, insights: Insights) -> None:
    table = insights.kcs().sort_values(["rank", "mastery"], kind="stable")
    advised = int((table.advice != "none").sum())
    st.markdown(f"**{advised:,} of {count(len(table), 'KC')}** {'has' if advised == 1 else 'have'} advice.")
    st.caption(
        "A diagnosis stays until the KC is answered again. Only the most pressing ones become advice. "
        "Choose a row to see its questions and curve."
    )
    kc = _choose_from(table, key=f"kcs-{insights.name}")
    st.subheader(literal(table.kc[kc]), anchor=False)
    advice = ADVICE[table.advice[kc]]
    st.markdown(f"**{advice}.** {literal(table.evidence[kc])}" if advice else literal(table.evidence[kc]))
    show_kc_evidence(course, insights, kc, key="insights-kc")


def show_kc_evidence(course: Course, insights: Insights, kc: int, *, key: str) -> None:
    questions, curve = st.columns(2, gap="medium")
    with questions:
        question_list(course, course.model(insights.name or "").items_of[kc], key=f"{key}-questions")
    with curve:
        show_curve_detail(course, insights.curve(kc), key=f"{key}-curve-{kc}")


def _choose_from(table: pd.DataFrame, *, key: str) -> int:
    diagnoses = table.diagnosis.replace("none", "").str.capitalize()
    number = st.column_config.NumberColumn
    columns: dict[str, Any] = {
        "kc": st.column_config.TextColumn("KC", width=360),
        "advice": "Advice",
        "diagnosis": "Diagnosis",
        "latest_error_rate": share_column(
            "Wrong lately", help="In each student's last quiz on it, or else the later half of their answers."
        ),
        "usual_error_rate": number(
            "Usual", format="%.0f%%", help="The same students' wrong answers on any KC, up to then."
        ),
        "mastered": number("Mastered by", format="%.0f%%", help=MASTERY_EXPLAINED),
        "practice": number("Tries", help="How many answers the median student gave on it."),
    }
    percent = 100 * table[["usual_error_rate", "mastered"]]
    shown = table.assign(advice=table.advice.map(ADVICE), diagnosis=diagnoses, **percent)
    return chosen_row(shown, columns, key=key)
