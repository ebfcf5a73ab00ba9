"""The Questions section of the Insights page: every question, the suspects first."""

from itertools import cycle

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from kcdash import colors
from kcdash.course import Course
from kcdash.insights.questions import RIGHT, THIRDS, WRONG
from kcdash.ui.actions import guarded
from kcdash.ui.insights.parts import chosen_row, share_column
from kcdash.ui.text import chart_text, literal
from kcdash.ui.widgets.question import show_question
from kcdash.words import count

DISCRIMINATION = (
    "How closely a right answer goes with doing well on the other questions, from -1 to 1. Near 0, the "
    "question does not tell stronger students from weaker ones. Very easy and very hard questions are low "
    "by nature."
)
FIRST_TRY = "The share of students whose first answer was wrong or asked for a hint."

RIGHT_COLORS = (colors.BLUE, colors.SKY)
WRONG_COLORS = (colors.ORANGE, colors.PINK, colors.OLIVE, colors.GREY, colors.VERMILION, colors.GREEN)
BARS_HEIGHT, LEGEND_LINE = 120, 22  # pixels
SMALLEST_LABELLED = 0.07


def show_questions(course: Course) -> None:
    checks = course.question_checks
    table, suspects = checks.table(), checks.suspects(with_left_out=True)
    st.markdown(checks.summary())
    others = table[(table.students > 0) & ~table.index.isin(suspects.index)]
    table = pd.concat([suspects, others.sort_values("error_rate", ascending=False)])
    notes = [
        ", ".join(["left out"] * aside + flags)
        for flags, aside in zip(table["flags"], table.left_out, strict=True)
    ]
    columns = {
        "title": st.column_config.TextColumn("Question", width=360),
        "notes": st.column_config.TextColumn("Flags", width=110),
        "error_rate": share_column("Wrong", help=FIRST_TRY, width=100),
        "students": st.column_config.NumberColumn("Students", format="localized"),
        "discrimination": st.column_config.NumberColumn("Discrimination", format="%.2f", help=DISCRIMINATION),
        "label": st.column_config.TextColumn("Where", width=90),
    }
    item = chosen_row(table.assign(notes=notes, label=checks.labels()), columns, key="questions", wraps=True)
    with st.container(border=True):
        show_suspect(course, item, key="suspect")


def show_suspect(course: Course, item: int, *, key: str) -> None:
    """Any item's question beside its evidence, with the button that leaves it out or brings it back."""
    checks = course.question_checks
    row = checks.table().loc[item]
    question_place, evidence_place = st.columns(2, gap="medium")
    with question_place:
        st.caption(literal(checks.labels()[item]))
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
    checks = course.question_checks
    if is_left_out:
        label, name, icon, change = "Bring back", "bring-back", "undo", checks.bring_back
        hint = "This question is left out. Its answers will count again."
    else:
        label, name, icon, change = "Leave out of scores and mastery", "leave-out", "block", checks.leave_out
        hint = "Nothing is deleted, and exports keep its answers. You can bring it back at any time."
    st.button(
        label,
        f"{key}-{name}-{item}",
        hint,
        icon=f":material/{icon}:",
        on_click=guarded(change),
        args=([item],),
    )


def answers_figure(answers: pd.DataFrame) -> go.Figure | None:
    """A bar for each third, from `QuestionChecks.answers`. None if the students do not fill three thirds."""
    students = answers[list(THIRDS)]
    if not students.sum().all():
        return None
    palettes, figure = {True: cycle(RIGHT_COLORS), False: cycle(WRONG_COLORS)}, go.Figure()
    shares = (students / students.sum()).to_numpy()
    for answer, is_right, share, counts in zip(
        answers.answer, answers.is_right, shares, students.to_numpy(), strict=True
    ):
        name = chart_text(answer, longest=55)
        if is_right and answer != RIGHT:
            name = f"Marked right: {name}"
        figure.add_bar(
            x=share,
            y=THIRDS,
            orientation="h",
            name=name,
            marker_color=colors.GREY if answer == WRONG else next(palettes[is_right]),
            text=[f"{one:.0%}" if one >= SMALLEST_LABELLED else "" for one in share],
            textposition="inside",
            insidetextanchor="middle",
            textangle=0,
            hovertext=[f"{chart_text(answer, wrap=50)}<br>Students: {one:,}" for one in counts],
            hoverinfo="text",
        )
    legend_height = LEGEND_LINE * len(answers) + 10
    return figure.update_layout(
        barmode="stack",
        height=BARS_HEIGHT + legend_height,
        margin={"l": 0, "r": 0, "t": 0, "b": legend_height, "autoexpand": True},
        xaxis={"visible": False, "range": [0, 1], "fixedrange": True},
        yaxis={"fixedrange": True},
        legend={"traceorder": "normal", "x": 0, "y": 0, "yanchor": "top", "itemclick": False},
    )
