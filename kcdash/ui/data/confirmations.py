"""What an import may have to ask: which column is which, which encoding, and where a file belongs."""

from collections.abc import Callable, Mapping
from dataclasses import replace

import streamlit as st

from kcdash.errors import ForeignFile, UnclearQuiz
from kcdash.importing.files.text import EncodingNeeded
from kcdash.importing.formats.column_roles import REQUIRED
from kcdash.importing.formats.quizzes.column_choice import WIDE_REQUIRED, ColumnsNeeded
from kcdash.importing.formats.quizzes.mark_columns import HIGHEST, SEPARATOR
from kcdash.ui.data.upload import Request, Unconfirmed
from kcdash.ui.text import literal
from kcdash.ui.widgets.single_upload import choose_encoding
from kcdash.words import listed

Columns = dict[str, str | None]
ROLES = {
    "student": "Who answered",
    "question": "Which question",
    "correct": "Whether it was right",
    "marks": "The questions' marks",
    "out_of": "Points out of",
    "time": "When",
    "skill": "Its skill",
    "step": "Which part of it",
    "attempt": "Which attempt",
    "quiz": "Which quiz",
    "text": "The question's text",
    "answer": "The option chosen",
}
_USUAL, _RARE = (
    ("student", "question", "correct", "out_of", "time", "skill"),
    ("step", "attempt", "quiz", "text", "answer"),
)
_NO_COLUMN = ""
_OUT_OF = {_NO_COLUMN: "No column", HIGHEST: "The question's highest mark", "100": "100 (percentages)"}


def ask(waiting: Unconfirmed, start: Callable[[Request], None], cancel: Callable[[], None]) -> None:
    """Show the question. An answer starts the import again."""
    request, question = waiting
    with st.form(f"ask-{type(question).__name__}-{question.file}"):
        if isinstance(question, ColumnsNeeded):
            answered, cancelled = _columns(request, question)
        elif isinstance(question, EncodingNeeded):
            answered, cancelled = _encoding(request, question)
        elif isinstance(question, UnclearQuiz):
            answered, cancelled = _quiz(request, question)
        else:
            answered, cancelled = _belonging(request, question)
    if cancelled:
        cancel()
        st.rerun()
    if answered:
        start(answered)
        st.rerun()


def _columns(request: Request, table: ColumnsNeeded) -> tuple[Request | None, bool]:
    name = literal(table.file)
    if table.may_be_questions:
        st.subheader("Students' answers, or questions?", anchor=False)
        st.markdown(f"{name} could be either. If each row is a student's answer, check its columns below.")
    else:
        st.subheader("Which column is which?", anchor=False)
        st.markdown(f"If {name} holds students' answers or marks, check its columns below.")
        # Until the user has chosen, a poor suggestion is no fault of the file's.
        if table.fault and request.columns is not None:
            st.error(literal(table), icon=":material/error:")
        elif table.fault:
            st.info(literal(table), icon=":material/info:")
    _show_preview(table)
    chosen = _choose_columns(table)
    with st.container(horizontal=True):
        as_questions = table.may_be_questions and st.form_submit_button("It holds questions")
        cancelled = st.form_submit_button("Cancel")
    if as_questions:
        return replace(request, as_questions=True), False
    return replace(request, columns=chosen) if chosen else None, cancelled


def _encoding(request: Request, file: EncodingNeeded) -> tuple[Request | None, bool]:
    st.subheader("Which of these reads right?", anchor=False)
    st.markdown(f"{literal(file)} If none reads right, save the file again as **CSV UTF-8**.")
    encoding = choose_encoding("Text from the file, in each encoding", file)
    with st.container(horizontal=True):
        confirmed = st.form_submit_button("Import with this encoding", type="primary")
        cancelled = st.form_submit_button("Cancel")
    if confirmed and encoding:
        return replace(request, encoding={**request.encoding, file.file: encoding}), False
    if confirmed:
        st.error("Choose the line that reads right.", icon=":material/error:")
    return None, cancelled


def _quiz(request: Request, unclear: UnclearQuiz) -> tuple[Request | None, bool]:
    st.subheader("The same quiz, or a new one?", anchor=False)
    st.markdown(literal(unclear))
    new = st.form_submit_button(literal(unclear.new), type="primary")
    same = st.form_submit_button(literal(unclear.same))
    cancelled = st.form_submit_button("Cancel", type="tertiary")
    return replace(request, same_quiz=same) if same or new else None, cancelled


def _belonging(request: Request, foreign: ForeignFile) -> tuple[Request | None, bool]:
    st.subheader("Is this file from another course?", anchor=False)
    others = "in this course" if foreign.losses else "in the other files"
    st.markdown(
        f"Few of the students or questions of **{literal(foreign.file)}** are {others}. If it is from "
        "another course, cancel, and upload it on the Courses page as a course of its own."
    )
    with st.container(horizontal=True):
        cancelled = st.form_submit_button("Cancel", type="primary")
        added = st.form_submit_button("It belongs here: add it")
        replaced = bool(foreign.losses) and st.form_submit_button("Start over with it")
    if foreign.losses:
        st.caption(literal(f"Starting over sets aside {listed(foreign.losses)}. You can bring them back."))
    return replace(request, add=added, replace=replaced) if added or replaced else None, cancelled


def _show_preview(table: ColumnsNeeded) -> None:
    """The first rows, and what the suggested columns make of the whole table."""
    st.dataframe(table.preview, hide_index=True)
    if table.reading:
        st.markdown("With the suggested columns, its questions have this many answers:")
        st.dataframe(list(table.reading), hide_index=True, height="auto" if len(table.reading) < 7 else 250)
        for note in table.notes:
            st.caption(literal(note))


def _choose_columns(table: ColumnsNeeded) -> Columns | None:
    """A tab for each shape, the likelier first. Returns the columns once either is confirmed."""
    shapes = [("A row for each answer", _long), ("A column for each question", _wide)]
    shapes = shapes[::-1] if table.is_wide else shapes
    chosen = None
    tabs = st.tabs([label for label, _ in shapes])
    for tab, (_, form), suggested in zip(tabs, shapes, (table.suggested, table.other_shape), strict=True):
        with tab:
            label = "Import with these columns" if suggested is table.suggested else "Import it this way"
            chosen = form(table, suggested, label) or chosen
    return chosen


def _long(table: ColumnsNeeded, suggested: Mapping[str, str], label: str) -> Columns | None:
    chosen: Columns = {}
    for place, role in zip(st.columns(3) + st.columns(3), _USUAL, strict=True):
        with place:
            chosen[role] = _select(table, role, suggested, "long")
    with st.expander("More columns", expanded=any(role in suggested for role in _RARE)):
        for place, role in zip(st.columns(3) + st.columns(3), _RARE, strict=False):
            with place:
                chosen[role] = _select(table, role, suggested, "long")
    return _confirmed(chosen, REQUIRED, label)


def _wide(table: ColumnsNeeded, suggested: Mapping[str, str], label: str) -> Columns | None:
    names = st.multiselect(ROLES["marks"], table.header, [name for name in table.marks if name])
    chosen: Columns = {"marks": suggested.get("marks") if names == table.marks else SEPARATOR.join(names)}
    first, second, third = st.columns(3)
    with first:
        chosen["student"] = _select(table, "student", suggested, "wide", "Whose marks")
    with second:
        chosen["time"] = _select(table, "time", suggested, "wide", "Time of the attempt")
    maximum = third.number_input(
        "Full marks, where the table does not say", 0.0, value=None, placeholder="The question's highest mark"
    )
    chosen["out_of"] = f"{maximum:g}" if maximum else None
    return _confirmed(chosen, WIDE_REQUIRED, label)


def _select(
    table: ColumnsNeeded, role: str, suggested: Mapping[str, str], shape: str, label: str = ""
) -> str | None:
    labels = _OUT_OF if role == "out_of" else {} if role in REQUIRED else {_NO_COLUMN: "No column"}
    column = suggested.get(role, _NO_COLUMN)
    options = list(dict.fromkeys([*labels, *table.header, *filter(None, [column])]))
    return st.selectbox(
        (label or ROLES[role]) + ("" if role in REQUIRED else " (optional)"),
        options,
        options.index(column) if column in options else None,
        format_func=lambda name: labels.get(name, name),
        key=f"{shape}-{role}-{table.file}-{column}",
        accept_new_options=role == "out_of",
        help="A column, or type a number." if role == "out_of" else None,
    )


def _confirmed(chosen: Columns, required: tuple[str, ...], label: str) -> Columns | None:
    if not st.form_submit_button(label, type="primary"):
        return None
    if missing := [role for role in required if not chosen[role]]:
        st.error(f"Choose a column for “{ROLES[missing[0]]}”.", icon=":material/error:")
        return None
    return chosen
