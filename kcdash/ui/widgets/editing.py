"""What every editing widget shares: making a change, undoing it, and saying what it did to the score."""

from collections.abc import Callable
from dataclasses import dataclass

import streamlit as st

from kcdash.course import Course
from kcdash.curation.edits import Edit
from kcdash.curation.studio import Conflict, Studio
from kcdash.domain.kc_model import KCModel
from kcdash.drafting.preview import Preview
from kcdash.errors import KcdashError
from kcdash.ui import shell
from kcdash.ui.actions import guarded
from kcdash.ui.tab import this_tab
from kcdash.ui.text import literal
from kcdash.ui.widgets.standing import show_standing

HISTORY_SHOWN = 100


@dataclass(frozen=True)
class Editor:
    """A model as one run of a page drew it. Callbacks hold on to it, which is how a stale tab is caught."""

    course: Course
    model: KCModel
    target: Studio | Preview  # what edits are applied to

    @classmethod
    def of(cls, course: Course, name: str) -> "Editor":
        studio = course.studio(name)
        return cls(course, studio.model, studio)

    def apply(self, *edits: Edit, summary: str = "") -> None:
        change(lambda: self.target.apply(*edits, summary=summary))

    def kc_picker(self, label: str, kcs: list[int], key: str, *, or_new: bool = False) -> None:
        """A choice among KCs that `picked` reads back."""
        names = [self.model.kcs[kc].name for kc in kcs]
        placeholder = "Choose a KC, or type a new name" if or_new else "Choose a KC"
        st.selectbox(label, names, index=None, key=key, placeholder=placeholder, accept_new_options=or_new)

    def picked(self, key: str) -> int | str:
        """The chosen KC's id, or the name typed for a new one."""
        if not (name := st.session_state.get(key)):
            raise KcdashError("Choose a KC first.")
        return next((kc_id for kc_id, kc in self.model.kcs.items() if kc.name == name), name)

    def by_name(self) -> list[int]:
        return sorted(self.model.kcs, key=lambda kc: self.model.kcs[kc].name.casefold())


def change(action: Callable[[], KCModel | None]) -> None:
    """Make the change, and go on with the model that it gives, or else with the default one."""
    tab = this_tab()
    try:
        model = action()
    except Conflict as conflict:
        tab.use_model(conflict.model)
        raise
    tab.use_model(model.name if model else None)
    tab.changes += 1


def changes() -> int:
    """Widgets whose key holds this number start afresh after each change."""
    return this_tab().changes


def toolbar(editor: Editor) -> None:
    """Undo, redo, the history, named versions, and the score."""
    studio = editor.target
    assert isinstance(studio, Studio)
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        st.button(
            "Undo",
            icon=":material/undo:",
            disabled=not studio.can_undo,
            on_click=guarded(change),
            args=(studio.undo,),
        )
        st.button(
            "Redo",
            icon=":material/redo:",
            disabled=not studio.can_redo,
            on_click=guarded(change),
            args=(studio.redo,),
        )
        with st.popover("History", icon=":material/history:"):
            _history(studio)
            _versions(studio)
        with st.container(gap=None):
            _score(editor.course, studio)
    if studio.copies:
        _offer_copy(studio.copies[-1])


def _offer_copy(name: str) -> None:
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        st.caption(f"Your edits are in “{literal(name)}”. An edit here starts another copy.", width="content")
        st.button("Open it", type="tertiary", on_click=guarded(shell.use_model), args=(name,))


def _history(studio: Studio) -> None:
    if not studio.history:
        st.caption("No edits yet. The first edit makes a copy, so this model stays as it is.")
    lines = (
        f"{entry.number}. {literal(entry.summary)} "
        f":gray[{literal(f'{entry.made_at:%d %b %H:%M}')}{', undone' if entry.undone else ''}]"
        for entry in studio.history[-HISTORY_SHOWN:]
    )
    st.markdown("\n".join(lines))


def _versions(studio: Studio) -> None:
    def save() -> KCModel:
        version = studio.save_version(st.session_state["version-name"])
        st.toast(f"Saved as {literal(version.name)}")
        return studio.model

    with st.form("version", clear_on_submit=True, border=False):
        st.text_input("Keep this version under a name", key="version-name")
        st.form_submit_button("Save version", on_click=guarded(change), args=(save,))
    if studio.model.origin != "human":
        with st.expander("Delete this model"):
            st.button(
                "Delete it and its history for good",
                key=f"delete-{studio.model.name}",
                on_click=guarded(change),
                args=(studio.delete,),
            )


def _score(course: Course, studio: Studio) -> None:
    if done := [entry for entry in studio.history if not entry.undone]:
        st.markdown(f":small[{literal(done[-1].summary)}]")
    name = studio.model.name
    show_standing(course, name, shell.current_rival(course, name) if "rival" in this_tab().address else None)
