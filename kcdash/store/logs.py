"""Each imported file's responses, called a log. A course keeps them all, and one is in use."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from kcdash.digest import digest
from kcdash.domain.outcome import Outcome
from kcdash.store.cache import cached
from kcdash.store.database import Store


class Agreement(NamedTuple):
    """How alike two items' responses are."""

    responses: int  # those that both have, with the same student, view, time and outcome
    share: float  # of the responses of the item that has fewer, from 0 to 1


@cached
def in_use(store: Store) -> int | None:
    return store.rows("SELECT max(id) FROM logs WHERE in_use")[0][0]


def use(store: Store, log: int | None) -> None:
    if log != in_use(store):
        with store.write() as db:
            db.execute("UPDATE logs SET in_use = id IS NOT DISTINCT FROM ?", [log])


def students(store: Store, log: int | None) -> list[str]:
    """The students' ids as the file gave them, by their number in `responses`."""
    return [name for (name,) in store.rows("SELECT name FROM students WHERE log = ? ORDER BY id", log)]


def conditions(store: Store, log: int | None) -> list[str]:
    return [name for (name,) in store.rows("SELECT name FROM conditions WHERE log = ? ORDER BY id", log)]


def sizes(store: Store) -> dict[int, tuple[int, int]]:
    """Each log's number of responses with a known outcome, and of the students who gave them."""
    rows = store.rows(
        f"""SELECT logs.id, count(student), count(DISTINCT student)
        FROM logs LEFT JOIN responses ON log = logs.id AND outcome <> {Outcome.UNKNOWN} GROUP BY ALL"""
    )
    return {log: (answers, answering) for log, answers, answering in rows}


def add(
    store: Store,
    rows: pa.Table,
    students: Sequence[str],
    conditions: Sequence[str],
    tags: object,
    *,
    from_datashop: bool,
) -> int:
    """The log's id. One that is stored already is not stored again.

    `tags` is what the numbers in the column `tags` stand for.
    """
    with store.write() as db:
        db.register("incoming", rows)
        # Each row holds its position, so the sum depends on their order too.
        [(checksum,)] = db.execute("SELECT sum(hash(*COLUMNS(*))) FROM incoming").fetchall()
        fingerprint = digest(checksum, students, conditions, tags)
        [(log,)] = store.rows("SELECT max(id) FROM logs WHERE fingerprint = ?", fingerprint)
        if log is None:
            [(log,)] = store.rows("SELECT coalesce(max(id), 0) + 1 FROM logs")
            db.execute("INSERT INTO logs VALUES (?, ?, ?, false)", [log, fingerprint, from_datashop])
            db.execute("INSERT INTO responses BY NAME SELECT *, ? AS log FROM incoming", [log])
            for table, names in (("students", students), ("conditions", conditions)):
                db.register("names", _numbered(names))
                db.execute(f"INSERT INTO {table} SELECT id, name, ? FROM names", [log])
        db.unregister("incoming")
    return log


def keep_only(store: Store, wanted: Collection[int | None]) -> None:
    with store.write() as db:
        for (log,) in store.rows("SELECT id FROM logs"):
            if log not in wanted:
                db.execute("DELETE FROM logs WHERE id = ?", [log])
                for table in ("responses", "students", "conditions"):
                    db.execute(f"DELETE FROM {table} WHERE log = ?", [log])


def agreements(
    store: Store, rows: pa.Table, students: Sequence[str], pairs: Sequence[tuple[int, int]]
) -> dict[tuple[int, int], Agreement]:
    """Compare responses that are not stored yet with the stored ones.

    Each pair is a value of `item` in `rows` and an item id. Pairs that share no response are left out.
    """
    with store.read() as db:
        db.register("incoming", rows)
        db.register("names", _numbered(students))
        db.register("pairs", pa.table(list(zip(*pairs, strict=True)), ["step", "item"]))
        found = db.execute(
            """WITH
                theirs AS (
                    SELECT DISTINCT item AS step, hash(name, view, first_time, outcome) AS response
                    FROM incoming JOIN names ON id = student WHERE item IN (SELECT step FROM pairs)),
                ours AS (
                    SELECT DISTINCT item, hash(name, view, first_time, outcome) AS response
                    FROM responses JOIN students ON id = student AND students.log = responses.log
                    WHERE item IN (SELECT item FROM pairs))
            SELECT step, item, count(*), count(*) / least(any_value(of_step), any_value(of_item))
            FROM pairs JOIN theirs USING (step) JOIN ours USING (item, response)
            JOIN (SELECT step, count(*) AS of_step FROM theirs GROUP BY step) USING (step)
            JOIN (SELECT item, count(*) AS of_item FROM ours GROUP BY item) USING (item)
            GROUP BY step, item"""
        ).fetchall()
        db.unregister("incoming")
    return {(step, item): Agreement(shared, share) for step, item, shared, share in found}


def renamed(rows: pa.Table, students: Sequence[str]) -> tuple[pa.Table, list[str]]:
    """Number and order a log's students by new ids, of which `students` has one for each present number."""
    in_order = sorted(students)
    if in_order == list(students):
        return rows, in_order
    numbers = {name: number for number, name in enumerate(in_order)}
    student = np.array([numbers[name] for name in students], np.int32)[rows["student"].to_numpy()]
    order = np.argsort(student, kind="stable")
    position = np.arange(len(rows), dtype=np.int32)
    # A student's rows move together, so both of their positions shift alike.
    shift = position - rows["position"].to_numpy()[order]
    changed = {
        "student": student[order],
        "position": position,
        "attempt_position": rows["attempt_position"].to_numpy()[order] + shift,
    }
    rows = rows.take(order)
    for name, column in changed.items():
        rows = rows.set_column(rows.column_names.index(name), name, pa.array(column))
    return rows, in_order


def _numbered(names: Sequence[str]) -> pa.Table:
    return pa.table({"id": np.arange(len(names)), "name": pa.array(names, pa.string())})
