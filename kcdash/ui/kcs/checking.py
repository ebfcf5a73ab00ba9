"""The least certain question, with its three likeliest objectives."""

from functools import partial

import streamlit as st

from kcdash.course import Course
from kcdash.drafting.objectives.checking import Checking, Proposal
from kcdash.ui.actions import guarded
from kcdash.ui.text import literal
from kcdash.ui.widgets import editing
from kcdash.ui.widgets.question import show_question
from kcdash.words import count


def show_next_question(course: Course, checking: Checking) -> None:
    queue = checking.queue()
    if not queue:
        return
    skipped: list[str] = st.session_state.setdefault("skipped-questions", [])
    turn = {question: place for place, question in enumerate(skipped)}
    proposal = min(queue, key=lambda one: turn.get(one.question, -1))
    question, answers = st.columns([3, 2], gap="medium")
    with question.container(border=True):
        show_question(course, course.content.questions()[proposal.question], compact=True)
    with answers:
        _show_choices(checking, proposal)
        with st.container(horizontal=True):
            st.button(
                "None fits",
                key=f"none-{proposal.question}",
                on_click=guarded(_answer),
                args=(checking, proposal, []),
            )
            st.button("Skip", type="tertiary", on_click=guarded(partial(skipped.append, proposal.question)))
    if (
        panel := st.expander(
            "All unchecked tags, the least certain first", key="unchecked", on_change="rerun"
        )
    ).open:
        with panel:
            _show_rest(checking, queue)


def _show_choices(checking: Checking, proposal: Proposal) -> None:
    kcs = checking.model.kcs
    st.markdown("**Which objective does it test?**")
    if proposal.fits_none:
        st.caption("It may fit none of them.")
    # Keys name the question, so a double click cannot answer the next one unseen.
    for kc in proposal.choices:
        st.button(
            literal(kcs[kc].name),
            key=f"choice-{proposal.question}-{kc}",
            help=literal(kcs[kc].description) or None,
            width="stretch",
            on_click=guarded(_answer),
            args=(checking, proposal, [kc]),
        )
    ids, key = {kc.name: kc_id for kc_id, kc in kcs.items()}, f"other-{proposal.question}-{editing.changes()}"
    st.selectbox(
        "Another objective",
        sorted(ids, key=str.casefold),
        index=None,
        key=key,
        placeholder="Another objective",
        label_visibility="collapsed",
        on_change=guarded(lambda: _answer(checking, proposal, [ids[st.session_state[key]]])),
    )


def _answer(checking: Checking, proposal: Proposal, kcs: list[int]) -> None:
    editing.change(lambda: checking.answer(proposal.question, kcs))


def _show_rest(checking: Checking, queue: list[Proposal]) -> None:
    kcs = checking.model.kcs
    rows = [
        {
            "Question": one.title,
            "Proposed": kcs[one.choices[0]].name,
            "Or else": "; ".join(kcs[kc].name for kc in one.choices[1:]),
        }
        for one in queue
    ]
    st.dataframe(
        rows, hide_index=True, column_config={"Question": st.column_config.TextColumn(width="large")}
    )
    st.button(
        f"Accept the proposals for all {count(len(queue), 'question')}",
        help="They are in the model already. Once accepted, no later answer changes them.",
        on_click=guarded(editing.change),
        args=(checking.accept_rest,),
    )
