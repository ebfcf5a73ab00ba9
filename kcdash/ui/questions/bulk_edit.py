"""Adding, removing or swapping a KC on many items at once."""

import streamlit as st

from kcdash.curation import edits
from kcdash.errors import KcdashError
from kcdash.ui.actions import Ticked, guarded
from kcdash.ui.text import literal
from kcdash.ui.widgets.editing import Editor
from kcdash.words import count

PICKER = "kc-for-ticked"


def edit_ticked(editor: Editor, ticked: Ticked, filtered_by: int | None) -> None:
    """A move takes the items out of the KC that the list is filtered by, or else out of their main KC."""

    def add() -> None:
        kc = editor.picked(PICKER)
        editor.apply(edits.Create(kc, items=ticked()) if isinstance(kc, str) else edits.Tag(ticked(), kc))

    def move() -> None:
        kc = editor.picked(PICKER)
        editor.apply(
            edits.SetMainKC(ticked(), kc)
            if filtered_by is None
            else edits.MoveItems(ticked(), kc, filtered_by)
        )

    def remove() -> None:
        kc = editor.picked(PICKER)
        holding = tuple(item for item in ticked() if kc in editor.model.tags.get(item, ()))
        if isinstance(kc, str) or not holding:
            raise KcdashError("None of the ticked questions has that KC.")
        editor.apply(edits.Untag(holding, kc))

    leaving = "its main KC" if filtered_by is None else f"“{literal(editor.model.kcs[filtered_by].name)}”"
    with st.form("ticked-items", border=False), st.container(horizontal=True, vertical_alignment="bottom"):
        editor.kc_picker(
            f"KC for {count(len(ticked()), 'ticked question')}", editor.by_name(), PICKER, or_new=True
        )
        st.form_submit_button("Add it", on_click=guarded(add))
        tip = f"Each leaves {leaving}, and keeps its others."
        st.form_submit_button("Move to it", help=tip, on_click=guarded(move))
        st.form_submit_button("Remove it", on_click=guarded(remove))
