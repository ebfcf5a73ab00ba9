"""Who needs help with what: a list, a heat map, and each student's plan with a draft message."""

import tempfile
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from kcdash.colors import VERMILION
from kcdash.course import Course
from kcdash.digest import digest
from kcdash.insights.insights import Insights
from kcdash.insights.mastery import MASTERED
from kcdash.insights.standing import MISSING_WORK, OK
from kcdash.output import plain_file_name
from kcdash.ui.actions import plain_errors
from kcdash.ui.insights.kcs import MASTERY_EXPLAINED
from kcdash.ui.insights.parts import chosen_row, copy_button, share_column
from kcdash.ui.text import chart_text, literal
from kcdash.ui.widgets.question_list import paged, question_list
from kcdash.words import count

STUDENTS_A_PAGE = 25  # of the heat map
SCALE = [(0, "#7F2A00"), (0.3, VERMILION), (0.6, "#F3DFA2"), (MASTERED, "#8FC3E8"), (1, "#1B5E94")]
DOWNLOADS = {"students": "Download for a mail merge", "mastery": "Download mastery"}


def show_students(course: Course, insights: Insights) -> None:
    everyone = insights.students()
    missing, behind = int((everyone.status == MISSING_WORK).sum()), int((everyone.kcs_behind > 0).sum())
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(
            f"So far, **{missing:,}** of {count(len(everyone), 'student')} missed some work, and "
            f"**{behind:,}** fell clearly behind the class on a skill.",
            width="stretch",
        )
        for file_format, label in DOWNLOADS.items() if insights.name else ():
            name = plain_file_name(f"{course.name} {insights.name} {file_format}.csv").replace(" ", "_")
            data = partial(_csv, course, insights.name or "", file_format)
            st.download_button(label, data, name, "text/csv", icon=":material/download:", on_click="ignore")
    as_map = everyone.kcs.any() and st.toggle("Show as a heat map", key="heat-map")
    (_show_heat_map if as_map else _show_list)(course, insights, everyone)


def open_plan(course: Course, insights: Insights, student: str, label: str) -> None:
    @st.dialog(literal(label), width="large")
    def dialog() -> None:
        with plain_errors():
            _show_plan(course, insights, student)

    dialog()


def student_labels(students: pd.DataFrame) -> list[str]:
    return [
        f"{name} ({student})" if name not in ("", student) else student
        for student, name in zip(students.student, students["name"], strict=True)
    ]


def _show_plan(course: Course, insights: Insights, student: str) -> None:
    plan = insights.help_for(student)
    if not plan.message:
        st.success(
            "No work is missing, and they are not clearly behind on any KC.", icon=":material/check_circle:"
        )
        return
    message, questions = st.columns([3, 2], gap="medium") if plan.needs else (st.container(), st.container())
    with message.container(key="draft-message"):
        key = f"message-{digest(course.name, student, plan.message)}"
        height = 380 if plan.needs else 180
        st.text_area("Draft message", plan.message, height=height, key=key, persist_state="session")
        with st.container(horizontal=True, vertical_alignment="center"):
            copy_button()
            st.caption("Edit it as you like. kcdash sends nothing.")
    lists = {f"Missed on {need.kc}": need.missed for need in plan.needs} | {"For practice": plan.practice}
    for place, (title, items) in enumerate(lists.items()):
        if items:
            with questions.expander(f"{literal(title)} ({len(items)})"):
                question_list(course, items, key=f"plan-{place}")


def _show_list(course: Course, insights: Insights, everyone: pd.DataFrame) -> None:
    columns: dict[str, Any] = {
        "student": "Student",
        "status": "Status",
        "missed_quizzes": "Missed quizzes",
        "blanks": st.column_config.NumberColumn("Blanks", help="Where a quiz has several."),
        "mastery": share_column("Mastery", "blue", MASTERY_EXPLAINED, width=100),
        "needs_help_with": st.column_config.TextColumn("Needs help with", width=360),
    }
    shown = everyone.assign(
        needs_help_with=everyone.needs_help_with.map("; ".join),
        student=student_labels(everyone),
        status=everyone.status.replace(OK, "").str.capitalize(),
    )
    number = chosen_row(shown, columns, key=f"students-{insights.name}", wraps=True)
    student = everyone.student[number]
    st.subheader(literal(shown.student[number]), anchor=False)
    _show_plan(course, insights, student)
    if len(own := insights.mastery([student]).sort_values("mastery", kind="stable")):
        columns = {
            "kc": "KC",
            "right": "Right",
            "answers": "Answers",
            "mastery": share_column("Mastery", "blue", MASTERY_EXPLAINED),
            "class_median": share_column("Class median", "gray"),
            "behind": "Behind",
        }
        st.dataframe(own[list(columns)].astype({"kc": str}), hide_index=True, column_config=columns)


def _show_heat_map(course: Course, insights: Insights, everyone: pd.DataFrame) -> None:
    chart, students = st.container(), paged(everyone, STUDENTS_A_PAGE, "heat-map")
    st.caption(f"{MASTERY_EXPLAINED} An empty cell means that they answered no question of that KC.")
    kcs = insights.kcs().query("students > 0").kc
    mastery = insights.mastery(students.student.tolist()).pivot(
        index="student", columns="kc", values="mastery"
    )
    # The numbers keep two labels that are cut to the same text apart.
    cells = go.Heatmap(
        z=mastery.reindex(index=students.student, columns=kcs),
        x=[f"{number}. {chart_text(name, longest=40)}" for number, name in enumerate(kcs, 1)],
        y=[chart_text(label) for label in student_labels(students)],
        hovertemplate="%{y}<br>%{x}<br>Mastery: %{z:.0%}<extra></extra>",
        hoverongaps=False,
    ).update(zmin=0, zmax=1, colorscale=SCALE, colorbar_tickformat=".0%", xgap=2, ygap=2)
    axis = {"type": "category", "showgrid": False, "fixedrange": True}
    figure = go.Figure(cells, {"height": 22 * len(students) + 200, "margin": {"t": 0, "b": 0}})
    figure.update_xaxes(axis, side="top", tickangle=-45).update_yaxes(axis, autorange="reversed")
    chart.plotly_chart(figure, config={"displayModeBar": False})


def _csv(course: Course, model: str, file_format: str) -> bytes:
    with tempfile.TemporaryDirectory(prefix="kcdash-") as folder:
        course.exports.write(model, file_format, path := Path(folder, "students.csv"))
        return path.read_bytes()
