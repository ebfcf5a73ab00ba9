"""One item: its question beside its KCs and how students did on it."""

import streamlit as st

from kcdash.course import Course
from kcdash.importing.files.kc_columns import BUILT_IN_MODELS
from kcdash.ui.items.item_editor import edit_item_kcs
from kcdash.ui.text import literal
from kcdash.ui.widgets.picture_text import correct_picture_text
from kcdash.ui.widgets.question import show_question
from kcdash.ui.widgets.transcripts import correct_transcripts
from kcdash.words import count


def show_item(course: Course, item: int, model: str | None) -> None:
    facts = course.items().loc[item]
    question = course.content.questions().get(facts["question"])
    question_place, kc_place = st.columns([3, 2], gap="medium")
    with question_place.container(border=True):
        st.caption(literal(" › ".join(filter(None, facts[["unit", "problem", "step"]]))))
        if question is None:
            st.info(
                "No question yet. Add one on the Data page.",
                icon=":material/link_off:",
            )
        else:
            show_question(course, question)
            correct_picture_text(course, question)
            correct_transcripts(course, question)
    with kc_place:
        if facts["responses"]:
            responses = count(int(facts["responses"]), "response")
            st.markdown(
                f"**{facts['error_rate']:.0%} error rate** in {responses}",
                help="The share of responses that were wrong or asked for a hint. "
                "A student who answers again counts again.",
            )
        else:
            st.caption("No student responses to this item.")
        if item in course.question_checks.left_out():
            st.caption("Left out of scores and mastery. You can bring it back on the Insights page.")
        if model is not None:
            edit_item_kcs(course, model, item)
        if question is not None:
            _show_raw_kcs(course, question.id, model)
        _show_human_kcs(course, item, model)


def _show_raw_kcs(course: Course, question: str, model: str | None) -> None:
    st.markdown("**Raw KCs**")
    raw_kcs = course.extraction.raw_kcs().get(question, ())
    if not raw_kcs:
        st.caption("None extracted yet.")
    kcs = course.model(model).kcs.values() if model else ()
    for raw_kc in raw_kcs:
        clusters = "".join(f" → :blue-badge[{literal(kc.name)}]" for kc in kcs if raw_kc.id in kc.raw_kcs)
        st.markdown(f"{literal(raw_kc.name)}{clusters}  \n:small[:gray[{literal(raw_kc.description)}]]")


def _show_human_kcs(course: Course, item: int, chosen: str | None) -> None:
    for summary in course.models():
        if summary.origin == "human" and summary.name not in (chosen, *BUILT_IN_MODELS):
            model = course.model(summary.name)
            badges = [f":orange-badge[{literal(model.kcs[kc].name)}]" for kc in model.tags.get(item, ())]
            st.markdown(f"**{literal(model.name)}** (human)  \n{' '.join(badges) or ':gray[No KC]'}")
