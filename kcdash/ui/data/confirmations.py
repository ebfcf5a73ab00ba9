"""What an import may have to ask: which column is which, which encoding, and where a file belongs."""

from collections.abc import Callable
from dataclasses import replace

import streamlit as st

from kcdash.errors import ForeignFile, UnclearQuiz
from kcdash.importing.files.text import ENCODINGS, EncodingNeeded
from kcdash.importing.formats.quizzes.column_choice import ColumnsNeeded
from kcdash.ui.data import column_form
from kcdash.ui.data.upload import Request, Unconfirmed
from kcdash.ui.text import literal
from kcdash.words import listed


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
    column_form.show_preview(table)
    chosen = column_form.choose_columns(table)
    with st.container(horizontal=True):
        as_questions = table.may_be_questions and st.form_submit_button("It holds questions")
        cancelled = st.form_submit_button("Cancel")
    if as_questions:
        return replace(request, as_questions=True), False
    return replace(request, columns=chosen) if chosen else None, cancelled


def _encoding(request: Request, file: EncodingNeeded) -> tuple[Request | None, bool]:
    st.subheader("Which of these reads right?", anchor=False)
    st.markdown(f"{literal(file)} If none reads right, save the file again as **CSV UTF-8**.")
    encoding = st.radio(
        "Text from the file, in each encoding",
        list(file.previews),
        index=None,
        format_func=lambda name: literal(" · ".join(file.previews[name])),
        captions=[f"{ENCODINGS[name]} ({name})" for name in file.previews],
        horizontal=True,
    )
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
