"""A model's proposed tags: how far the checking is, and the views of it."""

from functools import partial

import streamlit as st

from kcdash.course import Course
from kcdash.drafting.objectives.checking import Checking
from kcdash.ui import shell
from kcdash.ui.actions import guarded, plain_errors
from kcdash.ui.objectives.gaps import show_coverage, show_misfits
from kcdash.ui.objectives.listing import JOB, show_listing
from kcdash.ui.objectives.next_question import show_next_question
from kcdash.ui.text import literal
from kcdash.ui.widgets import background, editing
from kcdash.ui.widgets.endpoint import choose_endpoint
from kcdash.words import count


def show_checking(course: Course, checking: Checking) -> None:
    counts, model = checking.counts(), checking.model
    picker, actions = st.columns([3, 5], vertical_alignment="bottom")
    with picker:
        shell.choose_model(course)
    if counts["new"]:
        _offer_proposals(course, checking, counts["new"])
    if not checking.is_started:
        if not counts["new"]:
            st.caption(
                f"When you add questions, this page can tag them with the KCs of “{literal(model.name)}”."
            )
        return
    with actions.container(horizontal=True, horizontal_alignment="right", vertical_alignment="center"):
        studio = checking.studio
        for label, step, is_possible in (
            ("Undo", studio.undo, studio.can_undo),
            ("Redo", studio.redo, studio.can_redo),
        ):
            icon = f":material/{label.lower()}:"
            st.button(
                label, icon=icon, disabled=not is_possible, on_click=guarded(editing.change), args=(step,)
            )
        shell.link("review")
    done = [entry.summary for entry in studio.history if not entry.undone]
    total = count(counts["checked"] + counts["unchecked"], "question")
    st.markdown(f"**{counts['checked']:,} of {total} checked** :gray[{literal(done[-1]) if done else ''}]")
    if counts["unchecked"]:
        reading = background.ensure(
            course,
            "Reading the questions",
            lambda course, kcs, progress: course.objectives.prepare(kcs, progress),
            checking.wordings,
        )
        if reading.state != "done":
            return
    views = {
        "Check": lambda: show_next_question(course, checking),
        "Coverage": lambda: show_coverage(checking),
        "Fit no objective": lambda: show_misfits(course, checking),
        "Language model": lambda: _show_choosing(course, checking),
        "The list": lambda: show_listing(course, model if model.from_objectives else None),
    }
    for tab, show in zip(
        st.tabs(list(views), key="objectives-tab", on_change="rerun"), views.values(), strict=True
    ):
        if tab.open:
            with tab, plain_errors():
                show()


def _offer_proposals(course: Course, checking: Checking, new: int) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        start = partial(background.start, course, JOB, "Tagging the new questions", checking.propose)
        st.button("Propose KCs for them", on_click=guarded(start), disabled=not checking.model.kcs)
        st.markdown(f"“{literal(checking.model.name)}” has no KC yet for {count(new, 'question')}.")


def _show_choosing(course: Course, checking: Checking) -> None:
    st.markdown(
        "A language model can read each unchecked question and choose among its likeliest objectives. "
        "Its choices are still proposals, and your answers stay as they are."
    )
    if endpoint := choose_endpoint(course):
        choosing = checking.choosing(endpoint)
        st.markdown(literal(choosing.sentence()))
        start = partial(
            background.start, course, JOB, f"{endpoint.model} is choosing objectives", choosing.run
        )
        st.button("Let it choose", type="primary", on_click=guarded(start), disabled=not choosing.questions)
