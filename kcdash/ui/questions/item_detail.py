"""One item: its question beside its KCs and how students did on it."""

import streamlit as st

from kcdash.course import Course
from kcdash.curation import edits
from kcdash.drafting.clustering.space import is_quoted
from kcdash.importing.files.kc_columns import BUILT_IN_MODELS
from kcdash.ui.actions import bound
from kcdash.ui.text import literal
from kcdash.ui.widgets import editing
from kcdash.ui.widgets.media_text import correct_picture_text, correct_transcripts
from kcdash.ui.widgets.question import show_question
from kcdash.words import count


def show_item(course: Course, item: int, model: str | None) -> None:
    facts = course.items().loc[item]
    question = course.content.questions().get(facts["question"])
    question_place, kc_place = st.columns([3, 2], gap="medium")
    with question_place.container(border=True):
        label = course.question_checks.labels()[item]
        st.caption(literal(label if label.startswith(facts["unit"]) else f"{facts['unit']} › {label}"))
        if question is None:
            st.info(
                "Its text is not known. Add the questions on the Data page.",
                icon=":material/link_off:",
            )
        else:
            show_question(course, question)
            correct_picture_text(course, question)
            correct_transcripts(course, question)
    with kc_place:
        if facts["responses"]:
            responses = count(int(facts["responses"]), "answer")
            st.markdown(
                f"**{facts['error_rate']:.0%} wrong** in {responses}",
                help="The share of answers that were wrong or asked for a hint. "
                "A student who answers again counts again.",
            )
        else:
            st.caption("No student has answered it.")
        if item in course.question_checks.left_out():
            st.caption("Left out of scores and advice. You can bring it back on the Insights page.")
        if model is not None:
            _edit_kcs(editing.Editor.of(course, model), item)
        _show_human_kcs(course, item, model)
        if question is not None:
            _show_raw_kcs(course, question.id)


def _edit_kcs(editor: editing.Editor, item: int) -> None:
    ids = {editor.model.kcs[kc].name: kc for kc in editor.by_name()}
    held = [editor.model.kcs[kc].name for kc in editor.model.tags.get(item, ())]

    def retag(wanted: list[str]) -> None:
        editor.apply(
            *(edits.Untag((item,), ids[name]) for name in held if name not in wanted),
            *(edits.Tag((item,), ids[name]) for name in wanted if name in ids and name not in held),
            *(edits.Create(name, items=(item,)) for name in wanted if name not in ids),
        )

    st.multiselect(
        "The skills that it tests (its KCs)",
        list(ids),
        held,
        key=bound(f"kcs-of-{item}", held, retag),
        accept_new_options=True,
        wrap=True,
        placeholder="Choose a KC, or type a new name",
    )
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        editing.undo_buttons(editor)


def _show_raw_kcs(course: Course, question: str) -> None:
    """A skill list's are the question's KCs already."""
    if raw_kcs := [raw for raw in course.extraction.raw_kcs().get(question, ()) if raw.topic is None]:
        if all(map(is_quoted, raw_kcs)):
            st.caption(f"Key words: {literal(', '.join(raw.name for raw in raw_kcs))}")
            return
        st.markdown("**What a language model saw in it**")
        for raw in raw_kcs:
            st.markdown(f"{literal(raw.name)}  \n:small[:gray[{literal(raw.description)}]]")


def _show_human_kcs(course: Course, item: int, chosen: str | None) -> None:
    for summary in course.models():
        if summary.origin == "human" and summary.name not in (chosen, *BUILT_IN_MODELS):
            model = course.model(summary.name)
            badges = [f":orange-badge[{literal(model.kcs[kc].name)}]" for kc in model.tags.get(item, ())]
            st.markdown(
                f"**{literal(model.name)}** (from your files)  \n{' '.join(badges) or ':gray[No KC]'}"
            )
