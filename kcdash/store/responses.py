"""Students' responses, and the KCs that were logged with them."""

import json
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from kcdash.domain.kc_model import KCModel
from kcdash.domain.outcome import Outcome
from kcdash.domain.responses import Responses
from kcdash.domain.tagging import Tagging
from kcdash.store import left_out, logs, sources, terms
from kcdash.store.cache import cached
from kcdash.store.database import Store

_KNOWN = f"outcome <> {Outcome.UNKNOWN}"
TermNumbers = tuple[int, ...] | None  # None for those in use


class ChosenOptions(NamedTuple):
    """For the rows of `load` with `whole`."""

    option: NDArray[np.int32]  # an index into `texts`, or -1
    texts: list[str]  # one for each item and option, whichever files have it
    share: NDArray[np.float32]  # of the question's points


def load(store: Store, of_terms: TermNumbers = None, *, whole: bool = False) -> Responses:
    """The responses with a known outcome. Those to items that are left out come only with `whole`."""
    return _whole(store, of_terms) if whole else _counted(store, of_terms)


@cached
def _counted(store: Store, of_terms: TermNumbers) -> Responses:
    every = _whole(store, of_terms)
    return every.only_rows(_counts(store, every.item))


def _counts(store: Store, item: NDArray[np.int32]) -> NDArray[np.bool_]:
    return ~np.isin(item, left_out.load(store))


def _whole(store: Store, of_terms: TermNumbers) -> Responses:
    return _read(store, of_terms)[0]


@cached
def _read(store: Store, of_terms: TermNumbers) -> tuple[Responses, pd.DataFrame | None]:
    """All responses and, with quizzes, their `log`, `item`, `option` and `share`. One sort serves both."""
    with store.read() as db:
        chosen = terms.logs_of(store, of_terms)
        wanted = "student, item, outcome, attempt_position, epoch(first_time) AS time"
        if has_quiz := not terms.quiz_logs(store).isdisjoint(chosen):
            wanted += ", log, coalesce(option, -1) AS option, coalesce(share, 0) AS share"
        columns = db.execute(_in_order(store, chosen, wanted, _KNOWN)).fetchnumpy()
        # A student's half follows from their id alone, so it survives a new export.
        halves = db.execute(
            f"SELECT md5(name) < '8' AS drafting FROM students WHERE {terms.among(chosen)} "
            "GROUP BY name ORDER BY name"
        ).fetchnumpy()
    student, attempts, time = columns["student"], columns["attempt_position"], columns["time"]
    student = np.cumsum(np.diff(student, prepend=student[:1]) > 0, dtype=np.int32)
    in_order = (np.diff(attempts) >= 0).all()
    every = Responses(
        student=student,
        item=columns["item"],
        correct=(columns["outcome"] == Outcome.CORRECT).astype(np.int8),
        n_students=int(student.max(initial=-1)) + 1,
        n_items=n_items(store),
        attempt_order=None if in_order else np.argsort(attempts, kind="stable").astype(np.int32),
        time=np.asarray(time) if len(time) and not np.ma.is_masked(time) else None,
        drafting=halves["drafting"][np.unique(columns["student"])],
    )
    if not has_quiz:
        return every, None
    return every, pd.DataFrame(
        {name: columns[name] for name in ("log", "item", "option", "share")}, copy=False
    )


def _in_order(store: Store, chosen: Sequence[int], columns: str, condition: str = "true") -> str:
    """A query for these logs as if they were one: students, conditions and attempts are numbered over all."""
    among, has_quiz = terms.among(chosen), not terms.quiz_logs(store).isdisjoint(chosen)
    if len(chosen) <= 1 and not has_quiz:
        # Rows are stored in order, and DuckDB keeps that order.
        rows = "SELECT *, NULL::FLOAT AS share, NULL::INTEGER AS option FROM responses"
        return f"SELECT {columns} FROM ({rows}) WHERE {among} AND {condition}"

    def renumbered(table: str, column: str) -> str:
        return f"""(SELECT log, id AS {column}, dense_rank() OVER (ORDER BY name)::INTEGER - 1 AS new_{column}
            FROM {table} WHERE {among}) USING (log, {column})"""

    # A term's files are merged by time. One that has a term to itself keeps the order that it has.
    attempts = "new_student, term, if(merged, first_time, NULL), place, attempt_position"
    only_quizzes = terms.quiz_logs(store).issuperset(chosen)  # their two orders are the same
    attempt = "0" if only_quizzes else f"row_number() OVER (ORDER BY {attempts})::INTEGER - 1"
    return f"""SELECT {columns} FROM (
            SELECT * REPLACE (
                new_student AS student, new_condition AS condition, {attempt} AS attempt_position)
            FROM ({terms.counted(store, chosen)})
            JOIN {renumbered("students", "student")} JOIN {renumbered("conditions", "condition")}
            JOIN (SELECT log, place, term, count(*) OVER (PARTITION BY term) > 1 AS merged FROM term_logs)
                USING (log))
        WHERE {condition}
        ORDER BY new_student, term, if(merged, coalesce(correct_time, end_time, first_time), NULL),
            place, position"""


def students(store: Store, of_terms: TermNumbers = None, *, whole: bool = False) -> list[str]:
    """The students' ids as their file gave them, by their number in `load`."""
    names, every = _students(store, of_terms), _whole(store, of_terms)
    if whole or load(store, of_terms).n_students == every.n_students:
        return list(names)
    return [names[student] for student in np.unique(every.student[_counts(store, every.item)])]


@cached
def _students(store: Store, of_terms: TermNumbers) -> list[str]:
    counted = terms.counted(store, terms.logs_of(store, of_terms))
    rows = store.rows(
        f"""SELECT DISTINCT name FROM students
        SEMI JOIN (SELECT log, student AS id FROM ({counted}) WHERE {_KNOWN}) USING (log, id) ORDER BY name"""
    )
    return [name for (name,) in rows]


def frame(store: Store, of_terms: TermNumbers = None) -> pd.DataFrame:
    """The rows of `load`, with `student` as an id, and with `share` and `option` where a quiz gave them."""
    with store.read() as db:
        chosen = terms.logs_of(store, of_terms)
        wanted = f"""student, item, view AS attempt, first_time AS time,
            outcome = {Outcome.CORRECT} AS correct, share, coalesce(option, -1) AS option, log"""
        rows = db.execute(_in_order(store, chosen, wanted, _KNOWN)).df()
        rows = rows[_counts(store, rows["item"].to_numpy())].reset_index(drop=True)
        rows["student"] = pd.Categorical.from_codes(rows["student"], pd.Index(logs.students(store, chosen)))
        option, texts = option_texts(store, rows)
    return rows.drop(columns="log").assign(option=pd.Categorical([*texts, None]).take(option))


def chosen_options(store: Store) -> ChosenOptions | None:
    """What students chose in the terms in use, or None if these have no quiz."""
    with store.read():
        _, rows = _read(store, None)
        return None if rows is None else ChosenOptions(*option_texts(store, rows), rows["share"].to_numpy())


def option_texts(store: Store, rows: pd.DataFrame) -> tuple[NDArray[np.int32], list[str]]:
    """The first two fields of `ChosenOptions`, from rows with a `log`, an `item` and that log's `option`."""
    quizzes = sources.quiz_records(store)
    columns = rows["log"], rows["item"], rows["option"] + 1
    shape = [int(column.to_numpy().max(initial=0)) + 1 for column in columns]
    codes, keys = pd.factorize(np.ravel_multi_index(columns, shape))
    numbers: dict[tuple[int, str], int] = {}
    texts = (
        (item, quizzes[log].questions[item].chosen[place - 1] if place else "")
        for log, item, place in np.transpose(np.unravel_index(keys, shape)).tolist()
    )
    options = [numbers.setdefault(key, len(numbers)) if key[1] else -1 for key in texts]
    return np.array(options, np.int32)[codes], [text for _, text in numbers]


def n_items(store: Store) -> int:
    return store.rows("SELECT count(*) FROM all_items")[0][0]


def tagging(store: Store, model: KCModel, *, whole: bool = False) -> Tagging:
    """The model over the responses of `load`: as logged, if students differ on an item."""
    logged = logged_tags(store, model)
    if logged is None:
        return Tagging.of(model, load(store, whole=whole))
    every = Tagging.from_sets(_combinations(store), logged)
    return every if whole else every.only(_counts(store, load(store, whole=True).item))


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
        return db.execute(_in_order(store, terms.logs_of(store), "tags", _KNOWN)).fetchnumpy()["tags"]


def table(store: Store) -> tuple[pa.Table, list[str], list[str]]:
    """Every row of the terms in use, left out or not, with the names of students and conditions."""
    with store.read() as db:
        chosen = terms.logs_of(store)
        stored = [name for (name,) in store.rows("SELECT column_name FROM (DESCRIBE responses)")]
        rows = db.table(_in_order(store, chosen, ", ".join(name for name in stored if name != "log")))
        position = pa.array(np.arange(len(rows), dtype=np.int32))
        rows = rows.set_column(0, "position", position)
        if terms.quiz_logs(store).issuperset(chosen):
            rows = rows.set_column(1, "attempt_position", position)
        return rows, logs.students(store, chosen), _conditions(store, chosen)


def _conditions(store: Store, chosen: Sequence[int]) -> list[str]:
    """By their number in `_in_order`."""
    order = "name" if len(chosen) > 1 else "min(id)"
    rows = store.rows(
        f"SELECT name FROM conditions WHERE {terms.among(chosen)} GROUP BY name ORDER BY {order}"
    )
    return [name for (name,) in rows]


def save_logged_tags(store: Store, names: Mapping[str, Sequence[Sequence[str]]]) -> None:
    """`names` is by model. The own tags of any other model hold for every student."""
    rows = sorted((model, json.dumps(kcs)) for model, kcs in names.items())
    if rows != sorted(store.rows("SELECT model, names FROM logged_tags")):
        with store.write() as db:
            db.refill("logged_tags", rows)
