"""From a file's rows to one response for each student, step and problem view, by DataShop's rules.

Both queries take a table `log` of integer codes. `mixed` lists the KC combinations of a response that has
more than one.
"""

from collections.abc import Iterator
from itertools import pairwise

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kcdash.domain.outcome import Outcome
from kcdash.importing.files.values import TIMESTAMP
from kcdash.importing.formats.log import without_times
from kcdash.progress import Progress

BATCH_ROWS = 400_000
LONGEST_GAP_SECONDS = 600

_CORRECT = f"outcome = {Outcome.CORRECT}"

_LOGGED_VIEWS = "FROM log"
# A blank among logged views and start times belongs to the first view, as in DataShop's own roll-ups.
_VIEWS_BY_START = """
    SELECT * REPLACE (coalesce(view, CASE WHEN problem_start IS NULL THEN 1
        ELSE dense_rank() OVER (PARTITION BY student, problem ORDER BY problem_start) END) AS view)
    FROM log"""
_VIEWS_BY_RETURN = """
    SELECT * REPLACE (count_if(enters) OVER (PARTITION BY student, problem ORDER BY time, line) AS view)
    FROM (
        SELECT *, problem IS DISTINCT FROM lag(problem) OVER turns AS enters
        FROM log WINDOW turns AS (PARTITION BY student ORDER BY time, line))"""

_FROM_TRANSACTIONS = f"""
    WITH viewed AS ({{views}}),
    ordered AS (
        SELECT *, row_number() OVER turns AS turn, greatest(lag(time) OVER turns, problem_start) AS previous,
            CASE WHEN epoch(time) - epoch(previous) <= {LONGEST_GAP_SECONDS} THEN previous
                WHEN lead(time) OVER turns = time THEN time END AS ready
        FROM viewed WINDOW turns AS (PARTITION BY student ORDER BY time, attempt, line)),
    steps AS (
        SELECT student, item, view,
            arg_min(outcome, turn) AS outcome,
            arg_min_null(ready, turn) AS start_time,
            min(time) AS first_time,
            min(CASE WHEN {_CORRECT} THEN time END) AS correct_time,
            max(time) AS end_time,
            sum(duration) AS duration,
            count_if(outcome = {Outcome.INCORRECT}) AS incorrects,
            count_if(outcome = {Outcome.HINT}) AS hints,
            count_if({_CORRECT}) AS corrects,
            max(condition) AS condition,
            min(tags) AS tags,
            min(line) AS first_line,
            coalesce(min(CASE WHEN {_CORRECT} THEN line END), max(line)) AS line
        FROM ordered GROUP BY student, item, view),
    -- Over all of a student's views: the KCs of the correct transactions, or of all if none was correct.
    retagged AS (
        SELECT student, item, list_sort(coalesce(list(tags) FILTER (was_correct), list(tags))) AS mixed
        FROM (
            SELECT student, item, tags, bool_or({_CORRECT}) AS was_correct FROM log
            SEMI JOIN (SELECT student, item FROM log GROUP BY ALL HAVING min(tags) < max(tags))
                USING (student, item)
            GROUP BY ALL)
        GROUP BY student, item)
    SELECT steps.* EXCLUDE (duration), mixed,
        CASE WHEN start_time IS NOT NULL THEN duration END AS duration,
        coalesce(correct_time, end_time) AS step_order,
        first_time AS attempt_order
    FROM steps LEFT JOIN retagged USING (student, item)"""

# Rows equal in student, item, view, time and outcome are one response, copied or written once for each skill.
# Without a time, equal rows with equal KCs may be true repeats, so `copy` keeps them apart.
_FROM_STEPS = """
    WITH copies AS (
        SELECT *, CASE WHEN first_time IS NULL THEN dense_rank() OVER (
            PARTITION BY student, item, view, first_time, outcome, tags ORDER BY coalesce(row, line))
            END AS copy
        FROM log),
    steps AS (
        SELECT student, item, view, first_time, outcome,
            min(COLUMNS(['start_time', 'correct_time', 'end_time', 'duration', 'incorrects', 'hints',
                'corrects', 'condition', 'tags', 'line', 'step_order', 'attempt_order'])),
            CASE WHEN min(tags) < max(tags) THEN list(tags ORDER BY line) END AS mixed
        FROM copies GROUP BY student, item, view, first_time, outcome, copy)
    SELECT * REPLACE (
            coalesce(view, row_number() OVER (PARTITION BY student, item ORDER BY step_order, line)) AS view),
        0 AS first_line
    FROM steps"""

_IN_ORDER = """
    SELECT row_number() OVER (ORDER BY student, attempt_order, first_line, step_order, line)::INTEGER,
        student, item, outcome, start_time, first_time, correct_time, end_time, duration, condition, tags,
        try_cast(COLUMNS(['incorrects', 'hints', 'corrects']) AS INTEGER),
        coalesce(try_cast(view AS INTEGER), 1) AS view, mixed
    FROM ({steps}) ORDER BY student, step_order, line"""


def from_transactions(log: pa.Table, progress: Progress) -> pa.Table:
    """One response for each student, step and problem view. Row numbers give the order if no time does."""
    by_row = log["time"].null_count == len(log) and not log["row"].null_count
    time = pc.rank(log["row"]).cast(pa.int64()).cast(TIMESTAMP) if by_row else _gapless(log["time"])
    log = log.drop_columns(["time", "row"]).append_column("time", time)
    if log["view"].null_count == log["problem_start"].null_count == len(log):
        views = _VIEWS_BY_RETURN
    else:
        views = _VIEWS_BY_START if log["view"].null_count else _LOGGED_VIEWS
    rows = _run(_FROM_TRANSACTIONS.format(views=views), log, progress)
    return without_times(rows) if by_row else rows


def from_steps(log: pa.Table, progress: Progress) -> pa.Table:
    """One response for each row, or for each group of rows that differ only in their KCs.

    They are ordered by `Row`, or else by time. Row numbers survive Excel's dropping of seconds.
    """
    step_time = _gapless(pc.coalesce(log["correct_time"], log["end_time"], log["first_time"]))
    log = log.append_column("step_order", step_time if log["row"].null_count else log["row"])
    return _run(_FROM_STEPS, log.append_column("attempt_order", _gapless(log["first_time"])), progress)


def _gapless(times: pa.ChunkedArray) -> pa.ChunkedArray:
    """A row without a time keeps its place after the row above."""
    return pc.fill_null_backward(pc.fill_null_forward(times))


def _run(steps: str, log: pa.Table, progress: Progress) -> pa.Table:
    parts, read, made = [], 0, 0
    with duckdb.connect() as db:
        for batch in whole_students(log):
            progress(read / len(log), "Putting responses in order")
            db.register("log", batch)
            part = db.sql(_IN_ORDER.format(steps=steps)).to_arrow_table()
            attempts = pa.array(part[0].to_numpy() + np.int32(made - 1))
            parts.append(part.set_column(0, "attempt_position", attempts))
            read, made = read + len(batch), made + len(part)
    return pa.concat_tables(parts).append_column("position", pa.array(np.arange(made, dtype=np.int32)))


def whole_students(log: pa.Table) -> Iterator[pa.Table]:
    """The log in batches of about `BATCH_ROWS` that never split a student, which bounds memory."""
    student = log["student"].to_numpy()
    order = np.argsort(student, kind="stable")
    student = student[order]
    cuts = np.unique(np.searchsorted(student, student[::BATCH_ROWS]))
    for start, end in pairwise([*cuts, len(log)]):
        yield log.take(order[start:end])
