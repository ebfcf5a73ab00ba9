"""Saved KC models."""

import json
from dataclasses import replace
from typing import Any, NamedTuple

from kcdash.domain.kc_model import KC, KCModel, Origin, Topic
from kcdash.domain.patch import PLAIN_FIELDS, Patch
from kcdash.errors import KcdashError
from kcdash.store.cache import by_value, cached
from kcdash.store.database import Store
from kcdash.words import unused


class ModelSummary(NamedTuple):
    name: str
    origin: Origin
    kcs: int


@by_value
def summaries(store: Store) -> list[ModelSummary]:
    """Every model, oldest first."""
    return [ModelSummary(name, origin, kcs) for name, (origin, kcs, _) in _rows(store).items()]


@cached
def load(store: Store, name: str) -> KCModel:
    row = as_stored(store, name)
    if row is None:
        known = ", ".join(summary.name for summary in summaries(store)) or "none yet"
        raise KcdashError(f'This course has no KC model named "{name}". Its models: {known}.')
    origin, document = row[0], json.loads(row[2])
    return KCModel(
        name,
        origin,
        kcs={int(kc_id): kc_from_json(kc) for kc_id, kc in document["kcs"].items()},
        tags={int(item): tuple(kcs) for item, kcs in document["tags"].items()},
        parent=document["parent"],
        **shared_fields_from_json(document),
    )


@cached
def first_to_show(store: Store) -> str | None:
    """The user's newest model, or else the first imported one that groups items at all.

    Models of items that the course no longer has come last.
    """
    current, every = {item for (item,) in store.rows("SELECT id FROM items")}, summaries(store)
    models = [model for model in every if not current.isdisjoint(load(store, model.name).tags)] or every
    if own := [model.name for model in models if model.origin != "human"]:
        return own[-1]
    grouping = (model.name for model in models if not load(store, model.name).trivial)
    return next(grouping, models[0].name if models else None)


def save(store: Store, model: KCModel) -> None:
    """Store a model, replacing any of the same name."""
    document = {
        "kcs": {kc_id: kc_to_json(kc) for kc_id, kc in model.kcs.items()},
        "tags": dict(model.tags),
        "parent": model.parent,
        **shared_fields_to_json(model),
    }
    with store.write() as db:
        db.execute(
            """INSERT INTO kc_models (name, origin, kcs, document) VALUES (?, ?, ?, ?) ON CONFLICT (name)
            DO UPDATE SET origin = excluded.origin, kcs = excluded.kcs, document = excluded.document""",
            [model.name, model.origin, len(model.kcs), json.dumps(document)],
        )


def add(store: Store, model: KCModel) -> KCModel:
    """Store a model under a name that no other has."""
    with store.write():
        save(store, model := replace(model, name=check_free(store, model.name)))
    return model


def check_free(store: Store, wanted: str) -> str:
    """The name as it would be stored."""
    name = " ".join(wanted.split())
    if not name:
        raise KcdashError("Give the model a name.")
    if unused_name(store, name) != name:
        raise KcdashError(f"This course already has a model named “{name}”. Choose another name.")
    return name


@by_value
def as_stored(store: Store, name: str) -> tuple[Origin, int, str] | None:
    """The model's origin, size and JSON document. What reads one model outlives the edits of others."""
    return _rows(store).get(name)


@cached
def _rows(store: Store) -> dict[str, tuple[Origin, int, str]]:
    rows = store.rows("SELECT name, origin, kcs, document FROM kc_models ORDER BY position")
    return {name: (origin, kcs, document) for name, origin, kcs, document in rows}


def delete(store: Store, name: str) -> None:
    with store.write() as db:
        db.execute("DELETE FROM kc_models WHERE name = ?", [name])


def unused_name(store: Store, wanted: str) -> str:
    """`wanted`, numbered if a model already has that name."""
    return unused(wanted, {summary.name for summary in summaries(store)})


def kc_to_json(kc: KC) -> dict[str, Any]:
    return {**vars(kc), "raw_kcs": sorted(kc.raw_kcs)}


def kc_from_json(fields: dict[str, Any]) -> KC:
    return KC(**{**fields, "raw_kcs": frozenset(fields["raw_kcs"])})


def shared_fields_to_json(made: KCModel | Patch) -> dict[str, Any]:
    """The fields that a model and a patch both hold whole."""
    return {
        **{name: getattr(made, name) for name in PLAIN_FIELDS},
        "topics": {topic_id: vars(topic) for topic_id, topic in made.topics.items()},
        "seen_items": _pack(made.seen_items),
        "unchecked_items": _pack(made.unchecked_items),
    }


def shared_fields_from_json(document: dict[str, Any]) -> dict[str, Any]:
    return {
        **{name: document[name] for name in PLAIN_FIELDS},
        "topics": {int(topic_id): Topic(**topic) for topic_id, topic in document["topics"].items()},
        "seen_items": _unpack(document["seen_items"]),
        "unchecked_items": _unpack(document["unchecked_items"]),
    }


def _unpack(runs: list[list[int]]) -> frozenset[int]:
    return frozenset(item for first, last in runs for item in range(first, last + 1))


def _pack(items: frozenset[int]) -> list[list[int]]:
    """Runs of ids, each as its first and last."""
    runs: list[list[int]] = []
    for item in sorted(items):
        if runs and runs[-1][1] == item - 1:
            runs[-1][1] = item
        else:
            runs.append([item, item])
    return runs
