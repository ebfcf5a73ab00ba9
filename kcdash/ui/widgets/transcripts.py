"""Transcribing a course's recordings, and correcting what was heard."""

import streamlit as st

from kcdash.content.speech import MODELS
from kcdash.course import Course
from kcdash.domain.question import Question
from kcdash.ui.actions import bound, guarded
from kcdash.ui.tab import this_tab
from kcdash.ui.widgets import background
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
        st.caption("Whisper writes down the words on this machine. You can correct them on the Items page.")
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
        with st.expander(title, icon=":material/edit:"), st.form(f"transcript-{key}", border=False):
            # The box starts afresh after each save, and when a new transcript arrives.
            box = f"transcript-{key}-{hash(text)}-{this_tab().changes}"
            st.text_area("Transcript", text, key=box, label_visibility="collapsed")
            st.caption("Empty it to get back what Whisper heard.")
            st.form_submit_button("Save transcript", on_click=guarded(_save), args=(course, key, box))
    if not all(recordings.values()) and course.content.untranscribed():
        job = background.show(course, JOB)
        _transcribe_button(course, disabled=job is not None and job.running)


def _save(course: Course, key: str, box: str) -> None:
    if box not in st.session_state:  # the second half of a double click
        return
    course.content.correct_transcript(key, st.session_state[box])
    this_tab().changes += 1
    st.toast("Saved. Extract again to use the new words.", icon=":material/check:")


def _transcribe_button(course: Course, *, disabled: bool) -> None:
    if st.button("Transcribe recordings", icon=":material/speech_to_text:", disabled=disabled):
        background.start(
            course, JOB, "Transcribing", lambda progress: course.content.transcribe(progress=progress)
        )
        st.rerun()
