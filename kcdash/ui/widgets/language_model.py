"""Giving a task to a language model: a prompt to copy and a reply to paste, or one click."""

from collections.abc import Callable
from typing import NamedTuple

import streamlit as st

from kcdash import jobs
from kcdash.course import Course
from kcdash.domain.kc_model import KCModel
from kcdash.drafting.task import Task
from kcdash.llm import local_models
from kcdash.llm.endpoint import Endpoint
from kcdash.progress import Progress, portion, silent
from kcdash.ui import shell
from kcdash.ui.actions import bound, guarded
from kcdash.ui.tab import this_tab
from kcdash.ui.text import literal
from kcdash.ui.widgets import background, editing
from kcdash.ui.widgets.endpoint import choose_endpoint

JOB = "language model"
ENDPOINT, HERE = "An API or Ollama", "A small model on this computer"
By = Endpoint | str | None

# Streamlit has no copy button. This one also moves the cursor to the box for the reply.
COPY_HTML = """<style>
  button { font: inherit; height: 2.5rem; padding: 0 0.75rem; cursor: pointer; white-space: nowrap; border: 0;
    color: white; background: var(--st-primary-color); border-radius: var(--st-button-radius); }
</style><button></button>"""
COPY_JS = """export default function ({ data, parentElement }) {
  const button = parentElement.querySelector("button");
  button.textContent = data.label;
  button.onclick = async () => {
    button.textContent = "Could not copy";
    await navigator.clipboard.writeText(data.text);
    button.textContent = "✓ Copied";
    document.querySelector(`.st-key-${data.box} textarea`)?.focus();
  };
}"""


class Work(NamedTuple):
    """A task, and how its results join the working model."""

    task: Callable[[By], Task]  # given who does it, or "chatbot"
    finish: Callable[[Task, Progress], KCModel]


def is_running(course: Course) -> bool:
    """Show a language model's progress, and go on with its result when it ends."""
    if (job := jobs.find(course.path, JOB)) is not None and job.running:
        st.caption(literal(job.title))
    job = background.show(course, JOB)
    if job is not None and job.state == "done":
        jobs.forget(course.path, JOB)
        shell.use_model(job.result.name)
        st.rerun()
    return job is not None and job.running


def show_prompt(course: Course, work: Work, key: str) -> None:
    """The next prompt and the box for its reply, with the other routes folded away."""
    prompts, box = work.task("chatbot").prompts(), f"reply-{key}-{editing.changes()}"
    if not prompts:
        return
    label = "Copy the prompt" if len(prompts) == 1 else f"Copy the next of {len(prompts)} prompts"
    copy, paste = st.columns([5, 6], gap="medium")
    with copy.container(horizontal=True, vertical_alignment="center", gap="small"):
        button = st.components.v2.component("copy_button", html=COPY_HTML, js=COPY_JS)
        button(key=f"copy-{key}", data={"label": label, "text": prompts[0].text, "box": box}, width="content")
        st.download_button(
            "Download it",
            prompts[0].text,
            "kcdash prompt.txt",
            help="To read, or to attach if your chatbot refuses so long a message.",
            key=f"download-{key}",
            type="tertiary",
            on_click="ignore",
        )
        if (other := st.popover("Other ways", type="tertiary", key=f"routes-{key}", on_change="rerun")).open:
            with other, st.container(width=560):
                _other_routes(course, work)
    with (
        paste,
        st.form(f"paste-{key}", border=False),
        st.container(horizontal=True, vertical_alignment="center", wrap=False),
    ):
        hint = "Paste the chatbot's whole reply here"
        st.text_area(
            "The chatbot's reply", key=box, height=68, placeholder=hint, label_visibility="collapsed"
        )
        st.form_submit_button("Use this reply", on_click=guarded(_paste), args=(work, box))


def _paste(work: Work, box: str) -> None:
    """A refused reply stays in its box. A used one gives way to a new, empty box."""
    if box.endswith(f"-{editing.changes()}"):  # not so for the second half of a double click
        task = work.task("chatbot")
        sentence = task.paste(st.session_state.get(box, "")).sentence
        editing.change(lambda: work.finish(task, silent))
        this_tab().tell(sentence)


def _other_routes(course: Course, work: Work) -> None:
    route = st.segmented_control(
        "Route", [ENDPOINT, HERE], default=ENDPOINT, required=True, label_visibility="collapsed"
    )
    by = choose_endpoint(course) if route == ENDPOINT else _choose_local(course)
    if by is None:
        return
    task = work.task(by)
    key = bound("subject", task.subject, task.set_subject)
    st.text_input(
        "What the course is about (optional)", task.subject, key=key, placeholder="First-year chemistry"
    )
    st.markdown(literal(task.needs(by)))

    def run(progress: Progress) -> KCModel:
        try:
            task.ask(by, portion(progress, 0, 0.95))
        finally:  # what has arrived is kept, even after a cancel
            model = work.finish(task, silent)
        return model

    title = "A language model is at work. You can go on, or close this tab."
    st.button("Start", on_click=guarded(jobs.start), args=(course.path, JOB, title, run))


def _choose_local(course: Course) -> str | None:
    check = background.ensure(course, "Checking this computer", lambda *_: local_models.default_model())
    if check.result is None:
        return None
    names = list(local_models.MODELS)
    return st.selectbox(
        "Local model",
        names,
        names.index(check.result),
        format_func=lambda name: local_models.MODELS[name].title if name in names else name,
        accept_new_options=True,
        key="local-model",
        persist_state="session",
        help="Or type the name of a chat model on Hugging Face, or a folder that holds one.",
    )
