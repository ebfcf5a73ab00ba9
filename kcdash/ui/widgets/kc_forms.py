"""The forms that rename a KC, merge it with another, and move some of its items."""

import streamlit as st

from kcdash.curation import edits
from kcdash.ui.actions import guarded
from kcdash.ui.widgets.editing import Editor
from kcdash.words import count


def rename_form(editor: Editor, kc: int, key: str) -> None:
    details = editor.model.kcs[kc]

    # A box starts afresh when its stored text changes, so it never puts back what another tab replaced.
    name_key, description_key = (
        f"name-{key}-{hash(details.name)}",
        f"description-{key}-{hash(details.description)}",
    )
    topic_key, topics = f"topic-{key}-{details.topic}", editor.model.topics

    def save() -> None:
        wanted: list[edits.Edit] = []
        if (name := st.session_state.get(name_key, details.name)) != details.name:
            wanted.append(edits.Rename(kc, name))
        if (description := st.session_state.get(description_key, details.description)) != details.description:
            wanted.append(edits.Describe(kc, description))
        if (topic := st.session_state.get(topic_key, details.topic)) != details.topic:
            wanted.append(edits.SetTopic(kc, topic))
        editor.apply(*wanted)

    with st.form(f"rename-form-{key}", border=False):
        st.text_input("Name", details.name, key=name_key)
        st.text_area("Description", details.description, key=description_key)
        if topics:
            ids = sorted(topics, key=lambda topic: topics[topic].name.casefold())
            at = None if details.topic is None else ids.index(details.topic)
            st.selectbox("Topic", ids, at, lambda topic: topics[topic].name, topic_key, placeholder="None")
        st.form_submit_button("Save KC", type="primary", on_click=guarded(save))


def merge_form(editor: Editor, kc: int, nearest: list[int]) -> None:
    def merge() -> None:
        other = editor.picked("merge-with")
        editor.apply(edits.Merge((kc, other) if isinstance(other, int) else (kc,)))

    others = [other for other in dict.fromkeys([*nearest, *editor.by_name()]) if other != kc]
    with st.form(f"merge-form-{kc}", border=False):
        editor.kc_picker("KC to take in (nearest first)", others, "merge-with")
        st.form_submit_button("Merge KCs", type="primary", on_click=guarded(merge))


def move_form(editor: Editor, kc: int, ticked: tuple[int, ...]) -> None:
    with st.form("move-ticked", border=False):
        others = [other for other in editor.by_name() if other != kc]
        editor.kc_picker(f"Move {count(len(ticked), 'ticked item')} to", others, "ticked-to", or_new=True)
        with st.container(horizontal=True):
            st.form_submit_button(
                "Move items",
                on_click=guarded(
                    lambda: editor.apply(edits.MoveItems(ticked, editor.picked("ticked-to"), kc))
                ),
            )
            st.form_submit_button(
                "Remove from this KC", on_click=guarded(editor.apply), args=(edits.Untag(ticked, kc),)
            )
