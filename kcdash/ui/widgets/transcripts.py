"""Transcribing a course's recordings, and correcting what was heard."""

from functools import partial

import streamlit as st

from kcdash.content.speech import MODELS
from kcdash.course import Course
from kcdash.domain.question import Question
from kcdash.ui.actions import bound
from kcdash.ui.widgets import background
from kcdash.ui.widgets.correction import correction_form
from kcdash.words import count

JOB = "transcribe"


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
        job = background.show(course, JOB)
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
        correction_form(
            f"transcript-{key}",
            text,
            partial(course.content.correct_transcript, key),
            title=title,
            label="Transcript",
            hint="Empty it to get back what Whisper heard.",
            button="Save transcript",
        )
    if not all(recordings.values()) and course.content.untranscribed():
        job = background.show(course, JOB)
        _transcribe_button(course, disabled=job is not None and job.running)


def _transcribe_button(course: Course, *, disabled: bool) -> None:
    if st.button("Transcribe recordings", icon=":material/speech_to_text:", disabled=disabled):
        background.start(
            course, JOB, "Transcribing", lambda progress: course.content.transcribe(progress=progress)
        )
        st.rerun()
