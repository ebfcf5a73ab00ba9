"""A question as the student saw it. Its text stays text, and nothing in it is ever fetched."""

import re

import streamlit as st

from kcdash.content import speech
from kcdash.content.formulas import split_formulas
from kcdash.course import Course
from kcdash.domain.question import Part, Passage, Question
from kcdash.ui.text import literal

LONG_SCENARIO = 400  # characters


def show_question(course: Course, question: Question, *, compact: bool = False) -> None:
    """A compact question has no hint, feedback, picture text or input widget, and can be shown twice."""
    if question.names_only:
        st.badge("Names only: no question was uploaded", icon=":material/label:", color="orange")
    long = sum(len(part.text) for part in question.shared) > LONG_SCENARIO
    if question.shared:
        with st.expander("Shared text", expanded=not (compact or long)):
            _show_passage(course, question.shared)
    _show_passage(course, question.stem)
    if question.focus:
        st.caption(f"This part asks for {literal(question.focus)}.")
    _show_options(course, question.options)
    if question.answer:
        st.markdown(f":material/check_circle: **Answer:** {prose(question.answer)}")
    if compact:
        return
    for part in question.parts():
        if part.picture_text:
            st.caption(f"Text in the picture: {literal(' · '.join(part.picture_text.splitlines()))}")
    for title, text in (("Hint", question.hint), ("Feedback", question.feedback)):
        if text:
            st.expander(title).markdown(prose(text))


def prose(text: str) -> str:
    """Markdown that shows the text as it is, line for line, with its formulas typeset."""
    return "".join(
        _formula(piece) if is_formula else _words(piece) for piece, is_formula in split_formulas(text)
    )


def _words(text: str) -> str:
    lines = []
    for number, line in enumerate(text.expandtabs(4).split("\n")):
        indent = len(line) - len(line.lstrip())
        before = "\u00a0" * indent if number else " " * min(indent, 1)
        lines.append(before + literal(line) + " " * line[indent:].endswith(" "))
    # The word joiner keeps empty lines, and keeps two formulas' dollar signs apart.
    return "  \n\u2060".join(lines) or "\u2060"


def _formula(latex: str) -> str:
    # A dollar sign would end the formula early, and what followed would be read as Markdown.
    safe = re.sub(r"\\.|\$", lambda found: r"\char36 " if found[0][-1] == "$" else found[0], latex)
    # Spaces keep it from holding an icon's name or a link. Streamlit sees no formula that ends in one.
    return f"${safe.replace(':', ': ').replace('](', '] (')} {{}}$"


def _show_options(course: Course, options: tuple[Passage, ...]) -> None:
    if all(part.kind == "text" and part.layout == "prose" for option in options for part in option):
        lines = (" ".join(" ".join(part.text for part in option).split()) for option in options)
        if options:
            st.markdown("\n".join(f"{number}. {prose(line)}" for number, line in enumerate(lines, 1)))
        return
    with st.container(horizontal=True):
        for number, option in enumerate(options, 1):
            with st.container(border=True, width="content"):
                st.caption(f"Option {number}")
                _show_passage(course, option)


def _show_passage(course: Course, passage: Passage) -> None:
    for part in passage:
        if part.missing:
            _show_missing(part)
        elif part.kind == "image" and part.media:
            st.image(course.content.media(part.media), caption=literal(part.text) or None)
        elif part.kind == "audio" and part.media:
            mime_type, sound = speech.for_browser(course.content.media(part.media))
            st.audio(sound, format=mime_type)
            st.caption(f"Transcript: {literal(part.text)}" if part.text else "No transcript yet.")
        elif part.layout == "code":
            st.code(part.text, language=None, wrap_lines=True)
        elif part.layout == "table":
            _show_table(part.text)
        else:
            st.markdown(prose(part.text))


def _show_missing(part: Part) -> None:
    name = "Picture" if part.kind == "image" else "Recording"
    described = f"{part.text} ({part.source[:120]})" if part.text else part.source[:120]
    st.caption(f":material/hide_image: {name} not in the upload: {literal(described)}")


def _show_table(text: str) -> None:
    rows = [[prose(cell.replace(r"\|", "|")) for cell in line.split(" | ")] for line in text.split("\n")]
    width = max(map(len, rows))
    st.table(
        [row + [""] * (width - len(row)) for row in rows], hide_index=True, hide_header=True, width="content"
    )
