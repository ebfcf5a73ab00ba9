"""What every editing widget shares: making a change, undoing it, and saying what it did to the score."""

from collections.abc import Callable
from dataclasses import dataclass

import streamlit as st

from kcdash.course import Course
from kcdash.curation.edits import Edit
from kcdash.domain.kc_model import KCModel
from kcdash.errors import KcdashError, explain
from kcdash.steps.editing.studio import Studio
from kcdash.ui import shell
from kcdash.ui.text import literal
from kcdash.ui.widgets.standing import show_standing

HISTORY_SHOWN = 100


@dataclass(frozen=True)
class Editor:
    """A model as one run of a page drew it. Callbacks hold on to it, which is how a stale tab is caught."""

    course: Course
    model: KCModel
    studio: Callable[[], Studio]  # for a preview, this saves it first

    @classmethod
    def of(cls, course: Course, name: str) -> "Editor":
        studio = course.studio(name)
        return cls(course, studio.model, lambda: studio)

    def apply(self, *edits: Edit) -> None:
        change(lambda: self.studio().apply(*edits))

    def kc_picker(self, label: str, kcs: list[int], key: str, *, or_new: bool = False) -> None:
        """A choice among KCs that `picked` reads back."""
        names = [self.model.kcs[kc].name for kc in kcs]
        placeholder = "Choose a KC, or type a new name" if or_new else "Choose a KC"
        st.selectbox(label, names, index=None, key=key, placeholder=placeholder, accept_new_options=or_new)

    def picked(self, key: str) -> int | str:
        """The chosen KC's id, or the name typed for a new one."""
        name = st.session_state[key] or ""
        return next((kc_id for kc_id, kc in self.model.kcs.items() if kc.name == name), name)

    def by_name(self) -> list[int]:
        return sorted(self.model.kcs, key=lambda kc: self.model.kcs[kc].name.casefold())


def change(action: Callable[[], KCModel]) -> None:
    """For callbacks: make the change, and go on with the model that it gives."""
    try:
        shell.use_model(action().name)
        st.session_state["changes"] = changes() + 1
    except (KcdashError, OSError) as error:
        st.session_state["refusal"] = explain(error)


def changes() -> int:
    """Widgets whose key holds this number start afresh after each change."""
    return st.session_state.get("changes", 0)


def show_refusal() -> None:
    if refusal := st.session_state.pop("refusal", None):
        st.error(literal(refusal), icon=":material/error:")


def toolbar(editor: Editor) -> None:
    """Undo, redo, the history, named versions, and the score."""
    studio = editor.studio()
    show_refusal()
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        st.button(
            "Undo", icon=":material/undo:", disabled=not studio.can_undo, on_click=change, args=(studio.undo,)
        )
        st.button(
            "Redo", icon=":material/redo:", disabled=not studio.can_redo, on_click=change, args=(studio.redo,)
        )
        with st.popover("History", icon=":material/history:"):
            _history(studio)
            _versions(studio)
        with st.container(gap=None):
            _score(editor.course, studio)


def _history(studio: Studio) -> None:
    if not studio.history:
        st.caption("No edits yet. The first edit makes a copy, so this model stays as it is.")
    lines = (
        f"{entry.number}. {literal(entry.summary)} "
        f":gray[{literal(f'{entry.made_at:%d %b %H:%M}')}{', undone' * entry.undone}]"
        for entry in studio.history[-HISTORY_SHOWN:]
    )
    st.markdown("\n".join(lines))


def _versions(studio: Studio) -> None:
    def save() -> KCModel:
        version = studio.save_version(st.session_state["version-name"])
        st.toast(f"Saved as {literal(version.name)}")
        return studio.model

    def delete() -> KCModel:
        studio.delete()
        return studio.model

    with st.form("version", clear_on_submit=True, border=False):
        st.text_input("Keep this version under a name", key="version-name")
        st.form_submit_button("Save version", on_click=change, args=(save,))
    if studio.model.origin != "human":
        with st.expander("Delete this model"):
            st.button("Delete it and its history for good", on_click=change, args=(delete,))


def _score(course: Course, studio: Studio) -> None:
    if done := [entry for entry in studio.history if not entry.undone]:
        st.markdown(f":small[{literal(done[-1].summary)}]")
    show_standing(course, studio.model.name)
