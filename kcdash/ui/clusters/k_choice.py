"""Choosing the number of KCs, and saving the result."""

import streamlit as st

from kcdash.course import Course
from kcdash.domain.kc_model import KCModel
from kcdash.steps.editing.preview import Preview
from kcdash.ui import shell
from kcdash.ui.clusters.k_curves import show_curves
from kcdash.ui.text import literal
from kcdash.ui.widgets import editing
from kcdash.words import count


def previewed_k(course: Course, saved: KCModel | None) -> int | None:
    """The k to preview, or None to show the saved model."""
    k = st.session_state.get("preview-k")
    if k is None and (
        saved is None or (saved.origin == "human" and st.session_state.get("model") != saved.name)
    ):
        return course.clusters.recommendation().k
    return k and min(k, int(course.clusters.sweep().k.max()))


def slider(course: Course, model: KCModel, k: int) -> None:
    def moved() -> None:
        st.session_state["preview-k"] = st.session_state["k"]

    ks = course.clusters.sweep().k
    if ks.min() < ks.max():
        st.session_state["k"] = int(min(max(k, ks.min()), ks.max()))
        st.slider("Number of KCs", int(ks.min()), int(ks.max()), key="k", on_change=moved)
    if model.topics:
        st.caption(f"{count(len(model.kcs), 'KC')} in {count(len(model.topics), 'topic')}.")


def edit_preview(course: Course, k: int, saved: str | None) -> editing.Editor:
    """Offer to save the preview. Editing it saves it too."""
    preview = course.preview(k, saved)
    _save_form(preview, saved)
    return editing.Editor(course, preview.model, lambda: course.studio(preview.save(preview.usual_name).name))


def _save_form(preview: Preview, saved: str | None) -> None:
    def save() -> KCModel:
        return preview.save(st.session_state["new-model"])

    editing.show_refusal()
    with st.container(horizontal=True, vertical_alignment="center"):
        with (
            st.form("save-model", border=False, width=420),
            st.container(horizontal=True, vertical_alignment="center", gap="xsmall"),
        ):
            st.markdown("**Preview**", width="content")
            st.text_input(
                "Save this preview as", preview.usual_name, key="new-model", label_visibility="collapsed"
            )
            st.form_submit_button("Save model", type="primary", on_click=editing.change, args=(save,))
        if preview.keep:
            kept = sum(kc.kept for kc in preview.keep.kcs.values())
            st.caption(f"It keeps the {count(kept, 'KC')} that you approved or edited.")
        if saved:
            label, icon = f"Show {literal(saved)} instead", ":material/visibility:"
            st.button(label, icon=icon, type="tertiary", on_click=shell.use_model, args=(saved,))


def charts(course: Course, k: int) -> None:
    show_curves(course, k, lambda chosen: st.session_state.update({"preview-k": chosen}))
