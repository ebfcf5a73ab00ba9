"""Extract: get raw KCs for the course's questions."""

import streamlit as st

from kcdash.course import Course
from kcdash.ui import shell
from kcdash.ui.extract.chatbot import show_chatbot
from kcdash.ui.extract.embedding_choice import choose_embedding
from kcdash.ui.extract.language_model import show_language_model
from kcdash.ui.extract.overview import show_overview
from kcdash.ui.extract.sources import JOB, show_builtin, show_file
from kcdash.ui.widgets import background
from kcdash.ui.widgets.endpoint import has_configured_key

BUILTIN, CHATBOT, MODEL, FILE = "Built-in, no key needed", "Your chatbot", "Language model", "From a file"


def body(course: Course) -> None:
    # The job is looked at first: if it ends while the page is being drawn, the page is drawn again.
    with st.bottom:
        background.show(course, JOB)
    status = course.extraction.status()
    if not status.questions:
        shell.dead_end(
            "Raw KCs come from questions, and this course has none yet.", "data", "Add the questions"
        )
    # Between a chatbot's replies, the list of raw KCs would push the next prompt out of view.
    halfway = bool(status.in_use["chatbot"] and course.chatbot.status().waiting)
    with st.container():
        show_overview(course, status, folded=halfway)
    st.subheader("Get raw KCs another way" if status.raw_kcs and not status.missing else "Get raw KCs")
    paying = (
        has_configured_key() or course.extraction.usage().input_tokens or course.extraction.batch_addresses()
    )
    st.session_state.setdefault("extract-way", CHATBOT if halfway else MODEL if paying else BUILTIN)
    way = st.segmented_control(
        "Way", [BUILTIN, CHATBOT, MODEL, FILE], key="extract-way", required=True, label_visibility="collapsed"
    )
    with st.container(border=True):
        if way == MODEL:
            show_language_model(course)
        elif way == CHATBOT:
            show_chatbot(course)
        elif way == FILE:
            show_file(course)
        else:
            show_builtin(course, status)
    with st.expander("Embedding model", expanded=not course.embeddings.approved):
        choose_embedding(course)


shell.run("extract", body)
