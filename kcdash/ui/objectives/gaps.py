"""Objectives that lack questions, and questions that lack an objective."""

from functools import partial

import streamlit as st

from kcdash.course import Course
from kcdash.drafting.objectives.checking import ENOUGH_QUESTIONS, Checking
from kcdash.ui.actions import guarded
from kcdash.ui.text import literal
from kcdash.ui.widgets import background, editing
from kcdash.words import count, shorten

DRAFTS_SHOWN, QUESTIONS_SHOWN = 20, 8
GAPS = {"none": "No question", "too few": "Too few", "": ""}


def show_coverage(checking: Checking) -> None:
    coverage = checking.coverage()
    none, few = (int((coverage.gap == gap).sum()) for gap in ("none", "too few"))
    st.markdown(
        f"Of {count(len(coverage), 'objective')}: **{none:,} with no question**, and **{few:,} more with "
        f"fewer than {ENOUGH_QUESTIONS}**."
    )
    if checking.counts()["unchecked"]:
        st.caption("This counts the proposed tags too, so it will change as you check them.")
    table = coverage.assign(gap=coverage.gap.map(GAPS))
    st.dataframe(table.set_axis(["Objective", "Questions", "Checked", "Gap"], axis=1), hide_index=True)


def show_misfits(course: Course, checking: Checking) -> None:
    misfits = checking.misfits()
    if not misfits:
        st.markdown(
            "No question stands out as fitting no objective. Any that you mark **None fits** comes here."
        )
        return
    st.markdown(
        f"**{count(len(misfits), 'question')}** may fit no objective, by your answers or by their text. "
        "Add a drafted KC if it belongs in the model. You can rename it on the Review page."
    )
    job = background.ensure(
        course,
        "Drafting KCs",
        lambda course, model, progress: course.objectives.check(model).drafts(progress),
        checking.model.name,
    )
    if job.state != "done":
        return
    for draft in job.result[:DRAFTS_SHOWN]:
        with st.container(border=True):
            with st.container(horizontal=True, vertical_alignment="center"):
                st.markdown(
                    f"**{literal(draft.name)}** :gray[{count(len(draft.questions), 'question')}]",
                    width="stretch",
                )
                add = partial(checking.add, draft)
                st.button(
                    "Add this KC", key=f"add-{draft.name}", on_click=guarded(editing.change), args=(add,)
                )
            titles = list(draft.questions.values())
            st.markdown("\n".join(f"- {literal(shorten(title, 200))}" for title in titles[:QUESTIONS_SHOWN]))
            if len(titles) > QUESTIONS_SHOWN:
                st.caption(f"And {len(titles) - QUESTIONS_SHOWN:,} more.")
    if len(job.result) > DRAFTS_SHOWN:
        st.caption(f"These are the largest {DRAFTS_SHOWN} of {len(job.result):,} drafts.")
