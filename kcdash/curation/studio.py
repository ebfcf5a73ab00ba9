"""Editing a KC model, with a history.

A `Studio`'s first edit of a model makes a copy and changes that, so imported, generated and saved versions
stay as they are. A `WorkingStudio` edits as the app does: in place, and from several tabs at once.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from datetime import date
from typing import Literal

from kcdash.curation.apply import apply
from kcdash.curation.edits import Delete, Edit
from kcdash.curation.effects import Effect, effect_of
from kcdash.digest import digest
from kcdash.domain.kc_model import KCModel, Origin
from kcdash.domain.patch import Patch
from kcdash.errors import KcdashError
from kcdash.evaluation import shaping
from kcdash.progress import Progress, silent
from kcdash.store import dismissals, history, items, kc_models, raw_kcs, responses
from kcdash.store.cache import cached
from kcdash.store.database import Store

Part = tuple[int, str]  # a KC's id with one of its fields, or an item's id with "tags"
KC_FIELDS = ("name", "description", "topic", "approved")


class Conflict(KcdashError):
    """The model has changed since the caller looked at it. `model` names the one to look at now."""

    def __init__(self, message: str, model: str) -> None:
        super().__init__(message)
        self.model = model


class Studio:
    """`model` is the model as this studio last saw it. A change is refused if the stored one has moved on.

    `copies` names the edited copies that had been made of it by then.
    """

    def __init__(self, store: Store, name: str) -> None:
        self.store = store
        self._look(name)

    @property
    def can_undo(self) -> bool:
        return any(not entry.undone for entry in self.history)

    @property
    def can_redo(self) -> bool:
        return any(entry.undone for entry in self.history)

    def apply(self, *edits: Edit, summary: str = "") -> KCModel:
        """Store the edits as one step of the history. `summary` replaces the list of them there."""
        model, listed = with_edits(self.store, self.model, edits)
        if (model.kcs, model.tags) == (self.model.kcs, self.model.tags):
            return self.model
        return self.save_edited(model, summary or listed)

    def save_edited(self, model: KCModel, summary: str) -> KCModel:
        """`adopt` a person's changes. New tags count as shaped, since the person could see the answers."""
        watched = model.digest != self.model.digest and len(responses.load(self.store)) > 0
        return self.adopt(replace(model, shaped=model.shaped or watched), summary)

    def adopt(self, model: KCModel, summary: str) -> KCModel:
        """Take over another model's KCs, such as those of a new clustering, as one step of the history."""

        def change() -> KCModel:
            before = self.model
            if self._is_original:
                self._check_no_new_copy()
                name = kc_models.unused_name(self.store, f"{before.name} edited")
                dismissals.copy(self.store, before.name, name)
                before = replace(before, name=name, origin="edited", parent=before.name)
            after = replace(model, name=before.name, origin="edited", parent=before.parent)
            known = shaping.load(self.store, self.model.name)
            after = replace(after, tuned=after.tuned or known.tuned, shaped=after.shaped or known.shaped)
            history.record(self.store, before, after, summary)
            return after

        return self._commit(change)

    def undo(self) -> KCModel:
        if not self.can_undo:
            raise KcdashError("There is nothing to undo.")
        return self._step(max(entry.number for entry in self.history if not entry.undone), "backward")

    def redo(self) -> KCModel:
        if not self.can_redo:
            raise KcdashError("There is nothing to redo.")
        return self._step(min(entry.number for entry in self.history if entry.undone), "forward")

    def save_version(self, name: str) -> KCModel:
        """Keep the model as it stands under a name of its own. Later edits leave that version alone."""
        origin: Origin = "generated" if self.model.origin == "generated" else "edited"
        steps = [entry.summary for entry in self.history if not entry.undone]
        recipe = {**self.model.recipe, "edits": [*self.model.recipe.get("edits", ()), *steps]}
        version = replace(self.model, name=name, origin=origin, parent=self.model.name, recipe=recipe)
        with self.store.write():
            version = kc_models.add(self.store, version)
            dismissals.copy(self.store, self.model.name, version.name)
        return version

    def copy_name(self) -> str:
        """A free name for a copy that is made today."""
        today = date.today()
        return kc_models.unused_name(self.store, f"{self.model.name}, {today.day} {today:%B}")

    def delete(self) -> None:
        """Remove the model and its history from the course."""
        if self.model.origin == "human":
            raise KcdashError(f"“{self.model.name}” came with the course's files, so it cannot be deleted.")
        with self.store.write():
            self._check_unchanged()
            history.delete(self.store, self.model.name)
            dismissals.delete(self.store, self.model.name)
            kc_models.delete(self.store, self.model.name)

    def effect(self, progress: Progress = silent, rival: str | None = None) -> Effect | None:
        """Transfer against a rival, and how the last edit moved it. None without responses."""
        done = [entry.number for entry in self.history if not entry.undone]
        before = self._patch(done[-1], "backward").applied_to(self.model) if done else None
        return effect_of(self.store, before, self.model, progress, rival)

    @property
    def _is_original(self) -> bool:
        """Whether an edit must go to a copy. A generated model's only history is its naming."""
        return not self.history or self.model.origin == "generated"

    def _step(self, number: int, direction: Literal["forward", "backward"]) -> KCModel:
        def change() -> KCModel:
            history.mark(self.store, self.model.name, number, undone=direction == "backward")
            return self._patch(number, direction).applied_to(self.model)

        return self._commit(change)

    def _patch(self, number: int, direction: Literal["forward", "backward"]) -> Patch:
        return history.patch(self.store, self.model.name, number, direction)

    def _commit(self, change: Callable[[], KCModel]) -> KCModel:
        with self.store.write():
            self._check_unchanged()
            model = change()
            kc_models.save(self.store, model)
            self._look(model.name)
        return self.model

    def _check_unchanged(self) -> None:
        if self._stamp(self.model.name) != self._seen:
            raise Conflict(
                f"“{self.model.name}” was changed in another tab or program, so this change was not made. "
                "Check the model as it now stands, then try again.",
                self.model.name,
            )

    def _check_no_new_copy(self) -> None:
        if new := [name for name in _copies(self.store, self.model.name) if name not in self.copies]:
            raise Conflict(
                f"“{self.model.name}” is now being edited as “{new[-1]}” in another tab or program, so this "
                "change was not made. Check that model, then try again.",
                new[-1],
            )

    def _look(self, name: str) -> None:
        # The stamp comes first: if another writer slips in, the next change is refused, not misapplied.
        self._seen = self._stamp(name)
        self.model = kc_models.load(self.store, name)
        self.history = history.entries(self.store, name)
        self.copies = _copies(self.store, name) if self._is_original else []

    def _stamp(self, name: str) -> str:
        steps = [(str(entry.made_at), entry.undone) for entry in history.entries(self.store, name)]
        return digest(kc_models.as_stored(self.store, name), steps)


def with_edits(store: Store, model: KCModel, edits: Iterable[Edit]) -> tuple[KCModel, str]:
    """The model after the edits, and a line for the history. Nothing is stored."""
    raw_kcs_of, summaries = _raw_kcs_of_items(store), []
    for edit in edits:
        model, summary = apply(model, edit, raw_kcs_of)
        summaries.append(summary)
    return model, "; ".join(summaries)


@cached
def _copies(store: Store, name: str) -> list[str]:
    """The models that a first edit of this one made, oldest first."""
    names = (model.name for model in kc_models.summaries(store) if model.name.startswith(f"{name} edited"))
    return [
        copy for copy in names if kc_models.load(store, copy).parent == name and history.entries(store, copy)
    ]


@cached
def _raw_kcs_of_items(store: Store) -> dict[int, frozenset[int]]:
    extracted = raw_kcs.load(store)
    return {
        item: frozenset(raw.id for raw in extracted.get(question, ()))
        for item, question in items.load(store)["question"].items()
    }


class WorkingStudio(Studio):
    """Only an imported model is copied first. Edits from two tabs are both kept unless they clash."""

    def apply(self, *edits: Edit, summary: str = "") -> KCModel:
        seen = self.model
        edited, listed = with_edits(self.store, seen, edits)
        with self.store.write():
            self._catch_up()
            mine, theirs = dict(_changes(seen, edited)), dict(_changes(seen, self.model))
            if mine and mine.items() <= theirs.items():  # the second half of a double click
                return self.model
            gone = seen.kcs.keys() - self.model.kcs.keys()
            touched = {kc for kc in seen.kcs if seen.kcs[kc] != edited.kcs.get(kc)}
            if gone & touched or any(
                theirs.get(part, value) != value for part, value in mine.items() if _had(seen, part)
            ):
                raise Conflict(
                    f"Not done, because another tab changed the same thing first: {summary or listed}.",
                    self.model.name,
                )
            return super().apply(*edits, summary=summary)

    def adopt(self, model: KCModel, summary: str) -> KCModel:
        # A question whose only KC is deleted needs a new one, unlike one that was said to fit none.
        deleted = self.model.kcs.keys() - model.kcs.keys()
        orphans = {
            item for item, kcs in self.model.tags.items() if deleted.issuperset(kcs)
        } - model.tags.keys()
        return super().adopt(replace(model, seen_items=model.seen_items - orphans), summary)

    def undo(self) -> KCModel:
        return self.model if self._was_stepped(undone=True) else super().undo()

    def redo(self) -> KCModel:
        return self.model if self._was_stepped(undone=False) else super().redo()

    @property
    def _is_original(self) -> bool:
        return self.model.origin == "human"

    def _catch_up(self) -> None:
        """Go on from the model as it now stands, or from the copy that another tab has just made of it."""
        known = self.copies
        self._look(self.model.name)
        if new := [name for name in self.copies if name not in known]:
            self._look(new[-1])

    def _was_stepped(self, *, undone: bool) -> bool:
        """Whether this very undo or redo has just been made, as by the first half of a double click."""
        if not kc_models.as_stored(self.store, self.model.name):
            return False
        now = WorkingStudio(self.store, self.model.name)
        steps = sum(entry.undone for entry in now.history) - sum(entry.undone for entry in self.history)
        if was_stepped := len(now.history) == len(self.history) and steps == (1 if undone else -1):
            self._look(self.model.name)
        return was_stepped


def _changes(before: KCModel, after: KCModel) -> Iterator[tuple[Part, object]]:
    """Each part that differs, with its new value. A deleted KC's fields are all `Delete`."""
    for kc in before.kcs.keys() | after.kcs.keys():
        for field in KC_FIELDS:
            old, new = (getattr(model.kcs.get(kc), field, Delete) for model in (before, after))
            if old != new:
                yield (kc, field), new
    for item in before.tags.keys() | after.tags.keys():
        if before.tags.get(item) != after.tags.get(item):
            yield (item, "tags"), after.tags.get(item)


def _had(model: KCModel, part: Part) -> bool:
    """Two new KCs never clash, though each tab gave its own the same id."""
    return part[1] == "tags" or part[0] in model.kcs
