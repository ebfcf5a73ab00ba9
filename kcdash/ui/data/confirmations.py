"""What an import may have to ask: which column is which, which encoding, and whether to replace a course."""

from collections.abc import Callable
from dataclasses import replace

import streamlit as st

from kcdash.errors import ForeignFile
from kcdash.importing.files.text import ENCODINGS, EncodingNeeded
from kcdash.importing.formats.quizzes.column_choice import ColumnsNeeded
from kcdash.ui.data import column_form
from kcdash.ui.data.upload import Request, Unconfirmed
from kcdash.ui.text import literal


def ask(waiting: Unconfirmed, start: Callable[[Request], None], cancel: Callable[[], None]) -> None:
    """Show the question. An answer starts the import again."""
    request, question = waiting
    with st.form(f"ask-{type(question).__name__}-{question.file}"):
        if isinstance(question, ColumnsNeeded):
            answered, cancelled = _columns(request, question)
        elif isinstance(question, EncodingNeeded):
            answered, cancelled = _encoding(request, question)
        else:
            answered, cancelled = _replacing(request, question)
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
        if table.fault or table.missing:
            st.error(literal(table), icon=":material/error:")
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


def _replacing(request: Request, foreign: ForeignFile) -> tuple[Request | None, bool]:
    st.subheader("Is this file from another course?", anchor=False)
    st.markdown(
        f"{literal(foreign.file)} has other students and other items. Importing it here would "
        "set aside:\n\n" + "\n".join(f"- {literal(loss)}" for loss in foreign.losses)
    )
    st.caption(
        "Removing the file later brings them back. To work on both, cancel and upload it on the Courses "
        "page, as a course of its own."
    )
    with st.container(horizontal=True):
        cancelled = st.form_submit_button("Cancel", type="primary")
        confirmed = st.form_submit_button("Replace them")
    return replace(request, replace=True) if confirmed else None, cancelled
