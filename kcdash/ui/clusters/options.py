"""The Clusters page's folded settings."""

import streamlit as st

from kcdash.course import Course
from kcdash.drafting.atlas import Atlas
from kcdash.ui.actions import bound, guarded
from kcdash.words import count

METHODS = {"default": "kcdash: questions, raw KCs and answers", "paper": "The paper: k-means on raw KCs"}


def method_choice(course: Course) -> None:
    method = course.clusters.settings.method
    st.radio(
        "Method",
        list(METHODS),
        list(METHODS).index(method),
        format_func=METHODS.__getitem__,
        key=bound("method", method, lambda chosen: course.clusters.configure(method=chosen)),
    )


def show_options(course: Course, atlas: Atlas) -> None:
    aside = atlas.points[atlas.points.set_aside != ""]
    if (
        len(aside)
        and (
            panel := st.expander(f"{count(len(aside), 'raw KC')} set aside", key="aside", on_change="rerun")
        ).open
    ):
        with panel:
            st.caption("New clusterings ignore these. On the map they are grey crosses.")
            table = aside[["name", "description", "set_aside"]].set_axis(
                ["Name", "Description", "Why"], axis=1
            )
            ticked = st.dataframe(
                table, hide_index=True, on_select="rerun", key=f"aside-{hash(tuple(aside.raw_kc))}"
            ).selection.rows
            chosen = (aside.iloc[ticked] if ticked else aside).raw_kc.tolist()
            st.button(
                f"Bring back {'the ticked ones' if ticked else 'all'}",
                on_click=guarded(course.clusters.set_aside),
                args=(chosen, False),
            )
    if (panel := st.expander("Method", key="method-panel", on_change="rerun")).open:
        with panel:
            method_choice(course)
