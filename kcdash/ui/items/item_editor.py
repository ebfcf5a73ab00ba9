"""Adding and removing KCs on one item."""

import streamlit as st

from kcdash.course import Course
from kcdash.curation import edits
from kcdash.ui.widgets import editing


def edit_item_kcs(course: Course, model_name: str, item: int) -> None:
    editor = editing.Editor.of(course, model_name)
    ids = {editor.model.kcs[kc].name: kc for kc in editor.by_name()}
    held = [editor.model.kcs[kc].name for kc in editor.model.tags.get(item, ())]
    key = f"kcs-of-{item}"

    def retag() -> None:
        wanted = st.session_state[key]
        editor.apply(
            *(edits.Untag((item,), ids[name]) for name in held if name not in wanted),
            *(edits.Tag((item,), ids[name]) for name in wanted if name in ids and name not in held),
            *(edits.Create(name, items=(item,)) for name in wanted if name not in ids),
        )

    st.session_state[key] = held
    st.multiselect(
        "KCs of this item",
        list(ids),
        key=key,
        on_change=retag,
        accept_new_options=True,
        wrap=True,
        placeholder="Choose a KC, or type a new name",
    )
    editing.toolbar(editor)
