"""One queue of the changes that may be worth making, each with its one-click fix."""

import streamlit as st

from kcdash.curation.queue import Concern
from kcdash.curation.review import Review
from kcdash.ui.actions import guarded
from kcdash.ui.kcs.open_kc import open_kc, show_parts
from kcdash.ui.text import literal
from kcdash.ui.widgets import background
from kcdash.ui.widgets.editing import Editor

PAGE_SIZE = 8


def show_queue(editor: Editor, review: Review) -> None:
    label = "Also show the merges, splits and moves that students' answers only hint at"
    with_hints = editor.course.clusters.can_refine() and st.toggle(
        label, key="hints", persist_state="session"
    )
    job = background.ensure(
        editor.course,
        "Checking the KCs",
        lambda course, model, hints, progress: course.review(model).concerns(progress, with_hints=hints),
        editor.model,
        with_hints,
    )
    if job.state != "done":
        return
    queue, dismissed = review.dismissed.split(job.result)
    if not queue:
        st.success(
            "Nothing needs checking. Read through the KCs, and approve those that are right.",
            icon=":material/check_circle:",
        )
    entries, starts = st.container(), range(0, len(queue), PAGE_SIZE)
    start = (
        starts[st.pagination(len(starts), key="queue-page", persist_state="page") - 1]
        if len(starts) > 1
        else 0
    )
    for concern in queue[start : start + PAGE_SIZE]:
        with entries.container(border=True):
            _entry(editor, review, concern, f"{concern.key}-{concern.kc}-{concern.about_kcs}")
    if dismissed:
        label = f"Bring back {len(dismissed):,} dismissed"
        st.button(label, type="tertiary", on_click=guarded(review.dismissed.bring_back), args=(dismissed,))


def _entry(editor: Editor, review: Review, concern: Concern, key: str) -> None:
    words, actions = st.columns([3, 1], vertical_alignment="center")
    words.markdown(f"**{literal(concern.reason)}**  \n:small[{literal(concern.evidence)}]")
    with actions.container(horizontal=True, horizontal_alignment="right", gap="xsmall"):
        if concern.fix:
            st.button(concern.action, key=f"fix-{key}", on_click=guarded(editor.apply), args=concern.fix)
        elif concern.kc is not None:
            st.button("Open the KC", key=f"open-{key}", on_click=guarded(open_kc), args=(concern.kc,))
        st.button(
            "Dismiss",
            key=f"dismiss-{key}",
            type="tertiary",
            on_click=guarded(review.dismissed.add),
            args=(concern,),
        )
    if (questions := st.expander("Questions", key=f"parts-{key}", on_change="rerun")).open:
        with questions:
            show_parts(editor, concern.parts, f"part-{key}")
