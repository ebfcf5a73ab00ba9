"""Students' responses, and the KCs that were logged with them."""

import json
from collections.abc import Mapping, Sequence

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from kcdash.domain.kc_model import KCModel
from kcdash.domain.outcome import Outcome
from kcdash.domain.responses import Responses
from kcdash.domain.tagging import Tagging
from kcdash.store import logs
from kcdash.store.cache import cached
from kcdash.store.database import Store

_KNOWN = f"FROM responses WHERE log = ? AND outcome <> {Outcome.UNKNOWN}"


@cached
def load(store: Store) -> Responses:
    """The responses with a known outcome. Rows are stored in order, and DuckDB keeps that order."""
    with store.read() as db:
        log = logs.in_use(store)
        columns = db.execute(
            f"SELECT student, item, outcome, attempt_position, epoch(first_time) AS time {_KNOWN}",
            [log],
        ).fetchnumpy()
        # A student's half follows from their id alone, so it survives a new export.
        halves = db.execute(
            "SELECT md5(name) < '8' AS drafting FROM students WHERE log = ? ORDER BY id", [log]
        ).fetchnumpy()
    student, attempts, time = columns["student"], columns["attempt_position"], columns["time"]
    student = np.cumsum(np.diff(student, prepend=student[:1]) > 0, dtype=np.int32)
    in_order = (np.diff(attempts) > 0).all()
    return Responses(
        student=student,
        item=columns["item"],
        correct=(columns["outcome"] == Outcome.CORRECT).astype(np.int8),
        n_students=int(student.max(initial=-1)) + 1,
        n_items=n_items(store),
        attempt_order=None if in_order else np.argsort(attempts, kind="stable").astype(np.int32),
        time=np.asarray(time) if len(time) and not np.ma.is_masked(time) else None,
        drafting=halves["drafting"][np.unique(columns["student"])],
    )


def students(store: Store) -> list[str]:
    """The students' ids as their file gave them, by their number in `load`."""
    log = logs.in_use(store)
    names = logs.students(store, log)
    return [names[number] for (number,) in store.rows(f"SELECT DISTINCT student {_KNOWN} ORDER BY 1", log)]


def n_items(store: Store) -> int:
    return store.rows("SELECT count(*) FROM all_items")[0][0]


def tagging(store: Store, model: KCModel) -> Tagging:
    """The model over the responses: as logged, if students differ on an item."""
    logged = logged_tags(store, model)
    if logged is None:
        return Tagging.of(model, load(store))
    return Tagging.from_sets(_combinations(store), logged)


def logged_tags(store: Store, model: KCModel) -> list[tuple[int, ...]] | None:
    """The KC ids of each value of `responses.tags`, or None if the model's own tags hold for everyone."""
    if model.origin != "human":
        return None
    rows = store.rows("SELECT names FROM logged_tags WHERE model = ?", model.name)
    if not rows:
        return None
    ids = {kc.name: kc_id for kc_id, kc in model.kcs.items()}
    return [tuple(ids[name] for name in names if name in ids) for names in json.loads(rows[0][0])]


@cached
def _combinations(store: Store) -> NDArray[np.int32]:
    with store.read() as db:
        return db.execute(f"SELECT tags {_KNOWN}", [logs.in_use(store)]).fetchnumpy()["tags"]


def table(store: Store) -> tuple[pa.Table, list[str], list[str]]:
    """Every row of the responses in use, with the names of the students and of the conditions."""
    with store.read() as db:
        log = logs.in_use(store)
        rows = db.table("SELECT * EXCLUDE (log) FROM responses WHERE log = ?", [log])
        return rows, logs.students(store, log), logs.conditions(store, log)


def save_logged_tags(store: Store, names: Mapping[str, Sequence[Sequence[str]]]) -> None:
    """`names` is by model. The own tags of any other model hold for every student."""
    rows = sorted((model, json.dumps(kcs)) for model, kcs in names.items())
    if rows != sorted(store.rows("SELECT model, names FROM logged_tags")):
        with store.write() as db:
            db.execute("DELETE FROM logged_tags")
            for row in rows:
                db.execute("INSERT INTO logged_tags VALUES (?, ?)", row)
