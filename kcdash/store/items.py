"""The course's items. An id is never reused, and an item that leaves and returns gets its own back."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Literal

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from kcdash.domain.step import Step, unit_names
from kcdash.store import responses
from kcdash.store.cache import cached
from kcdash.store.database import Store

Role = Literal["logged", "listed", "provisional"]


@cached
def load(store: Store) -> pd.DataFrame:
    """The current items, indexed by id."""
    current, log = steps(store), responses.load(store)
    ids = np.fromiter(current, np.int64)
    frame = pd.DataFrame(
        [step[:3] for step in current.values()],
        index=pd.Index(ids, name="id"),
        columns=["hierarchy", "problem", "step"],
        dtype=str,
    )
    questions = dict(store.rows("SELECT item, question FROM links"))
    frame["unit"] = pd.Series(unit_names(current.values()), frame.index, dtype=str)
    frame["question"] = pd.Series([questions.get(item) for item in current], frame.index, dtype=object)
    frame["group"] = groups(store)[ids]
    counts = np.bincount(log.item, minlength=log.n_items)[ids]
    frame["responses"] = counts
    lengths = np.bincount(log.student)
    rank = np.arange(len(log)) - (np.cumsum(lengths) - lengths)[log.student]
    place = rank / np.maximum(lengths - 1, 1)[log.student]
    divisor = np.where(counts, counts, np.nan)
    frame["error_rate"] = np.bincount(log.item, 1 - log.correct, log.n_items)[ids] / divisor
    frame["position"] = np.bincount(log.item, place, log.n_items)[ids] / divisor
    return frame


@cached
def groups(store: Store) -> NDArray[np.int32]:
    """A number for each item id, shared by items that must stay in one fold."""
    prompts = dict(store.rows("SELECT item, coalesce(prompt, question) FROM links"))
    numbers: dict[object, int] = {}
    keys = (prompts.get(item) or item for item in range(responses.n_items(store)))
    return np.fromiter((numbers.setdefault(key, len(numbers)) for key in keys), np.int32)


@cached
def steps(store: Store) -> dict[int, Step]:
    rows = store.rows("SELECT id, hierarchy, problem, step, levels FROM items ORDER BY id")
    return {item: Step(*names) for item, *names in rows}


def every_step(store: Store) -> list[Step]:
    """By id, with those that the course no longer has."""
    return [
        Step(*row) for row in store.rows("SELECT hierarchy, problem, step, levels FROM all_items ORDER BY id")
    ]


def step_ids(store: Store) -> dict[int, list[str]]:
    """The Step IDs that a KC export gave."""
    rows = store.rows("SELECT id, step_id FROM items WHERE step_id IS NOT NULL")
    return {item: joined.split() for item, joined in rows}


def having(store: Store, role: Role) -> set[int]:
    return {item for (item,) in store.rows(f"SELECT id FROM all_items WHERE {role}")}


def from_export(store: Store) -> bool:
    return store.rows("SELECT count(*) FROM all_items WHERE logged OR listed")[0][0] > 0


def set_provisional(store: Store, names: Sequence[tuple[str, str]]) -> None:
    """Give a course without an export one item for each (problem, step)."""
    if not from_export(store):
        with store.write():
            assign(store, "provisional", register(store, [Step("", *name) for name in names]))


def register(store: Store, new: Sequence[Step]) -> list[int]:
    """The id of each step. Steps that the course has never had are added, without a role."""
    known = dict(enumerate(every_step(store)))
    ids = {step[:3]: item for item, step in known.items()}
    claimed = {ids[step[:3]] for step in new if step[:3] in ids}
    # Exports differ in the case of level titles, but two steps of one file are never the same step.
    respelled = defaultdict(list)
    for item, step in known.items():
        if item not in claimed:
            respelled[step.key].append(item)
    changed: dict[int, Step] = {}
    for step in new:
        if step[:3] not in ids:
            alike = respelled.get(step.key)
            ids[step[:3]] = alike.pop(0) if alike else len(known)
        item = ids[step[:3]]
        if item not in known:
            known[item] = changed[item] = step
        elif step.levels and known[item].levels is None:
            known[item] = changed[item] = known[item]._replace(levels=step.levels)
    if changed:
        _upsert(store, changed)
    return [ids[step[:3]] for step in new]


def assign(store: Store, role: Role, ids: Sequence[int] | set[int]) -> None:
    """Give exactly these items the role."""
    if set(ids) != having(store, role):
        with store.write() as db:
            db.register("chosen", pa.table({"id": pa.array(list(ids), pa.int32())}))
            db.execute(f"UPDATE all_items SET {role} = id IN (FROM chosen)")


def save_step_ids(store: Store, ids: Mapping[int, Sequence[str]]) -> None:
    known = step_ids(store)
    changed = {item: " ".join(found) for item, found in ids.items() if known.get(item) != list(found)}
    if changed:
        with store.write() as db:
            db.register("found", pa.table({"id": list(changed), "step_id": list(changed.values())}))
            db.execute(
                "UPDATE all_items SET step_id = found.step_id FROM found WHERE all_items.id = found.id"
            )


def _upsert(store: Store, changed: Mapping[int, Step]) -> None:
    columns = [pa.array(column, pa.string()) for column in zip(*changed.values(), strict=True)]
    with store.write() as db:
        db.register("changed", pa.table([pa.array(list(changed)), *columns], ["id", *Step._fields]))
        db.execute(
            """INSERT INTO all_items (id, hierarchy, problem, step, levels) FROM changed
            ON CONFLICT (id) DO UPDATE SET levels = excluded.levels"""
        )
