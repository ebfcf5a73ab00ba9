"""The edits made to each model, for undo and redo."""

import json
from collections.abc import Callable
from datetime import datetime
from typing import Literal, NamedTuple

from kcdash.domain.kc_model import KCModel
from kcdash.domain.patch import Patch
from kcdash.store.database import Store
from kcdash.store.kc_models import kc_from_json, kc_to_json, shared_fields_from_json, shared_fields_to_json

Direction = Literal["forward", "backward"]
DIRECTIONS: tuple[Direction, ...] = ("forward", "backward")


class HistoryEntry(NamedTuple):
    number: int
    summary: str
    made_at: datetime
    undone: bool


def entries(store: Store, model: str) -> list[HistoryEntry]:
    """Oldest first."""
    rows = store.rows(
        "SELECT number, summary, made_at, undone FROM edits WHERE model = ? ORDER BY number", model
    )
    return [HistoryEntry(*row) for row in rows]


def record(store: Store, before: KCModel, after: KCModel, summary: str) -> None:
    """Add an edit of `after.name`, in place of any that were waiting to be redone."""
    forward, backward = _to_json(Patch.between(before, after)), _to_json(Patch.between(after, before))
    with store.write() as db:
        db.execute("DELETE FROM edits WHERE model = ? AND undone", [after.name])
        db.execute(
            "INSERT INTO edits SELECT $1, count(*) + 1, $2, $3, false, $4, $5 FROM edits WHERE model = $1",
            [after.name, summary, datetime.now(), forward, backward],
        )


def patch(store: Store, model: str, number: int, direction: Direction) -> Patch:
    [(stored,)] = store.rows(f"SELECT {direction} FROM edits WHERE model = ? AND number = ?", model, number)
    fields = json.loads(stored)
    return Patch(
        kcs={int(kc_id): kc and kc_from_json(kc) for kc_id, kc in fields["kcs"].items()},
        tags={int(item): kcs and tuple(kcs) for item, kcs in fields["tags"].items()},
        **shared_fields_from_json(fields),
    )


def mark(store: Store, model: str, number: int, *, undone: bool) -> None:
    with store.write() as db:
        db.execute("UPDATE edits SET undone = ? WHERE model = ? AND number = ?", [undone, model, number])


def patches(store: Store, model: str) -> list[Patch]:
    """Each edit's forward and backward patch, oldest first."""
    return [patch(store, model, entry.number, way) for entry in entries(store, model) for way in DIRECTIONS]


def rewrite(store: Store, model: str, change: Callable[[Patch], Patch]) -> None:
    """Make the history follow items that have taken others' places."""
    with store.write() as db:
        for entry in entries(store, model):
            both = (patch(store, model, entry.number, direction) for direction in DIRECTIONS)
            db.execute(
                "UPDATE edits SET forward = ?, backward = ? WHERE model = ? AND number = ?",
                [*(_to_json(change(one)) for one in both), model, entry.number],
            )


def delete(store: Store, model: str) -> None:
    with store.write() as db:
        db.execute("DELETE FROM edits WHERE model = ?", [model])


def _to_json(change: Patch) -> str:
    kcs = {kc_id: kc and kc_to_json(kc) for kc_id, kc in change.kcs.items()}
    return json.dumps({"kcs": kcs, "tags": change.tags, **shared_fields_to_json(change)})
