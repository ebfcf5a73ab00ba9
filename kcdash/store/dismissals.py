"""The queue entries and suggestions that the instructor has put away, for each model."""

from typing import NamedTuple

from kcdash.store import settings
from kcdash.store.database import Store

_FORMAT_1 = "dismissed"  # one list of keys for all models, of entries and suggestions alike


class Dismissal(NamedTuple):
    kind: str
    kcs: list[int]  # empty for an entry about items
    items: list[int]


class Dismissals(NamedTuple):
    entries: list[Dismissal]
    suggestions: list[str]
    format_1_keys: list[str]


def load(store: Store, model: str) -> Dismissals:
    stored = settings.load(store, _setting(model))
    entries, suggestions, keys = stored or ([], [], settings.load(store, _FORMAT_1, []))
    return Dismissals([Dismissal(*entry) for entry in entries], suggestions, keys)


def save(store: Store, model: str, dismissals: Dismissals) -> None:
    settings.save(store, _setting(model), dismissals)


def copy(store: Store, source: str, target: str) -> None:
    if (stored := settings.load(store, _setting(source))) != settings.load(store, _setting(target)):
        settings.save(store, _setting(target), stored)


def delete(store: Store, model: str) -> None:
    settings.save(store, _setting(model), None)


def _setting(model: str) -> str:
    return f"dismissed in {model}"
