"""Reading the text in a course's pictures, and correcting what was read."""

from functools import partial

import streamlit as st

from kcdash.course import Course
from kcdash.domain.question import Question
from kcdash.ui.actions import guarded
from kcdash.ui.widgets import background
from kcdash.ui.widgets.correction import correction_form
from kcdash.words import count

JOB = "read-pictures"


def show_picture_reading(course: Course) -> None:
    if not (texts := list(course.pictures.texts().values())):
        return
    unread, wordless = texts.count(None), texts.count("")
    state = f"{unread:,} to read" if unread else "all read"
    if wordless and not unread:
        state += f", {wordless:,} without words"
    with st.container(border=True):
        st.markdown(f":material/image: **{count(len(texts), 'picture')}**, {state}")
        st.caption(
            "Their words are read on this machine, at the latest when raw KCs are extracted. "
            "You can correct them on the Questions page."
        )
        if unread:
            _read_button(course)


def correct_picture_text(course: Course, question: Question) -> None:
    pictures = {p.media: p.picture_text for p in question.parts() if p.kind == "image" and p.media}
    for number, (key, text) in enumerate(pictures.items(), 1):
        title = "Correct the text of " + (f"picture {number}" if len(pictures) > 1 else "the picture")
        correction_form(
            f"picture-text-{key}",
            text or "",
            partial(course.pictures.correct, key),
            title=title,
            label="Text of the picture",
            hint="You may describe the picture too. Save an empty box to get back what was read.",
            button="Save text",
            height=200,
        )
    if None in pictures.values():
        _read_button(course)


def _read_button(course: Course) -> None:
    job = background.show(course, JOB)
    if job is None or not job.running:
        st.button(
            "Read the text in pictures",
            icon=":material/document_scanner:",
            on_click=guarded(background.start),
            args=(course, JOB, "Reading pictures", course.pictures.read),
        )
