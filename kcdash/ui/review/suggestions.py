"""Suggested splits, merges and retags."""

import streamlit as st

from kcdash.curation.edits import Merge, Split
from kcdash.curation.review import Review, Suggestion
from kcdash.ui.actions import guarded
from kcdash.ui.text import literal
from kcdash.ui.widgets import background
from kcdash.ui.widgets.editing import Editor
from kcdash.ui.widgets.kc_view import halves_of, show_parts
from kcdash.words import count, shorten

CONFIRMED = ":green-badge[:material/check: Confirmed gain]"
BADGES = {
    "strong": ":blue-badge[Strong evidence]",
    "moderate": ":blue-badge[Moderate evidence]",
    "weak": ":gray-badge[Weak evidence]",
}
EXPLAINED = (
    "Transfer is how much a student's record on other questions of a KC tells about their next answer. "
    "Many edits were tried, so some help by luck. **Confirmed gain** is beyond luck even so. **Strong** and "
    "**moderate** evidence would be, had only that edit been tried. **Weak** evidence may well be luck."
)


def show_suggestions(editor: Editor, review: Review) -> None:
    if not editor.course.info()["responses"]:
        st.info("Suggestions need students' responses. You can still split and merge on the **KCs** tab.")
        return
    _list(editor, review)
    if rejected := len(review.dismissed.rejected()):
        bring_back = review.dismissed.bring_back_rejected
        st.button(f"Bring back {rejected:,} rejected", type="tertiary", on_click=guarded(bring_back))


def _list(editor: Editor, review: Review) -> None:
    job = background.ensure(
        editor.course,
        "Trying splits, merges and moves",
        lambda course, model, progress: course.review(model).suggestions(progress),
        editor.model,
    )
    if job.state != "done":
        return
    if not job.result:
        st.info(
            "Students' answers favour none of the splits, merges and moves that were tried. You can still "
            "make your own on the **KCs** tab."
        )
        return
    st.caption(
        "Each of these suits the questions' content and raises transfer for the drafting half of the "
        "students. The best evidence comes first. Accept one only if its questions make sense to you.",
        help=EXPLAINED,
    )
    for suggestion in job.result:
        with st.container(border=True):
            _suggestion(editor, review, suggestion)


def _suggestion(editor: Editor, review: Review, suggestion: Suggestion) -> None:
    trial, key = suggestion.trial, suggestion.key
    title, parts = _title_and_parts(editor, suggestion)
    proposer = {
        "content": "the questions' content",
        "model": f"the model “{literal(trial.candidate.other_model)}”",
        "students": "students' answers",
    }[trial.candidate.proposer]
    words, actions = st.columns([4, 1], vertical_alignment="center")
    badge = CONFIRMED if trial.confirmed else BADGES[trial.change.strength]
    words.markdown(
        f"{badge} **{literal(title)}**  \n:small[Proposed by {proposer}. It raises transfer "
        f"by {trial.change.difference:.2g}, going by {count(trial.change.students, 'student')}.]"
    )
    with actions.container(horizontal=True, horizontal_alignment="right", gap="xsmall"):
        st.button(
            "Accept",
            key=f"accept-{key}",
            type="primary" if trial.confirmed else "secondary",
            on_click=guarded(editor.apply),
            args=(suggestion.edit,),
        )
        st.button(
            "Reject",
            key=f"reject-{key}",
            type="tertiary",
            on_click=guarded(review.dismissed.reject),
            args=(key,),
        )
    if (questions := st.expander("Questions", key=f"parts-{key}", on_change="rerun")).open:
        with questions:
            show_parts(editor, parts, f"part-{key}")


def _title_and_parts(editor: Editor, suggestion: Suggestion) -> tuple[str, dict[str, tuple[int, ...]]]:
    """What the edit does, and the groups of items by which to judge it, each under its heading."""
    edit, candidate, model = suggestion.edit, suggestion.trial.candidate, editor.model
    source = model.kcs[candidate.source].name
    if isinstance(edit, Split):
        return f"Split “{edit.name}” off “{source}”", halves_of(editor, edit)
    target_id = candidate.kcs[0]
    target = model.kcs[target_id].name
    if isinstance(edit, Merge):
        parts = {target: model.items_of[target_id], source: candidate.items}
        return f"Merge “{source}” {'with' if edit.name else 'into'} “{target}”", parts
    question = shorten(editor.course.item_titles().title[candidate.items[0]], 90)
    parts = {
        "The question": candidate.items,
        f"Leaves “{source}”": tuple(
            item for item in model.items_of[candidate.source] if item not in edit.items
        ),
        f"Joins “{target}”": model.items_of[target_id],
    }
    return f"Move “{question}” from “{source}” to “{target}”", parts
