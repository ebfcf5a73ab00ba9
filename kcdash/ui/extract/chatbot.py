"""Raw KCs through a chatbot: copy a prompt, paste the reply, and go on with what is missing."""

import streamlit as st

from kcdash.course import Course
from kcdash.ui.actions import guarded
from kcdash.ui.extract.sources import job_button
from kcdash.ui.tab import this_tab
from kcdash.words import count

BOX_HEIGHT = 240


def show_chatbot(course: Course) -> None:
    st.markdown(
        "Any chatbot that you already use can do this, with no key. A prompt holds questions and their "
        "answers, and **nothing about students**."
    )
    chatbot = course.chatbot
    if not chatbot.ready():
        st.caption("A prompt holds only text, so pictures and recordings are first read on this machine.")
        job_button(course, "Prepare the prompts", chatbot.prepare, primary=True)
        return
    prompts, status = chatbot.prompts(), chatbot.status()
    if not prompts:
        st.markdown(f":material/check: {status.sentence}")
        return
    st.markdown(f"{status.sentence} **{count(len(prompts), 'prompt')} to go.**")
    copy, paste = st.columns(2, gap="medium")
    with copy:
        st.markdown(f"**1. Copy this prompt** of {count(prompts[0].questions, 'question')} into the chatbot")
        st.code(prompts[0].text, language=None, wrap_lines=True, height=BOX_HEIGHT)
        st.caption("Point at the box to see its copy button.")
    with paste, st.form("chatbot", border=False):
        st.markdown("**2. Paste the whole reply**, even if it was cut off")
        box = f"chatbot-reply-{this_tab().changes}"
        st.text_area("The chatbot's reply", height=BOX_HEIGHT, key=box, label_visibility="collapsed")
        st.form_submit_button("Use this reply", type="primary", on_click=guarded(_paste), args=(course, box))


def _paste(course: Course, box: str) -> None:
    """A refused reply stays in the box. A used one gives way to a new, empty box."""
    if box in st.session_state:  # not so for the second half of a double click
        st.toast(course.chatbot.paste(st.session_state[box]).sentence, duration="long")
        this_tab().changes += 1
