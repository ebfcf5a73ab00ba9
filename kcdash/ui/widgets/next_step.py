"""The one thing that the working model needs next: a skill list, KCs for new questions, or names."""

from typing import Any

import streamlit as st

from kcdash.course import Course
from kcdash.drafting.working_model import WorkingModel
from kcdash.ui.widgets import background, language_model
from kcdash.ui.widgets.language_model import JOB, Work, show_prompt
from kcdash.words import count

PRIVATE = "It holds your questions, and nothing about students."


def drafting(working: WorkingModel, course: Course, *, afresh: bool = False) -> Work:
    return Work(
        lambda _: course.chatbot.afresh() if afresh else course.chatbot,
        lambda _, progress: working.take_list(progress),
    )


def tagging(working: WorkingModel, course: Course) -> Work:
    return Work(
        lambda _: working.tagging(), lambda task, _: course.model(task.saved_in or working.model.name)
    )


def naming(working: WorkingModel) -> Work:
    return Work(working.naming, lambda task, _: task.use_arrived())  # type: ignore[attr-defined]


def show_new_questions(course: Course, model: str | None) -> bool:
    """For pages other than KCs: the step that tags questions without a KC. True if there are any."""
    if model is None or not (working := course.working(model)).untagged():
        return False
    return show_next_step(course, working)


def show_next_step(course: Course, working: WorkingModel) -> bool:
    """True if the model needs something."""
    if language_model.is_running(course):
        return True
    if (need := working.need()) is None:
        return False
    with st.container(border=True, gap="xsmall"):
        if not course.chatbot.ready():
            reading = background.ensure(
                course, "Reading the questions", lambda course, progress: course.chatbot.prepare(progress)
            )
            if reading.state != "done":
                return True
        if need == "tags":
            st.markdown(
                f"**{_have(working.untagged())} no KC yet**, so scores and advice leave them out. "
                f"Your chatbot can tag them with this prompt. {PRIVATE}"
            )
            show_prompt(course, tagging(working, course), "tags")
        elif need == "names":
            st.markdown(f"**These groups have labels, not names.** Your chatbot can name them. {PRIVATE}")
            show_prompt(course, naming(working), "names")
        else:
            _skill_list(course, working)
    return True


def _skill_list(course: Course, working: WorkingModel) -> None:
    status, has_list = course.chatbot.status(), bool(course.chatbot.skills())
    if not status.waiting:
        st.markdown("**So far, the skills have only key words for names**, and this course has a skill list.")
        redraft_button(course, working, "Use the skill list", type="primary")
        return
    if has_list:
        st.markdown(
            f"**The skill list is in, and {_have(status.waiting)} no skill yet.** "
            "Next, give your chatbot this prompt."
        )
    else:
        st.markdown(
            "**So far, the skills have only key words for names. To get real ones, give this prompt to your "
            f"chatbot**, such as ChatGPT, Claude, Copilot or Gemini. {PRIVATE}"
        )
    show_prompt(course, drafting(working, course), "list")
    if not has_list and (new := working.untagged()):
        label = f"{_have(new)} no KC yet. Group them by key words for now"
        redraft_button(course, working, label, type="tertiary", icon=":material/add:")


def redraft_button(course: Course, working: WorkingModel, label: str, **look: Any) -> None:
    background.button(course, JOB, label, "Drafting again", working.redraft, **look)


def _have(questions: int) -> str:
    return f"{count(questions, 'question')} {'has' if questions == 1 else 'have'}"
