"""Who needs help with what: a list, a heat map and one student's profile."""

import tempfile
from pathlib import Path
from typing import Any

import pandas as pd
import streamlit as st

from kcdash.course import Course
from kcdash.output import plain_file_name
from kcdash.ui.insights.kcs import MASTERY_COLUMN, MASTERY_EXPLAINED
from kcdash.ui.insights.mastery_figures import heat_map, profile_figure
from kcdash.ui.text import literal
from kcdash.words import count, listed

STUDENTS_A_PAGE, KCS_A_PAGE = 25, 40
NO_TOOLBAR = {"displayModeBar": False}


def show_students(course: Course, model: str) -> None:
    everyone = course.insights(model).students()
    behind = int((everyone.kcs_behind > 0).sum())
    words, download = st.columns([4, 1])
    words.markdown(
        f"**{behind:,} of {count(len(everyone), 'student')}** {'is' if behind == 1 else 'are'} clearly "
        "behind their classmates on at least one KC. Those who most need help come first."
    )
    words.caption(f"{MASTERY_EXPLAINED} With few answers on a KC, it leans on the student's other answers.")
    download.download_button(
        "Download CSV",
        lambda: _csv(course, model),
        plain_file_name(f"{course.name} {model} mastery.csv").replace(" ", "_"),
        "text/csv",
        help="Every student's mastery of each KC, under their own ids.",
        icon=":material/download:",
        on_click="ignore",
        width="stretch",
    )
    views = {"Heat map": _show_heat_map, "Who needs help": _show_list, "One student": _show_one}
    view = st.segmented_control(
        "View",
        list(views),
        default="Heat map",
        required=True,
        key="students-view",
        label_visibility="collapsed",
    )
    views[view](course, model, everyone)


def student_table(students: pd.DataFrame, *, brief: bool = False, **selection: Any) -> Any:
    """Rows of `Insights.students`. `selection` goes to `st.dataframe`."""
    columns: dict[str, Any] = {
        "student": "Student",
        "mastery": MASTERY_COLUMN,
        "answers": st.column_config.NumberColumn("Answers", format="localized"),
        "kcs_behind": st.column_config.NumberColumn("KCs behind on"),
    }
    if not brief:
        columns["needs_help_with"] = st.column_config.ListColumn("Most needs help with", width="large")
    shown = students.assign(student=_labels(students), mastery=100 * students.mastery)
    return st.dataframe(
        shown[list(columns)], hide_index=True, column_config=columns, placeholder="", **selection
    )


def _show_heat_map(course: Course, model: str, everyone: pd.DataFrame) -> None:
    insights = course.insights(model)
    kcs = insights.kcs().query("students > 0")
    chart = st.container()
    st.caption("A dot means unknown: the student has answered no question of that KC.")
    students = _page(everyone, STUDENTS_A_PAGE, "Students", model)
    kcs = _page(kcs, KCS_A_PAGE, "KCs", model)
    labels = dict(zip(students.student, _labels(students), strict=True))
    chart.plotly_chart(heat_map(insights.mastery(list(labels)), labels, kcs), config=NO_TOOLBAR)


def _show_list(course: Course, model: str, everyone: pd.DataFrame) -> None:
    behind = everyone[everyone.kcs_behind > 0]
    if behind.empty:
        st.success("Nobody is clearly behind their classmates.", icon=":material/check_circle:")
        return
    key = f"behind-{model}-{hash(tuple(behind.index))}"
    chosen = student_table(behind, key=key, on_select="rerun", selection_mode="single-row-required")
    _show_profile(course, model, behind.iloc[[next(iter(chosen.selection.rows), 0)]])


def _show_one(course: Course, model: str, everyone: pd.DataFrame) -> None:
    labels = dict(zip(everyone.student, _labels(everyone), strict=True))
    student = st.selectbox("Student", list(labels), format_func=labels.__getitem__, key="profile", width=420)
    _show_profile(course, model, everyone[everyone.student == student])


def _show_profile(course: Course, model: str, student: pd.DataFrame) -> None:
    """`student` is one row of `Insights.students`."""
    insights, facts = course.insights(model), student.iloc[0]
    st.subheader(literal(_labels(student)[0]), anchor=False)
    sentence = f"{count(facts.answers, 'answer')}, on {facts.kcs:,} of {count(len(insights.kcs()), 'KC')}."
    if facts.needs_help_with:
        most = ", most of all on" if facts.kcs_behind > len(facts.needs_help_with) else ":"
        names = listed([f"“{name}”" for name in facts.needs_help_with])
        sentence += f" Behind their classmates on {count(facts.kcs_behind, 'KC')}{most} {names}."
    elif facts.kcs:
        sentence += " Not clearly behind their classmates on any."
    st.markdown(literal(sentence))
    if facts.kcs:
        own = insights.mastery([facts.student]).sort_values("mastery", kind="stable")
        chart = st.container()
        chart.plotly_chart(profile_figure(_page(own, KCS_A_PAGE, "KCs", facts.student)), config=NO_TOOLBAR)


def _page(table: pd.DataFrame, size: int, what: str, key: str) -> pd.DataFrame:
    starts = range(0, len(table), size)
    if len(starts) < 2:
        return table
    with st.container(horizontal=True, vertical_alignment="center"):
        label = st.container(width=240)
        start = starts[st.pagination(len(starts), key=f"{what}-page-{key}-{len(starts)}") - 1]
    label.markdown(f"{what} {start + 1:,} to {min(start + size, len(table)):,} of {len(table):,}")
    return table.iloc[start : start + size]


def _labels(students: pd.DataFrame) -> list[str]:
    return [
        f"{name} ({student})" if name not in ("", student) else student
        for student, name in zip(students.student, students["name"], strict=True)
    ]


def _csv(course: Course, model: str) -> bytes:
    with tempfile.TemporaryDirectory(prefix="kcdash-") as folder:
        course.exports.write(model, "mastery", path := Path(folder, "mastery.csv"))
        return path.read_bytes()
