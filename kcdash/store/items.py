"""The course's items. An id is never reused, and an item that leaves and returns gets its own back."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from itertools import count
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
    """The current items, indexed by id. One that is left out of scores keeps its own figures."""
    current, log = steps(store), responses.load(store, whole=True)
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
    """By id, but with the quizzes after all other units, in order of time."""
    rows = store.rows(
        """SELECT id, hierarchy, problem, step, levels FROM items
        LEFT JOIN (SELECT item AS id, min(place) AS place FROM marks JOIN term_logs USING (log) GROUP BY item)
            USING (id)
        ORDER BY min(place) OVER (PARTITION BY hierarchy) NULLS FIRST, id"""
    )
    return {item: Step(*names) for item, *names in rows}


def every_step(store: Store) -> list[Step]:
    """By id, with those that the course no longer has."""
    return [
        Step(*row) for row in store.rows("SELECT hierarchy, problem, step, levels FROM all_items ORDER BY id")
    ]


def former_names(store: Store) -> dict[int, list[Step]]:
    """What each item was called before its unit was renamed."""
    found = defaultdict(list)
    for item, *names in store.rows(
        "SELECT id, former_units.hierarchy, problem, step FROM former_units JOIN all_items ON id = item"
    ):
        found[item].append(Step(*names))
    return dict(found)


def step_ids(store: Store) -> dict[int, list[str]]:
    """The Step IDs that a KC export gave."""
    rows = store.rows("SELECT id, step_id FROM items WHERE step_id IS NOT NULL")
    return {item: joined.split() for item, joined in rows}


def having(store: Store, role: Role) -> set[int]:
    return {item for (item,) in store.rows(f"SELECT id FROM all_items WHERE {role}")}


def from_export(store: Store) -> bool:
    return store.rows("SELECT count(*) FROM all_items WHERE logged OR listed")[0][0] > 0


def add_missing(store: Store, found: Sequence[int | None], new: Sequence[Step]) -> list[int]:
    """The id of each step: the one in `found`, or else that of a new item without a role."""
    numbers = count(responses.n_items(store))
    ids = [next(numbers) if item is None else item for item in found]
    _save_names(store, {item: step for item, step, old in zip(ids, new, found, strict=True) if old is None})
    return ids


def set_from_exports(
    store: Store,
    named: Mapping[int, Step],
    logged: Collection[int],
    listed: Collection[int],
    ids: Mapping[int, Sequence[str]],
) -> None:
    """Give the course exactly these items, with these names and Step IDs."""
    with store.write() as db:
        _rename(store, named)
        _assign(store, "logged", logged)
        _assign(store, "listed", listed)
        if named:
            _assign(store, "provisional", ())
        joined = {item: " ".join(found) for item, found in ids.items()}
        if joined != dict(store.rows("SELECT id, step_id FROM all_items WHERE step_id IS NOT NULL")):
            db.execute("UPDATE all_items SET step_id = NULL")
            columns = {"id": pa.array(joined, pa.int32()), "step_id": pa.array(joined.values(), pa.string())}
            db.register("found", pa.table(columns))
            db.execute(
                "UPDATE all_items SET step_id = found.step_id FROM found WHERE all_items.id = found.id"
            )


def set_provisional(store: Store, names: Sequence[tuple[str, str]]) -> None:
    """Give a course without an export one item for each (problem, step)."""
    if from_export(store):
        return
    with store.write():
        oldest = {step.key[1:]: item for item, step in reversed(list(enumerate(every_step(store))))}
        new = [Step("", *name) for name in names]
        ids = add_missing(store, [oldest.pop(step.key[1:], None) for step in new], new)
        _rename(store, dict(zip(ids, new, strict=True)))
        _assign(store, "provisional", ids)


def _assign(store: Store, role: Role, ids: Collection[int]) -> None:
    """Give exactly these items the role."""
    if set(ids) != having(store, role):
        with store.write() as db:
            db.register("chosen", pa.table({"id": pa.array(list(ids), pa.int32())}))
            db.execute(f"UPDATE all_items SET {role} = id IN (FROM chosen)")


def _rename(store: Store, named: Mapping[int, Step]) -> None:
    known = every_step(store)
    _save_names(store, {item: step for item, step in named.items() if step != known[item]})


def _save_names(store: Store, named: Mapping[int, Step]) -> None:
    if not named:
        return
    columns = [pa.array(column, pa.string()) for column in zip(*named.values(), strict=True)]
    with store.write() as db:
        db.register("named", pa.table([pa.array(list(named)), *columns], ["id", *Step._fields]))
        db.execute(
            """INSERT INTO former_units SELECT id, all_items.hierarchy FROM all_items JOIN named USING (id)
            WHERE all_items.hierarchy NOT IN ('', named.hierarchy) EXCEPT FROM former_units"""
        )
        db.execute(
            """INSERT INTO all_items (id, hierarchy, problem, step, levels) FROM named ON CONFLICT (id)
            DO UPDATE SET hierarchy = excluded.hierarchy, problem = excluded.problem, step = excluded.step,
                levels = excluded.levels"""
        )
