"""Adding and removing KCs on one item."""

import streamlit as st

from kcdash.course import Course
from kcdash.curation import edits
from kcdash.ui.actions import bound
from kcdash.ui.widgets import editing


def edit_item_kcs(course: Course, model_name: str, item: int) -> None:
    editor = editing.Editor.of(course, model_name)
    ids = {editor.model.kcs[kc].name: kc for kc in editor.by_name()}
    held = [editor.model.kcs[kc].name for kc in editor.model.tags.get(item, ())]

    def retag(wanted: list[str]) -> None:
        editor.apply(
            *(edits.Untag((item,), ids[name]) for name in held if name not in wanted),
            *(edits.Tag((item,), ids[name]) for name in wanted if name in ids and name not in held),
            *(edits.Create(name, items=(item,)) for name in wanted if name not in ids),
        )

    st.multiselect(
        "KCs of this item",
        list(ids),
        held,
        key=bound(f"kcs-of-{item}", held, retag),
        accept_new_options=True,
        wrap=True,
        placeholder="Choose a KC, or type a new name",
    )
    editing.toolbar(editor)
