"""Every KC of a model, one at a time."""

import pandas as pd
import streamlit as st

from kcdash.curation import edits
from kcdash.ui.actions import guarded
from kcdash.ui.widgets.editing import Editor, changes
from kcdash.ui.widgets.kc_view import kc_view


def show_kcs(editor: Editor) -> None:
    listing, detail = st.columns([1, 1], gap="medium")
    model = editor.model
    topic_of = {kc_id: model.topics[kc.topic].name for kc_id, kc in model.kcs.items() if kc.topic is not None}
    order = sorted(editor.by_name(), key=lambda kc: (kc not in topic_of, topic_of.get(kc, "").casefold()))
    kcs = [model.kcs[kc] for kc in order]
    key = f"kc-table-{changes()}-{hash(tuple(order))}"

    def choose() -> None:
        for row, _ in st.session_state[key].selection.cells if key in st.session_state else ():
            st.session_state["open-kc"] = order[row]

    with listing:
        table = {
            "KC": [kc.name for kc in kcs],
            "Items": [len(model.items_of[kc]) for kc in order],
            "Topic": [topic_of.get(kc, "") for kc in order],
            "Status": ["Approved" if kc.approved else "Edited" if kc.edited else "" for kc in kcs],
        }
        st.dataframe(
            pd.DataFrame(table),
            key=key,
            column_order=["Topic", "KC", "Items", "Status"] if topic_of else ["KC", "Items", "Status"],
            column_config={
                "Topic": st.column_config.TextColumn(width=130),
                "KC": st.column_config.TextColumn(width=200),
            },
            hide_index=True,
            on_select=guarded(choose),
            selection_mode="single-cell",
            height=460,
        )
        with (
            st.form("create", clear_on_submit=True, border=False),
            st.container(horizontal=True, vertical_alignment="bottom"),
        ):
            st.text_input("New KC", key="new-kc", placeholder="Its name")
            st.form_submit_button(
                "Create", on_click=guarded(lambda: editor.apply(edits.Create(st.session_state["new-kc"])))
            )
    if order:
        if st.session_state.get("open-kc") not in order:
            st.session_state["open-kc"] = order[0]
        with detail:
            kc_view(editor, st.session_state["open-kc"])
