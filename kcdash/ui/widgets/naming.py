"""Naming a saved model's KCs with a language model: the offer, and the names as they arrive."""

from weakref import WeakKeyDictionary

import streamlit as st

from kcdash import jobs
from kcdash.course import Course
from kcdash.drafting.naming.naming import Naming
from kcdash.llm import local_models
from kcdash.ui import shell
from kcdash.ui.actions import bound, fragment, guarded, redraw
from kcdash.ui.text import literal
from kcdash.ui.widgets import background, editing
from kcdash.ui.widgets.endpoint import choose_endpoint
from kcdash.words import count

JOB = "naming"
HERE, ENDPOINT = "On this computer", "At an endpoint"
REFRESH_SECONDS = 2
TABLE_HEIGHT = 215

# What each job is naming, and with what, so that any tab can show its names.
_runs: WeakKeyDictionary[jobs.Job, Naming] = WeakKeyDictionary()


def show_naming(course: Course, model: str | None) -> None:
    """For the saved model in view, if any. The offer is open while its names are only key phrases."""
    job = background.show_started(course, JOB)
    if job is not None and job.running:
        if naming := _runs.get(job):
            fragment(_show_arrived, run_every=REFRESH_SECONDS)(naming)
        return
    if job is not None and job.state == "done":
        jobs.forget(course.path, JOB)
        st.toast("The new names are in. Undo brings back the old ones.", icon=":material/check:")
        if job in _runs and _runs[job].model == model:
            shell.use_model(job.result.name)
        redraw()  # the page may have read the model just before the names were saved
    if model is None or course.model(model).origin == "human":
        return
    is_next = course.naming(model).is_next_step()
    title = "Next: turn these key phrases into KC names" if is_next else "Name the KCs with a language model"
    panel = st.expander(
        title, is_next, key=f"naming-{is_next}", icon=":material/auto_awesome:", on_change="rerun"
    )
    if panel.open:
        with panel:
            _offer(course, model)


def _offer(course: Course, model: str) -> None:
    statement, action = st.container(), st.container(horizontal=True, vertical_alignment="center")
    start, subject = action.container(width="content"), course.naming(model).subject
    action.text_input(
        "The course's subject",
        subject,
        key=bound("subject", subject, course.naming(model).set_subject),
        placeholder="The course's subject, such as first-year chemistry (optional)",
        label_visibility="collapsed",
    )
    with action.popover("Language model"):
        route = st.segmented_control(
            "Where it runs",
            [HERE, ENDPOINT],
            default=HERE,
            required=True,
            key="namer",
            persist_state="session",
        )
        by = _choose_local(course) if route == HERE else choose_endpoint(course)
    if by is None:
        statement.caption("Choose a language model." if route == ENDPOINT else "Checking this computer.")
        return
    naming = course.naming(model, by)
    plan, arrived = naming.plan(), naming.arrived()
    if not plan.kcs:
        statement.markdown("There is no KC to name: approved and edited KCs are left alone.")
        return
    statement.markdown(f"{literal(plan.sentence)} Approved and edited KCs are left alone.")
    is_halfway = bool(arrived and plan.to_ask)
    label = f"Resume: {plan.to_ask:,} to go" if is_halfway else f"Name {plan.scope}"
    start.button(label, type="primary", key="start-naming", on_click=guarded(_start), args=(course, naming))
    if is_halfway:
        _show_arrived(naming)
        label = f"Use {count(len(arrived), 'new name')} now"
        st.button(label, on_click=guarded(editing.change), args=(naming.use_arrived,))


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
        key="local-namer",
        persist_state="session",
        help="Or type the name of a chat model on Hugging Face, or a folder that holds one.",
    )


def _start(course: Course, naming: Naming) -> None:
    title = f"Naming the KCs of “{naming.model}” with {naming.namer.title}. You can go on working."
    _runs.setdefault(jobs.start(course.path, JOB, title, naming.run), naming)


def _show_arrived(naming: Naming) -> None:
    if arrived := naming.arrived():
        before, names, descriptions = zip(*arrived, strict=True)
        table = {"New name": names, "Was": before, "Description": descriptions}
        # Without a line here, the table's toolbar would cover the Cancel button.
        st.caption(f"{count(len(arrived), 'name')} so far. They join the model together, at the end.")
        st.dataframe(table, hide_index=True, height=TABLE_HEIGHT)
