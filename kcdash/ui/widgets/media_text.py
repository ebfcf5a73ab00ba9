"""The words in a course's pictures and recordings: reading them, and correcting what was read."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from kcdash.content.speech import MODELS
from kcdash.course import Course
from kcdash.domain.question import Question
from kcdash.progress import Progress
from kcdash.ui.actions import bound, guarded
from kcdash.ui.tab import this_tab
from kcdash.ui.widgets import background
from kcdash.words import count

READING = "read-pictures"
TRANSCRIBING = "transcribe"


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
        _correction_form(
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
    background.show(course, READING)
    label, icon = "Read the text in pictures", ":material/document_scanner:"
    background.button(course, READING, label, "Reading pictures", course.pictures.read, icon=icon)


def show_transcription(course: Course) -> None:
    content = course.content
    if not (recordings := len(content.recordings())):
        return
    waiting = content.untranscribed()
    state = f"{waiting:,} to transcribe" if waiting else "all transcribed"
    with st.container(border=True):
        st.markdown(f":material/graphic_eq: **{count(recordings, 'recording')}**, {state}")
        st.caption(
            "Whisper writes down the words on this machine. You can correct them on the Questions page."
        )
        job = background.show(course, TRANSCRIBING)
        if job is not None and job.running:
            return
        with st.container(horizontal=True, vertical_alignment="bottom"):
            sizes = list(dict.fromkeys([*MODELS, content.speech_size]))
            st.selectbox(
                "Whisper size",
                sizes,
                sizes.index(content.speech_size),
                key=bound("speech-size", content.speech_size, content.set_speech_size),
                help="Larger models hear better and take longer. Each is downloaded once.",
                width=200,
            )
            _transcribe_button(course, disabled=not waiting)


def correct_transcripts(course: Course, question: Question) -> None:
    recordings = {part.media: part.text for part in question.parts() if part.kind == "audio" and part.media}
    for number, (key, text) in enumerate(recordings.items(), 1):
        title = "Correct the transcript" + (f" of recording {number}" if len(recordings) > 1 else "")
        _correction_form(
            f"transcript-{key}",
            text,
            partial(course.content.correct_transcript, key),
            title=title,
            label="Transcript",
            hint="Empty it to get back what Whisper heard.",
            button="Save transcript",
        )
    if not all(recordings.values()) and course.content.untranscribed():
        background.show(course, TRANSCRIBING)
        _transcribe_button(course)


def _transcribe_button(course: Course, *, disabled: bool = False) -> None:
    def work(progress: Progress) -> None:
        course.content.transcribe(progress=progress)

    label, icon = "Transcribe recordings", ":material/speech_to_text:"
    background.button(course, TRANSCRIBING, label, "Transcribing", work, icon=icon, disabled=disabled)


def _correction_form(
    key: str,
    text: str,
    save: Callable[[str], object],
    *,
    title: str,
    label: str,
    hint: str,
    button: str,
    height: int | None = None,
) -> None:
    with st.expander(title, icon=":material/edit:"), st.form(key, border=False):
        # The box starts afresh after each save, and when new words arrive.
        box = f"{key}-{hash(text)}-{this_tab().changes}"
        st.text_area(label, text, height=height, key=box, label_visibility="collapsed")
        st.caption(hint)
        st.form_submit_button(button, on_click=guarded(_submit), args=(box, save))


def _submit(box: str, save: Callable[[str], object]) -> None:
    if box not in st.session_state:  # the second half of a double click
        return
    save(st.session_state[box])
    this_tab().changes += 1
    st.toast("Saved. The next draft uses the new words.", icon=":material/check:")
