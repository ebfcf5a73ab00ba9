"""The logs of quizzes: every attempt's marks, and who the students are."""

import json
from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from kcdash.domain.quiz import Person, Quiz
from kcdash.store import logs
from kcdash.store.database import Store


def as_rows(quiz: Quiz, students: Sequence[str], items: Sequence[int]) -> pa.Table:
    """The quiz's rows of `marks`. `students` and `items` are the ids of its students and questions."""
    student = np.argsort(np.argsort(students)).astype(np.int32)[quiz.marks["student"].to_numpy()]
    attempt = quiz.marks["attempt"].to_numpy()
    earliest = np.full(len(students), attempt.max(), np.int32)
    np.minimum.at(earliest, student, attempt)
    rows = pa.table(
        {
            "student": student,
            "item": np.array(items, np.int32)[quiz.marks["question"].to_numpy()],
            "attempt": attempt - earliest[student] + 1,
            **{name: quiz.marks[name] for name in ("share", "blank", "option", "time")},
            "stated_attempt": pa.array(attempt, mask=np.full(len(attempt), not quiz.numbers_attempts)),
        }
    ).take(np.argsort(student, kind="stable"))
    return rows.append_column("position", pa.array(np.arange(len(rows), dtype=np.int32)))


def add(store: Store, quiz: Quiz, students: Sequence[str], items: Sequence[int]) -> int:
    """The log's id, as for `logs.add`."""
    names, persons = zip(*sorted(zip(students, map(json.dumps, quiz.students), strict=True)), strict=True)
    options = [question.chosen for question in quiz.questions]
    return logs.add(store, as_rows(quiz, students, items), names, [""], options, persons=persons)


def persons(store: Store) -> list[tuple[int, str, Person]]:
    """What quiz files say about their students: the first log that said it, the student's id, and what."""
    rows = store.rows(
        "SELECT min(log), name, person FROM students WHERE person IS NOT NULL GROUP BY ALL ORDER BY ALL"
    )
    return [(log, name, Person(*json.loads(person))) for log, name, person in rows]


def sittings(store: Store, log: int) -> set[tuple[str, int]]:
    """Each timed attempt's student id and time, in minutes since 1970."""
    return set(
        store.rows(
            """SELECT name, minute FROM students JOIN (
                SELECT DISTINCT student AS id, epoch_ms(time) // 60000 AS minute FROM marks WHERE log = $1
            ) USING (id) WHERE log = $1 AND minute IS NOT NULL""",
            log,
        )
    )


def equal_by_item(store: Store, log: int, rows: pa.Table, students: Sequence[str]) -> list[float]:
    """For each item that a stored log and `rows` both have, the share of its answers with the same mark."""
    with store.read() as db:
        db.register("incoming", rows)
        shares = db.execute(
            """SELECT avg((marks.share = theirs.share)::INTEGER)
            FROM marks JOIN students ON students.log = marks.log AND id = marks.student
            JOIN (SELECT *, ?[student + 1] AS name FROM incoming) theirs USING (name, item, attempt)
            WHERE marks.log = ? GROUP BY item""",
            [sorted(students), log],
        ).fetchall()
        db.unregister("incoming")
    return [share for (share,) in shares]
