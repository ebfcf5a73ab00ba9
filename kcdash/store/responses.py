"""Students' responses, and the KCs that were logged with them."""

import json
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from kcdash.digest import digest
from kcdash.domain.kc_model import KCModel
from kcdash.domain.outcome import Outcome
from kcdash.domain.responses import Responses
from kcdash.domain.tagging import Tagging
from kcdash.store import settings
from kcdash.store.cache import cached
from kcdash.store.database import Store

_KNOWN = f"FROM responses WHERE outcome <> {Outcome.UNKNOWN}"


@cached
def load(store: Store) -> Responses:
    """The responses with a known outcome. Rows are stored in order, and DuckDB keeps that order."""
    with store.read() as db:
        columns = db.execute(
            f"SELECT student, item, outcome, attempt_position, epoch(first_time) AS time {_KNOWN}"
        ).fetchnumpy()
        # A student's half follows from their id alone, so it survives a new export.
        halves = db.execute("SELECT md5(name) < '8' AS drafting FROM students ORDER BY id").fetchnumpy()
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
        return db.execute(f"SELECT tags {_KNOWN}").fetchnumpy()["tags"]


def table(store: Store) -> tuple[pa.Table, list[str], list[str]]:
    """Every stored row, with the names of the students and of the conditions."""
    with store.read() as db:
        students, conditions = (
            [name for (name,) in store.rows(f"SELECT name FROM {names} ORDER BY id")]
            for names in ("students", "conditions")
        )
        return db.execute("FROM responses").to_arrow_table(), students, conditions


def replace(
    store: Store, rows: pa.Table, students: Sequence[str], conditions: Sequence[str], tags: object
) -> bool:
    """Whether they differ from the stored ones. `tags` is what the numbers in the column `tags` stand for."""
    with store.write() as db:
        db.register("incoming", rows)
        # Each row holds its position, so the sum depends on their order too.
        [(checksum,)] = db.execute("SELECT sum(hash(*COLUMNS(*))) FROM incoming").fetchall()
        fingerprint = digest(checksum, students, conditions, tags)
        changed = fingerprint != settings.load(store, "responses")
        if changed:
            _replace(store, students, conditions)
            settings.save(store, "responses", fingerprint)
        db.unregister("incoming")
    return changed


def _replace(store: Store, students: Sequence[str], conditions: Sequence[str]) -> None:
    with store.write() as db:
        db.execute(
            "DELETE FROM responses; DELETE FROM logged_tags; INSERT INTO responses BY NAME FROM incoming"
        )
        for table, names in (("students", students), ("conditions", conditions)):
            db.register(
                "names", pa.table({"id": np.arange(len(names)), "name": pa.array(names, pa.string())})
            )
            db.execute(f"DELETE FROM {table}; INSERT INTO {table} FROM names")


def save_logged_tags(store: Store, model: str, names: Sequence[Sequence[str]] | None) -> None:
    """None forgets them, so that the model's own tags hold for everyone."""
    stored = [] if names is None else [(json.dumps(names),)]
    if stored != store.rows("SELECT names FROM logged_tags WHERE model = ?", model):
        with store.write() as db:
            db.execute("DELETE FROM logged_tags WHERE model = ?", [model])
            if stored:
                db.execute("INSERT INTO logged_tags VALUES (?, ?)", [model, *stored[0]])
