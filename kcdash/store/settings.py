"""Small choices that belong to a course. Never an API key."""

import json
from typing import Any

from kcdash.store.database import Store, derived


@derived("settings")
def _load_all(store: Store) -> dict[str, str]:
    return dict(store.rows("SELECT name, value FROM settings"))


def load(store: Store, name: str, default: Any = None) -> Any:
    stored = _load_all(store).get(name)
    return default if stored is None else json.loads(stored)


def save(store: Store, name: str, value: Any) -> None:
    with store.write("settings") as db:
        db.execute("INSERT OR REPLACE INTO settings VALUES (?, ?)", [name, json.dumps(value)])
