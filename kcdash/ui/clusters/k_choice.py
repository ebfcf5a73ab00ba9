"""Choosing the number of KCs, and saving the result."""

import streamlit as st

from kcdash.course import Course
from kcdash.domain.kc_model import KCModel
from kcdash.drafting.preview import Preview
from kcdash.ui.actions import bound, guarded
from kcdash.ui.tab import this_tab
from kcdash.ui.text import literal
from kcdash.ui.widgets import editing
from kcdash.words import count


def previewed_k(course: Course) -> int | None:
    """The k to preview, or None to show the saved model. With only human models, a draft comes first."""
    address, ks = this_tab().address, course.clusters.sweep().k
    if address.get("k", "").isdecimal() and len(ks):
        return int(min(max(int(address["k"]), ks.min()), ks.max()))
    origins = {model.origin for model in course.models()}
    if not origins or (origins == {"human"} and address.get("view") != "saved"):
        return course.clusters.recommendation().k
    return None


def preview_k(k: int) -> None:
    this_tab().choose(k=k)


def slider(course: Course, model: KCModel, k: int) -> None:
    ks = course.clusters.sweep().k
    if ks.min() < ks.max():
        k = int(min(max(k, ks.min()), ks.max()))
        st.slider("Number of KCs", int(ks.min()), int(ks.max()), k, key=bound("k", k, preview_k))
    if topics := {kc.topic for kc in model.kcs.values()} - {None}:
        st.caption(f"{count(len(model.kcs), 'KC')}, filed under {count(len(topics), 'topic')} for browsing.")


def edit_preview(course: Course, k: int, saved: str | None) -> editing.Editor:
    """Offer to save the preview. Editing it saves it too."""
    preview = course.preview(k, saved)
    _save_form(course, preview, saved)
    return editing.Editor(course, preview.model, preview)


def _save_form(course: Course, preview: Preview, saved: str | None) -> None:
    changes, name_key = editing.changes(), f"new-model-{preview.usual_name}"

    def save() -> None:
        if editing.changes() != changes:  # the second half of a double click
            return
        # The slider may have moved again since this preview was drawn.
        k = previewed_k(course) if "k" in this_tab().address else None
        latest = course.preview(k, saved) if k and k != preview.k else preview
        editing.change(lambda: latest.save(st.session_state[name_key]))

    def show_saved() -> None:
        this_tab().choose(k=None, view="saved")

    with st.container(horizontal=True, vertical_alignment="center"):
        with (
            st.form("save-model", border=False, width=420),
            st.container(horizontal=True, vertical_alignment="center", gap="xsmall"),
        ):
            st.markdown("**Preview**", width="content")
            st.text_input(
                "Save this preview as", preview.usual_name, key=name_key, label_visibility="collapsed"
            )
            st.form_submit_button("Save model", type="primary", on_click=guarded(save))
        if preview.keep:
            kept = sum(kc.kept for kc in preview.keep.kcs.values())
            st.caption(f"A new model, with the {count(kept, 'KC')} that you approved or edited.")
        elif preview.left_behind:
            st.caption("The paper's method starts afresh. Your approved and edited KCs stay in your model.")
        if saved:
            label, icon = f"Show {literal(saved)} instead", ":material/visibility:"
            st.button(label, icon=icon, type="tertiary", on_click=guarded(show_saved))
