"""Where students end up on each KC, and what to do about it."""

from typing import Any

import pandas as pd
import streamlit as st

from kcdash.course import Course
from kcdash.insights.findings import ACTIONS
from kcdash.insights.mastery.estimates import MASTERED
from kcdash.ui.text import literal
from kcdash.ui.widgets.curves import show_curve
from kcdash.ui.widgets.question_list import question_list
from kcdash.words import count, listed

ADVICE = {"reteach": "Reteach", "add questions": "Add questions", "trim": "Trim", "none": ""}
MOST_ROWS_IN_VIEW = 10
MASTERY_EXPLAINED = (
    "Mastery is a student's chance of a right answer to one more question of the KC. "
    f"From {MASTERED:.0%}, they have mastered it."
)
MASTERY_COLUMN = st.column_config.ProgressColumn(
    "Mean mastery", format="%.0f%%", min_value=0, max_value=100, color="blue"
)


def show_kcs(course: Course, model: str) -> None:
    table = course.insights(model).kcs()
    urgency = table.advice.map({advice: place for place, advice in enumerate(ADVICE)})
    table = table.assign(urgency=urgency).sort_values(["urgency", "mastery"], kind="stable")
    sizes = table.advice.value_counts()
    actions = [
        f"**{action.lower()} {sizes[advice]:,}**" for advice, action in ACTIONS.items() if advice in sizes
    ]
    st.markdown(
        f"Of {count(len(table), 'KC')}: {listed(actions) if actions else 'none clearly needs a change'}."
    )
    if 2 * (sizes.get("reteach", 0) + sizes.get("add questions", 0)) > len(table) > MOST_ROWS_IN_VIEW:
        st.write(
            "That is most of them, which is to be expected if the questions were meant to be hard. "
            "**What to do** starts with those where most students stand to gain."
        )
    st.caption(f"{MASTERY_EXPLAINED} Choose a row to see its curve and questions.")
    kc = table.index[_grid(table, key=f"kcs-{model}-{hash(tuple(table.index))}")]
    st.subheader(literal(table.kc[kc]), anchor=False)
    advice = ADVICE[table.advice[kc]]
    st.markdown(f"**{advice}.** {literal(table.evidence[kc])}" if advice else literal(table.evidence[kc]))
    show_kc_evidence(course, model, int(kc), key="insights-kc")


def show_kc_evidence(course: Course, model: str, kc: int, *, key: str) -> None:
    questions, curve = st.columns(2, gap="medium")
    with questions:
        question_list(course, course.model(model).items_of[kc], key=f"{key}-questions")
    with curve:
        show_curve(course, model, kc, key=f"{key}-curve")


def _grid(table: pd.DataFrame, *, key: str) -> int:
    """Returns the place of the chosen row, at first the top one."""
    shares = {name: 100 * table[name] for name in ("mastery", "mastered", "error_rate")}
    needed = ["Cannot tell" if pd.isna(number) else f"{number:,}" for number in table.practice_needed]
    shown = table.assign(advice=table.advice.map(ADVICE), practice_needed=needed, **shares)
    number = st.column_config.NumberColumn
    columns: dict[str, Any] = {
        "kc": st.column_config.TextColumn("KC", width=250),
        "advice": "Advice",
        "mastery": MASTERY_COLUMN,
        "mastered": number("Mastered by", format="%.0f%%", help="A share of the students who answered it."),
        "error_rate": number("Wrong", format="%.0f%%", help="Of all answers, from the first to the last."),
        "students": number("Students", format="localized"),
        "practice": number("Practice given", help="The questions that the median student answered."),
        "practice_needed": st.column_config.TextColumn(
            "Practice needed",
            help="Questions until three students in four have mastered it.",
            alignment="right",
        ),
    }
    chosen = st.dataframe(
        shown[list(columns)],
        hide_index=True,
        height="auto" if len(shown) > MOST_ROWS_IN_VIEW else "content",
        column_config=columns,
        key=key,
        on_select="rerun",
        selection_mode="single-row-required",
        placeholder="",
    )
    return next(iter(chosen.selection.rows), 0)
