"""Putting away a model's queue entries, and bringing them back."""

from collections.abc import Iterable

from kcdash.curation.queue import Concern
from kcdash.store import dismissals
from kcdash.store.database import Store
from kcdash.store.dismissals import Dismissal, Dismissals


class Dismissed:
    """What has been put away in one model. An edited copy starts with that of its original."""

    def __init__(self, store: Store, model: str) -> None:
        self.store, self.model = store, model

    def split(self, concerns: Iterable[Concern]) -> tuple[list[Concern], list[Concern]]:
        """Those that are open, and those that have been dismissed."""
        stored = self._load()
        shown: list[Concern] = []
        hidden: list[Concern] = []
        for concern in concerns:
            (hidden if _covers(stored, concern) else shown).append(concern)
        return shown, hidden

    def add(self, concern: Concern) -> None:
        entry = Dismissal(concern.kind, list(concern.about_kcs), list(concern.items))
        with self.store.write():
            stored = self._load()
            if entry not in stored.entries:
                self._save(stored._replace(entries=[*stored.entries, entry]))

    def bring_back(self, concerns: Iterable[Concern]) -> None:
        """Forget every dismissed entry. `concerns` tells format 1's entries from its suggestions."""
        keys = {concern.key for concern in concerns}
        with self.store.write():
            stored = self._load()
            remaining = [key for key in stored.format_1_keys if key not in keys]
            self._save(stored._replace(entries=[], suggestions=[], format_1_keys=remaining))

    def unwanted_keys(self) -> set[str]:
        """Those of the suggestions that were rejected in formats 1 and 2."""
        stored = self._load()
        return {*stored.suggestions, *stored.format_1_keys}

    def _load(self) -> Dismissals:
        return dismissals.load(self.store, self.model)

    def _save(self, stored: Dismissals) -> None:
        dismissals.save(self.store, self.model, stored)


def _covers(stored: Dismissals, concern: Concern) -> bool:
    if concern.key in stored.format_1_keys:
        return True
    about = concern.kind, list(concern.about_kcs)
    entries = [entry for entry in stored.entries if (entry.kind, entry.kcs) == about]
    items = {item for entry in entries for item in entry.items}
    if not concern.about_kcs:
        return items.issuperset(concern.items)
    # A deleted KC's id can pass to a new KC, which then has none of its items.
    return not items.isdisjoint(concern.items) if items else bool(entries)
