"""Small choices that belong to a course. Never an API key."""

import json
from typing import Any

from kcdash.store.cache import by_value, cached
from kcdash.store.database import Store


@cached
def _load_all(store: Store) -> dict[str, str]:
    return dict(store.rows("SELECT name, value FROM settings"))


@by_value
def _as_json(store: Store, name: str) -> str | None:
    return _load_all(store).get(name)


def load(store: Store, name: str, default: Any = None) -> Any:
    stored = _as_json(store, name)
    return default if stored is None else json.loads(stored)


def save(store: Store, name: str, value: Any) -> None:
    with store.write() as db:
        db.execute("INSERT OR REPLACE INTO settings VALUES (?, ?)", [name, json.dumps(value)])
