"""The review queue."""

from collections import Counter

import streamlit as st

from kcdash.curation import edits
from kcdash.curation.concerns import Concern
from kcdash.curation.review import Review
from kcdash.ui.actions import guarded
from kcdash.ui.text import literal
from kcdash.ui.widgets import background
from kcdash.ui.widgets.editing import Editor
from kcdash.ui.widgets.question_list import question_list
from kcdash.words import count, shorten

PAGE_SIZE = 8
ALL = "All"


def show_queue(editor: Editor, review: Review) -> None:
    job = background.ensure(
        editor.course,
        "Checking the model",
        lambda course, model, progress: course.review(model).concerns(progress),
        editor.model,
    )
    if job.state != "done":
        return
    queue, dismissed = review.dismissed.split(job.result)
    if queue:
        _page_of(editor, review, _filtered(queue))
    else:
        st.success(
            "Nothing is left to check. Read through the **KCs** tab, and approve those that are right.",
            icon=":material/check_circle:",
        )
    if dismissed:
        st.button(
            f"Bring back {len(dismissed):,} dismissed",
            type="tertiary",
            on_click=guarded(review.dismissed.bring_back),
            args=(dismissed,),
        )


def _filtered(queue: list[Concern]) -> list[Concern]:
    sizes = Counter(concern.kind for concern in queue)
    kind = st.pills(
        "Show",
        [ALL, *sorted(sizes)],
        default=ALL,
        required=True,
        key="queue-kind",
        persist_state="page",
        label_visibility="collapsed",
    )
    return [concern for concern in queue if kind not in sizes or concern.kind == kind]


def _page_of(editor: Editor, review: Review, queue: list[Concern]) -> None:
    entries, starts = st.container(), range(0, len(queue), PAGE_SIZE)
    key = f"queue-page-{st.session_state['queue-kind']}"
    start = starts[st.pagination(len(starts), key=key, persist_state="page") - 1] if len(starts) > 1 else 0
    shown = queue[start : start + PAGE_SIZE]
    with entries:
        place = f"{start + 1:,} to {start + len(shown):,} of " if len(starts) > 1 else ""
        st.caption(
            f"{place}{count(len(queue), 'thing')} to check. "
            "Those that affect most responses are first, and flat curves last."
        )
        for concern in shown:
            with st.container(border=True):
                _concern(editor, review, concern, f"{concern.key}-{concern.kc}-{concern.about_kcs}")


def _concern(editor: Editor, review: Review, concern: Concern, key: str) -> None:
    def open_kc() -> None:
        st.session_state.update({"review-tab": "KCs", "open-kc": concern.kc})

    responses = review.responses_on(concern.items)
    size = f"{count(responses, 'response')} in all" if responses else count(len(concern.items), "item")
    words, actions = st.columns([5, 3], vertical_alignment="center")
    words.markdown(
        f":gray-badge[{concern.kind}] **{literal(concern.reason)}**  \n"
        f":small[{literal(concern.evidence)} Affects {size}.]"
    )
    with actions.container(horizontal=True, horizontal_alignment="right", gap="xsmall"):
        if concern.fix:
            st.button(
                literal(shorten(concern.action, 60)),
                key=f"fix-{key}",
                type="primary",
                on_click=guarded(editor.apply),
                args=concern.fix,
            )
        elif concern.kind == "Weak name" and concern.kc is not None:
            _name_box(editor, concern.kc, f"name-{key}")
        elif concern.kc is not None:
            st.button("Open the KC", key=f"open-{key}", on_click=guarded(open_kc))
        if (questions := st.popover("Questions", key=f"peek-{key}", on_change="rerun")).open:
            with questions, st.container(width=620):
                question_list(editor.course, concern.items, key=f"items-{key}")
        st.button(
            "Dismiss",
            key=f"dismiss-{key}",
            type="tertiary",
            on_click=guarded(review.dismissed.add),
            args=(concern,),
        )


def _name_box(editor: Editor, kc: int, key: str) -> None:
    def rename() -> None:
        if name := st.session_state.get(key, "").strip():
            editor.apply(edits.Rename(kc, name))

    st.text_input(
        "A better name",
        key=key,
        placeholder="Type a better name",
        label_visibility="collapsed",
        on_change=guarded(rename),
    )
