"""The Questions section of the Insights page: the suspects, then every question."""

import pandas as pd
import streamlit as st

from kcdash.course import Course
from kcdash.insights.suspects import TELLS_NOTHING
from kcdash.ui.actions import guarded
from kcdash.ui.insights.answers_figure import answers_figure
from kcdash.ui.text import literal
from kcdash.ui.widgets.question import show_question
from kcdash.ui.widgets.question_list import paged
from kcdash.words import count, shorten

PAGE_SIZE = 10  # suspects
DISCRIMINATION = (
    "How closely a right answer goes with doing well on the other questions, from -1 to 1. Near 0, the "
    "question does not tell stronger students from weaker ones. Very easy and very hard questions are low "
    "by nature."
)
FIRST_TRY = "The share of students whose first answer was wrong or asked for a hint."


def show_questions(course: Course) -> None:
    checks = course.question_checks
    table = checks.table()
    st.markdown(checks.summary())
    _show_list(course, checks.suspects(with_left_out=True))
    st.markdown("**All questions**")
    st.caption("Click a heading to sort, or a question to see it.")
    if (item := _choose_from(table[table.students > 0])) is not None:
        with st.container(border=True):
            show_suspect(course, item, key="any-question")


def show_suspect(course: Course, item: int, *, key: str) -> None:
    """Any item's question beside its evidence, with the button that leaves it out or brings it back."""
    checks = course.question_checks
    row, facts = checks.table().loc[item], course.items().loc[item]
    question_place, evidence_place = st.columns(2, gap="medium")
    with question_place:
        st.caption(literal(" › ".join(filter(None, facts[["unit", "problem", "step"]]))))
        if question := checks.question(item):
            show_question(course, question, compact=True)
        else:
            st.caption("The course has no text for this question. You can add it on the Data page.")
    with evidence_place:
        for flag, evidence in zip(row["flags"], row.evidence, strict=True):
            st.markdown(f"**{flag.capitalize()}.** {literal(evidence)}")
        if not row["flags"] and row.students:
            st.markdown(
                f"**{row.error_rate:.0%} wrong** at the first try, of {count(row.students, 'student')}."
            )
        if (figure := answers_figure(checks.answers(item))) is not None:
            st.plotly_chart(figure, key=f"{key}-answers-{item}", config={"displayModeBar": False})
            st.caption("First answers. Students are ranked by how they did on the other questions.")
        _show_choice(course, item, is_left_out=row.left_out, key=key)


def _show_choice(course: Course, item: int, *, is_left_out: bool, key: str) -> None:
    # Each button has a key of its own, so that a double click cannot undo itself.
    if is_left_out:
        st.button(
            "Bring back",
            key=f"{key}-bring-back-{item}",
            icon=":material/undo:",
            help="This question is left out. Its responses will count again.",
            on_click=guarded(course.question_checks.bring_back),
            args=([item],),
        )
    else:
        st.button(
            "Leave out of scores and mastery",
            key=f"{key}-leave-out-{item}",
            icon=":material/block:",
            help="Nothing is deleted, and exports keep its responses. You can bring it back at any time.",
            on_click=guarded(course.question_checks.leave_out),
            args=([item],),
        )


def _show_list(course: Course, rows: pd.DataFrame) -> None:
    cards = st.container(gap="xsmall")
    for item, row in paged(rows, PAGE_SIZE, "suspects").iterrows():
        badges = [f":{'orange' if flag == TELLS_NOTHING else 'red'}-badge[{flag}]" for flag in row["flags"]]
        if row.left_out:
            badges = [":gray-badge[left out]"]
        card = cards.expander(
            " ".join([literal(shorten(row.title, 90)), *badges]),
            expanded=item == rows.index[0] and not row.left_out,
            key=f"suspect-{item}",
            on_change="rerun",
        )
        if card.open:
            with card:
                show_suspect(course, item, key="suspect")


def _choose_from(table: pd.DataFrame) -> int | None:
    notes = [
        ", ".join(["left out", *flags] if is_left_out else flags)
        for flags, is_left_out in zip(table["flags"], table.left_out, strict=True)
    ]
    columns = st.column_config
    chosen = st.dataframe(
        table[["title", "students", "discrimination", "problem", "step"]].assign(
            wrong=100 * table.error_rate, notes=notes
        ),
        hide_index=True,
        column_order=["title", "students", "wrong", "discrimination", "notes", "problem", "step"],
        column_config={
            "title": columns.TextColumn("Question", width=380),
            "students": columns.NumberColumn("Students", format="localized"),
            "wrong": columns.NumberColumn("Wrong", format="%.0f%%", help=FIRST_TRY),
            "discrimination": columns.NumberColumn("Discrimination", format="%.2f", help=DISCRIMINATION),
            "notes": columns.TextColumn("Flags", width=180),
            "problem": "Problem",
            "step": "Step" if table.step.nunique() > 1 else None,
        },
        key=f"all-questions-{hash(tuple(table.index))}",
        on_select="rerun",
        selection_mode="single-cell",
        placeholder="",
    ).selection.cells
    return int(table.index[chosen[0][0]]) if chosen else None
