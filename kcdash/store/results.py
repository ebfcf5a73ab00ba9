"""Slow results, kept under a hash of their inputs. Nothing is pickled, so a shared course runs no code."""

import io
import json
from collections.abc import Mapping
from typing import Any

import numpy as np

from kcdash.store.database import Store


def has(store: Store, key: str) -> bool:
    return bool(store.rows("SELECT 1 FROM results WHERE key = ?", key))


def load_json(store: Store, key: str) -> Any:
    """The stored value, or None."""
    stored = _load(store, key)
    return None if stored is None else json.loads(stored)


def save_json(store: Store, key: str, value: Any) -> None:
    _save(store, key, json.dumps(value).encode())


def load_arrays(store: Store, key: str) -> dict[str, np.ndarray] | None:
    stored = _load(store, key)
    return None if stored is None else dict(np.load(io.BytesIO(stored)))


def save_arrays(store: Store, key: str, arrays: Mapping[str, np.ndarray]) -> None:
    buffer = io.BytesIO()
    np.savez(buffer, allow_pickle=False, **arrays)
    _save(store, key, buffer.getvalue())


def _load(store: Store, key: str) -> bytes | None:
    rows = store.rows("SELECT value FROM results WHERE key = ?", key)
    return rows[0][0] if rows else None


def _save(store: Store, key: str, value: bytes) -> None:
    with store.write() as db:
        db.execute("INSERT OR REPLACE INTO results VALUES (?, ?)", [key, value])
