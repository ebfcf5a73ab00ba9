"""The review queue."""

import streamlit as st

from kcdash.curation.queue import Concern
from kcdash.steps.editing.review import Review
from kcdash.ui.actions import guarded
from kcdash.ui.text import literal
from kcdash.ui.widgets import background
from kcdash.ui.widgets.editing import Editor
from kcdash.ui.widgets.question_list import question_list
from kcdash.words import count

SHOWN = 6


def show_queue(editor: Editor, review: Review) -> None:
    job = background.ensure(
        editor.course,
        "Checking the model",
        lambda course, model, progress: course.review(model).queue(progress),
        editor.model,
    )
    if job.state != "done":
        return
    queue: list[Concern] = job.result
    if not queue:
        st.success(
            "No check found a problem. Read through the **KCs** tab, and approve those that are right.",
            icon=":material/check_circle:",
        )
    else:
        lead = f"The first {SHOWN} of {len(queue):,}" if len(queue) > SHOWN else count(len(queue), "thing")
        st.caption(f"{lead} to check, with those that affect most responses first.")
    for number, concern in enumerate(queue[:SHOWN]):
        with st.container(border=True):
            _concern(editor, review, concern, f"{number}-{concern.key}")
    if dismissed := len(review.dismissed()):
        st.button(
            f"Bring back {dismissed:,} dismissed", type="tertiary", on_click=guarded(review.restore_dismissed)
        )


def _concern(editor: Editor, review: Review, concern: Concern, key: str) -> None:
    def open_kc() -> None:
        st.session_state.update({"review-tab": "KCs", "open-kc": concern.kc})

    responses = review.responses_on(concern.items)
    size = count(responses, "response") if responses else count(len(concern.items), "item")
    words, actions = st.columns([3, 2], vertical_alignment="center")
    words.markdown(
        f":gray-badge[{concern.kind}] **{literal(concern.reason)}**  \n"
        f":small[{literal(concern.evidence)} Affects {size}.]"
    )
    with actions.container(horizontal=True, horizontal_alignment="right", gap="xsmall"):
        if concern.fix:
            st.button(
                literal(concern.action),
                key=f"fix-{key}",
                type="primary",
                on_click=guarded(editor.apply),
                args=concern.fix,
            )
        elif concern.kc is not None:
            st.button("Open the KC", key=f"open-{key}", on_click=guarded(open_kc))
        if (questions := st.popover("Questions", key=f"peek-{key}", on_change="rerun")).open:
            with questions, st.container(width=560):
                question_list(editor.course, concern.items, key=f"items-{key}")
        st.button(
            "Dismiss",
            key=f"dismiss-{key}",
            type="tertiary",
            on_click=guarded(review.dismiss),
            args=(concern.key,),
        )
