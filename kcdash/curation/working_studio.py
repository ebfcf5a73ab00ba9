"""Editing as the app does it: in place, and from several tabs at once."""

from collections.abc import Iterator
from dataclasses import replace

from kcdash.curation.edits import Delete, Edit
from kcdash.curation.studio import Conflict, Studio, with_edits
from kcdash.domain.kc_model import KCModel
from kcdash.store import kc_models

Part = tuple[int, str]  # a KC's id with one of its fields, or an item's id with "tags"
KC_FIELDS = ("name", "description", "topic", "approved")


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
