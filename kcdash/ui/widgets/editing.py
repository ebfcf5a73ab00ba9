"""What every editing widget shares: making a change, undoing it, and its history with what it did."""

from collections.abc import Callable
from dataclasses import dataclass

import streamlit as st

from kcdash.course import Course
from kcdash.curation.edits import Edit
from kcdash.curation.effects import Effect
from kcdash.curation.studio import Conflict, Studio
from kcdash.domain.kc_model import KCModel
from kcdash.drafting.working_model import WorkingModel
from kcdash.errors import KcdashError
from kcdash.evaluation.judgement import TRANSFER_EXPLAINED
from kcdash.evaluation.transfer.comparison import FEWEST_STUDENTS, Difference
from kcdash.progress import Progress
from kcdash.ui import shell
from kcdash.ui.actions import guarded
from kcdash.ui.tab import this_tab
from kcdash.ui.text import literal
from kcdash.ui.widgets import background
from kcdash.words import count, shorten

HISTORY_SHOWN = 100
STANDING_EXPLAINED = (
    f"{TRANSFER_EXPLAINED} This line uses the drafting half of the students. The Compare page gives the "
    "verdict on the other half, whom your edits have not seen."
)


@dataclass(frozen=True)
class Editor:
    """A model as one run of a page drew it. Callbacks hold on to it, which is how a stale tab is caught."""

    course: Course
    model: KCModel
    working: WorkingModel

    @classmethod
    def of(cls, course: Course, name: str) -> "Editor":
        working = course.working(name)
        return cls(course, working.model, working)

    def apply(self, *edits: Edit, summary: str = "") -> None:
        change(lambda: self.working.apply(*edits, summary=summary))

    def kc_picker(self, label: str, kcs: list[int], key: str, *, or_new: bool = False) -> None:
        """A choice among KCs that `picked` reads back."""
        names = [self.model.kcs[kc].name for kc in kcs]
        placeholder = "Choose or name a KC" if or_new else "Choose a KC"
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
        tab.choose(model=conflict.model)
        raise
    tab.choose(model=model.name if model else None)
    tab.changes += 1
    tab.tell("")


def changes() -> int:
    """Widgets whose key holds this number start afresh after each change."""
    return this_tab().changes


def toolbar(editor: Editor) -> None:
    """The model's picker, undo and redo, copies, the history and the last step, for a horizontal row."""
    studio = editor.working
    shell.choose_model(editor.course, labelled=False)
    undo_buttons(editor)
    st.button(
        "Keep a copy",
        help="Save the KCs as they are now, under a name of their own.",
        on_click=guarded(_copy),
        args=(studio, changes()),
    )
    if (panel := st.popover("History", icon=":material/history:", key="history", on_change="rerun")).open:
        with panel:
            _history(editor)
    done = [entry.summary for entry in studio.history if not entry.undone]
    if studio.copies:
        label = f"Your edits are in “{literal(studio.copies[-1])}”"
        st.button(label, type="tertiary", on_click=guarded(shell.use_model), args=(studio.copies[-1],))
    st.caption(literal(shorten(done[-1], 90)) if done else "", width="stretch")


def undo_buttons(editor: Editor) -> None:
    studio = editor.working
    for label, step, is_possible in (
        ("Undo", studio.undo, studio.can_undo),
        ("Redo", studio.redo, studio.can_redo),
    ):
        st.button(
            label,
            icon=f":material/{label.lower()}:",
            disabled=not is_possible,
            on_click=guarded(change),
            args=(step,),
        )


def _copy(studio: Studio, drawn_at: int, name: str = "") -> None:
    if drawn_at == changes():  # not so for the second half of a double click
        copy = studio.save_version(name or studio.copy_name())
        change(lambda: studio.model)
        this_tab().tell(f"Saved a copy as “{copy.name}”. You go on working in “{studio.model.name}”.")


def _history(editor: Editor) -> None:
    studio, drawn_at = editor.working, changes()
    if studio.model.origin == "human":
        st.caption("This model came with your files. Its first edit makes a copy, so it stays as it is.")
    lines = (
        f"{entry.number}. {literal(entry.summary)} "
        f":gray[{literal(f'{entry.made_at:%d %b %H:%M}')}{', undone' if entry.undone else ''}]"
        for entry in studio.history[-HISTORY_SHOWN:]
    )
    st.markdown("\n".join(lines) or "No changes yet.")
    if editor.course.clusters.can_refine():
        _show_standing(editor.course, studio.model.name)
    with st.form("version", clear_on_submit=True, border=False):
        st.text_input("Keep a copy under this name", key="version-name")
        st.form_submit_button(
            "Save copy", on_click=guarded(lambda: _copy(studio, drawn_at, st.session_state["version-name"]))
        )
    if studio.model.origin != "human":
        with st.expander("Delete this model"):
            label, key = "Delete it and its history for good", f"delete-{studio.model.name}"
            st.button(label, key=key, on_click=guarded(change), args=(studio.delete,))


def _show_standing(course: Course, model: str) -> None:
    rival = shell.current_rival(course, model) if "rival" in this_tab().address else None
    job = background.ensure(course, "Scoring this model", _effect, model, rival)
    if job.result is not None:
        st.markdown(f":small[{standing_sentence(job.result)}]", help=STANDING_EXPLAINED)


def standing_sentence(effect: Effect) -> str:
    """In Markdown. It has no figure, which on this half of the students would differ from the verdict's."""
    if effect.standing.students < FEWEST_STUDENTS:
        return "There are too few answers to score this model while you edit it."
    rival = literal(effect.rival)
    standing = _leaning(effect.standing, f"ahead of {rival}", f"behind {rival}", f"level with {rival}")
    if effect.shaped and effect.standing.difference > 0:
        # A model that was fitted to these students leads on them whether or not it is better.
        standing = f"see Compare for a fair test against {rival}"
    parts = [f"Transfer: {standing}."]
    if effect.verdict is not None:
        parts.append(f"The last edit {_leaning(effect.verdict, 'helped', 'hurt', 'made no difference')}.")
    if covered := effect.coverage_change:
        parts.append(f"It now covers {count(abs(covered), 'answer')} {'more' if covered > 0 else 'fewer'}.")
    return " ".join(parts)


def _leaning(difference: Difference, above: str, below: str, equal: str) -> str:
    if difference.strength == "no":
        return equal
    words, color = (above, "green") if difference.difference > 0 else (below, "red")
    shown = words if difference.strength == "weak" else f":{color}[**{words}**]"
    return f"{shown} ({difference.strength} evidence)"


def _effect(course: Course, model: str, rival: str | None, progress: Progress) -> Effect | None:
    return course.studio(model).effect(progress, rival)
