"""Saved KC models."""

import json
from dataclasses import replace
from typing import Any, NamedTuple

from kcdash.domain.kc_model import KC, KCModel, Origin
from kcdash.errors import KcdashError
from kcdash.store.database import Store, derived
from kcdash.words import unused


class ModelSummary(NamedTuple):
    name: str
    origin: Origin
    kcs: int


def summaries(store: Store) -> list[ModelSummary]:
    """Every model, oldest first."""
    return [
        ModelSummary(*row) for row in store.rows("SELECT name, origin, kcs FROM kc_models ORDER BY position")
    ]


@derived("models")
def load(store: Store, name: str) -> KCModel:
    rows = store.rows("SELECT origin, document FROM kc_models WHERE name = ?", name)
    if not rows:
        known = ", ".join(summary.name for summary in summaries(store)) or "none yet"
        raise KcdashError(f'This course has no KC model named "{name}". Its models: {known}.')
    origin, document = rows[0][0], json.loads(rows[0][1])
    return KCModel(
        name,
        origin,
        kcs={int(kc_id): kc_from_json(kc) for kc_id, kc in document["kcs"].items()},
        tags={int(item): tuple(kcs) for item, kcs in document["tags"].items()},
        parent=document["parent"],
        tuned=document["tuned"],
        recipe=document["recipe"],
    )


def save(store: Store, model: KCModel) -> None:
    """Store a model, replacing any of the same name."""
    document = {
        "kcs": {kc_id: kc_to_json(kc) for kc_id, kc in model.kcs.items()},
        "tags": dict(model.tags),
        "parent": model.parent,
        "tuned": model.tuned,
        "recipe": dict(model.recipe),
    }
    with store.write("models") as db:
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


def fingerprint(store: Store, name: str) -> list[tuple[str]]:
    """Changes whenever the stored model does."""
    return store.rows("SELECT md5(document) FROM kc_models WHERE name = ?", name)


def delete(store: Store, name: str) -> None:
    with store.write("models") as db:
        db.execute("DELETE FROM kc_models WHERE name = ?", [name])


def unused_name(store: Store, wanted: str) -> str:
    """`wanted`, numbered if a model already has that name."""
    return unused(wanted, {summary.name for summary in summaries(store)})


def kc_to_json(kc: KC) -> dict[str, Any]:
    return {**vars(kc), "raw_kcs": sorted(kc.raw_kcs)}


def kc_from_json(fields: dict[str, Any]) -> KC:
    return KC(**{**fields, "raw_kcs": frozenset(fields["raw_kcs"])})
