"""The first screen: how the newest quiz went, what to teach, whom to write to, and adding the next quiz."""

from typing import Any

import streamlit as st

from kcdash.course import Course
from kcdash.insights.findings import Finding
from kcdash.insights.insights import Insights
from kcdash.insights.standing import MISSING_WORK
from kcdash.insights.week import Week
from kcdash.ui import shell
from kcdash.ui.actions import guarded
from kcdash.ui.data import upload
from kcdash.ui.data.data_view import show_import
from kcdash.ui.insights.findings import show_findings
from kcdash.ui.insights.parts import share_column
from kcdash.ui.insights.students import open_plan, student_labels
from kcdash.ui.text import literal
from kcdash.ui.widgets.question_list import paged
from kcdash.words import shorten

STUDENTS_A_PAGE = 5

UPLOADS = "results-added"  # how many times, in this tab


def show_week(course: Course, insights: Insights) -> None:
    heading, picker = st.columns([3, 2], gap="large", vertical_alignment="bottom")
    if len(names := [unit.name for unit in reversed(insights.units())]) > 1:
        # The key changes with a new quiz, so that the page opens on it.
        key = f"unit-{course.name}-{names[0]}-{len(names)}"
        insights = insights.after(
            picker.selectbox(
                "Quiz or unit", names, key=key, persist_state="page", label_visibility="collapsed"
            )
        )
    week, findings = insights.week(), insights.findings(None)
    date = f" :gray[· {week.unit.date.day} {week.unit.date:%B}]" if week.unit.date else ""
    heading.subheader(literal(week.unit.name) + date, anchor=False)
    teaching, writing = st.columns([3, 2], gap="large")
    with teaching:
        st.markdown(literal(week.summary))
        if week.changes:
            st.caption(literal(" ".join(week.changes)))
        if week.untagged:
            st.caption(week.without_kcs)
            if insights.name is None:
                shell.link("kcs", "Find the skills that they test")
        _show_to_do(course, insights, findings)
    with writing:
        if any(term.quizzes for term in course.terms()):
            show_uploader(course)
        _show_students(course, insights, week)
    _show_tables(week)


def _show_to_do(course: Course, insights: Insights, findings: list[Finding]) -> None:
    if now := [one for one in findings if one.when == "this week" and not one.students]:
        show_findings(course, insights, now)
    else:
        st.success(
            "No skill or question went badly enough to need the class's time.", icon=":material/check_circle:"
        )
    if later := [one for one in findings if one.when == "when you can"]:
        others = f", and {len(later) - 1:,} more" if later[1:] else ""
        label = f"When you can: {literal(later[0].title)}{others}"
        more = st.expander(label, key="when-you-can", on_change="rerun", type="compact")
        if more.open:
            with more:
                show_findings(course, insights, later)


def _show_students(course: Course, insights: Insights, week: Week) -> None:
    if week.is_optional:
        st.caption("Too few have done it for it to count as missing work for the others.")
    if week.students.empty:
        st.success("There is nobody to write to about this one.", icon=":material/group:")
    for status, students in week.students.groupby("status", sort=False):
        with st.container(border=True, gap="xsmall"):
            icon = "assignment_late" if status == MISSING_WORK else "group"
            st.markdown(f":material/{icon}: **{status.capitalize()} ({len(students):,})**")
            rows, some = st.container(gap="xsmall"), paged(students, STUDENTS_A_PAGE, f"{status}-{week.name}")
            for row, label in zip(some.itertuples(), student_labels(some), strict=True):
                words, action = rows.columns([5, 2], vertical_alignment="center")
                words.markdown(f"{literal(shorten(label, 24))}  \n:small[:gray[{literal(row.reason)}]]")
                if action.button("Write", key=f"write-{row.Index}", icon=":material/mail:", width="stretch"):
                    open_plan(course, insights, row.student, label)


def _show_tables(week: Week) -> None:
    text = st.column_config.TextColumn
    of_kcs: dict[str, Any] = {
        "kc": text("Skill (KC)", width=400),
        "error_rate": share_column("Wrong"),
        "earlier_error_rate": share_column(
            "Wrong before", "gray", "On the KC's questions in earlier quizzes."
        ),
        "answers": "Answers",
        "questions": "Questions",
    }
    of_questions: dict[str, Any] = {
        "label": "Question",
        "error_rate": share_column("Wrong", help="Of first answers."),
        "students": "Students",
        "wrong_answer": text("Commonest wrong answer", width=180),
        "chosen_by": "Chosen by",
        "title": text("Text", width=240),
    }
    if not week.questions.chosen_by.any():
        del of_questions["wrong_answer"], of_questions["chosen_by"]
    views = {"By skill": (week.kcs, of_kcs), "By question": (week.questions, of_questions)}
    if names := [name for name, (table, _) in views.items() if len(table)]:
        view = st.segmented_control("How it went, the worst first", names, default=names[0], required=True)
        table, columns = views[view]
        if week.kcs.earlier_error_rate.isna().all():
            columns.pop("earlier_error_rate", None)
        st.dataframe(table[list(columns)], hide_index=True, column_config=columns, placeholder="")
        st.caption(f"Of all answers so far, {week.error_rate_so_far:.0%} were wrong.")


def show_uploader(course: Course) -> None:
    def start() -> None:
        if files := st.session_state.get(key):
            st.session_state[UPLOADS] = turn + 1
            upload.start_import(course, upload.Request(files))

    # A new key empties the widget, which frees the uploads' memory.
    key = f"results-{(turn := st.session_state.get(UPLOADS, 0))}"
    st.file_uploader(
        "A new quiz? Drop its results here.", accept_multiple_files=True, key=key, on_change=guarded(start)
    )


def is_importing(course: Course) -> bool:
    """Show how an import that began here is doing. True while it runs or waits for an answer."""
    with st.container():
        return UPLOADS in st.session_state and show_import(course)
