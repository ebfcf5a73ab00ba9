"""Each imported file's responses, called a log. A course keeps them all, and `terms` says which count."""

import sys
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from kcdash.digest import digest
from kcdash.domain.outcome import Outcome
from kcdash.domain.source import SourceLog, Times
from kcdash.store import terms
from kcdash.store.database import Store


class Agreement(NamedTuple):
    """How alike two items' responses are."""

    responses: int  # those that both have, with the same student and view
    equal: int  # those of them with the same time and outcome


def students(store: Store, logs: Collection[int]) -> list[str]:
    """The ids of these logs' students, sorted. Within one log, that is by their number."""
    rows = store.rows(f"SELECT DISTINCT name FROM students WHERE {terms.among(logs)} ORDER BY name")
    return [name for (name,) in rows]


def times(store: Store, log: int) -> Times:
    return Times(*store.rows("SELECT earliest, mean_time, latest FROM logs WHERE id = ?", log)[0])


def describe(store: Store, described: Collection[SourceLog]) -> None:
    """Give each log what the tables `logs` and `students` hold about it."""
    rosters = dict(store.rows("SELECT log, list(name) FROM students GROUP BY log"))
    rows = store.rows("SELECT id, set_aside_by, pinned_term, earliest, mean_time, latest FROM logs")
    fields = {log: rest for log, *rest in rows}
    for log in described:
        log.set_aside_by, log.pinned_term, *span = fields[log.id]
        log.students, log.times = frozenset(map(sys.intern, rosters[log.id])), Times(*span)


def aside(store: Store) -> set[int]:
    """The logs that are set aside."""
    return {log for (log,) in store.rows("SELECT id FROM logs WHERE set_aside_by IS NOT NULL")}


def set_aside(store: Store, logs: Collection[int], by: int | None) -> None:
    """`by` is as the column `set_aside_by`, so None brings the logs back."""
    if logs:
        with store.write() as db:
            db.execute("UPDATE logs SET set_aside_by = ? WHERE id IN (SELECT unnest(?))", [by, list(logs)])


def pin(store: Store, terms_by_log: Mapping[int, int]) -> None:
    """Fix the terms of exactly these logs."""
    with store.write() as db:
        db.execute(
            "UPDATE logs SET pinned_term = map(?::INTEGER[], ?::INTEGER[])[id]",
            [list(terms_by_log), list(terms_by_log.values())],
        )


def sizes(store: Store) -> dict[int, tuple[int, int]]:
    """Each log's number of responses with a known outcome, and of the students who gave them."""
    rows = store.rows(
        f"""SELECT logs.id, count(student), count(DISTINCT student) FROM logs LEFT JOIN (
            SELECT log, student FROM responses WHERE outcome <> {Outcome.UNKNOWN}
            UNION ALL SELECT log, student FROM marks) ON log = logs.id
        GROUP BY ALL"""
    )
    return {log: (answers, answering) for log, answers, answering in rows}


def add(
    store: Store,
    rows: pa.Table,
    students: Sequence[str],
    conditions: Sequence[str],
    meanings: object,
    *,
    from_datashop: bool = False,
    persons: Sequence[str] | None = None,
) -> int:
    """The log's id. One that is stored already is not stored again.

    `rows` are for `responses`, or with `persons` for `marks`. `meanings` is what the numbers in their column
    `tags` or `option` stand for.
    """
    table, time = ("marks", "time") if persons else ("responses", "first_time")
    with store.write() as db:
        db.register("incoming", rows)
        # Each row holds its position, so the sum depends on their order too.
        [(checksum, *span)] = db.execute(
            f"SELECT sum(hash(*COLUMNS(*))), min({time}), avg({time}), max({time}) FROM incoming"
        ).fetchall()
        fingerprint = digest(checksum, students, conditions, meanings, persons)
        [(log, last)] = store.rows("SELECT max(id) FILTER (fingerprint = ?), max(id) FROM logs", fingerprint)
        if log is None:
            log = (last or 0) + 1
            db.execute(
                "INSERT INTO logs VALUES (?, ?, ?, ?, ?, ?, ?, NULL, NULL)",
                [log, fingerprint, from_datashop, bool(persons), *span],
            )
            db.execute(f"INSERT INTO {table} BY NAME SELECT *, ? AS log FROM incoming", [log])
            roster = _numbered(students)
            if persons:
                roster = roster.append_column("person", pa.array(persons))
            for names_table, names in (("students", roster), ("conditions", _numbered(conditions))):
                db.register("names", names)
                db.execute(f"INSERT INTO {names_table} BY NAME SELECT *, ? AS log FROM names", [log])
        db.unregister("incoming")
    return log


def keep_only(store: Store, wanted: Collection[int]) -> None:
    with store.write() as db:
        for (log,) in store.rows("SELECT id FROM logs"):
            if log not in wanted:
                db.execute("DELETE FROM logs WHERE id = ?", [log])
                for table in ("responses", "marks", "students", "conditions"):
                    db.execute(f"DELETE FROM {table} WHERE log = ?", [log])


def repeats(store: Store, log: int, earlier: int, *, at_least: int) -> bool:
    """Whether a log has all of another's responses, whatever it calls their items. Neither is a quiz's."""
    answers = """SELECT name, outcome, first_time,
            if(first_time IS NULL, row_number() OVER (PARTITION BY student ORDER BY position), 0) AS turn
        FROM responses JOIN students ON id = student AND students.log = responses.log
        WHERE responses.log = """
    [(found,)] = store.rows(
        f"""SELECT (SELECT count(*) FROM ({answers} $2)) >= $3
            AND NOT EXISTS ({answers} $2 EXCEPT ALL {answers} $1)""",
        *(log, earlier, at_least),
    )
    return found


def agreements(
    store: Store, rows: pa.Table, students: Sequence[str], pairs: Sequence[tuple[int, int]]
) -> dict[tuple[int, int], Agreement]:
    """Compare responses that are not stored yet with the stored ones.

    Each pair is a value of `item` in `rows` and an item id. Pairs that share no student are left out.
    """
    with store.read() as db:
        db.register("incoming", rows)
        db.register("names", _numbered(students))
        db.register("pairs", pa.table(list(zip(*pairs, strict=True)), ["step", "item"]))
        found = db.execute(
            """SELECT step, item, count(*), count_if(equal) FROM (
                SELECT step, pairs.item, bool_or(theirs.outcome = ours.outcome AND coalesce(
                    date_trunc('minute', theirs.first_time) = date_trunc('minute', ours.first_time), true)
                ) AS equal
                FROM pairs JOIN incoming theirs ON theirs.item = step JOIN names ON names.id = theirs.student
                JOIN students ON students.name = names.name
                JOIN responses ours ON ours.log = students.log AND ours.student = students.id
                    AND ours.item = pairs.item AND ours.view = theirs.view
                GROUP BY step, pairs.item, theirs.student, theirs.view)
            GROUP BY step, item"""
        ).fetchall()
        db.unregister("incoming")
    return {(step, item): Agreement(shared, equal) for step, item, shared, equal in found}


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
