"""Suggested splits and merges."""

import streamlit as st

from kcdash.curation.edits import Split
from kcdash.steps.editing.review import Review, Suggestion
from kcdash.ui.text import literal
from kcdash.ui.widgets import background
from kcdash.ui.widgets.editing import Editor
from kcdash.ui.widgets.kc_view import halves_of, show_parts
from kcdash.words import count


def show_suggestions(editor: Editor, review: Review) -> None:
    if not editor.course.info()["responses"]:
        st.info("Suggestions need students' responses. You can still split and merge on the **KCs** tab.")
        return
    job = background.ensure(
        editor.course,
        "Trying splits and merges",
        lambda course, model, progress: course.review(model).suggestions(progress),
        editor.model,
    )
    if job.state != "done":
        return
    if not job.result:
        st.success("No split or merge that was tried predicts better.", icon=":material/check_circle:")
        return
    st.caption(
        "These were ranked by their content and on two thirds of the questions, then checked on the rest. "
        "Accept one only if its questions make sense to you."
    )
    for suggestion in job.result:
        with st.container(border=True):
            _suggestion(editor, review, suggestion)


def _suggestion(editor: Editor, review: Review, suggestion: Suggestion) -> None:
    edit, trial, key = suggestion.edit, suggestion.trial, suggestion.key
    if isinstance(edit, Split):
        parts = halves_of(editor, edit)
        title = "Split “{1}” off “{0}”".format(*parts)
    else:
        parts = {editor.model.kcs[kc].name: editor.model.items_of[kc] for kc in edit.kcs}
        title = "Merge “{1}” into “{0}”".format(*parts)
    badge = (
        ":green-badge[:material/check: Confirmed gain]" if trial.confirmed else ":gray-badge[Not confirmed]"
    )
    source = f"the model “{trial.candidate.source}”" if trial.candidate.source else "the questions' content"
    check = "None of its questions was kept back to check that."
    if trial.check_gain is not None:
        check = f"On the {count(trial.check_questions, 'question')} kept back, it {_moved(trial.check_gain)}."
    words, actions = st.columns([4, 1], vertical_alignment="center")
    words.markdown(
        f"{badge} **{literal(title)}**  \n:small[Proposed by {literal(source)}. Affects "
        f"{count(trial.responses, 'response')}. In the ranking, their error "
        f"{_moved(trial.ranking_gain)}. {check}]"
    )
    with actions.container(horizontal=True, horizontal_alignment="right", gap="xsmall"):
        st.button(
            "Accept",
            key=f"accept-{key}",
            type="primary" if trial.confirmed else "secondary",
            on_click=editor.apply,
            args=(edit,),
        )
        st.button("Reject", key=f"reject-{key}", type="tertiary", on_click=review.dismiss, args=(key,))
    if (questions := st.expander("Questions", key=f"parts-{key}", on_change="rerun")).open:
        with questions:
            show_parts(editor, parts, f"part-{key}")


def _moved(gain: float) -> str:
    return f"{'fell' if gain > 0 else 'rose'} by {abs(gain):.4f}"
