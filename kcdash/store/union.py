"""The union of a term's logs: which row stands for an answer that several files hold."""

from collections.abc import Sequence

import pyarrow as pa

from kcdash.domain.outcome import Outcome
from kcdash.domain.source import SourceLog
from kcdash.store import terms
from kcdash.store.database import Store

# Two rows are one answer if they have the same student, item and sitting. A sitting is known by its time, to
# the minute since Excel drops the seconds, or else by its number. DataShop's views are always numbered.
_MERGE = f"""
WITH
    every AS (
        SELECT log, position, student, item, attempt AS number, stated_attempt AS stated, time,
            if(blank, -1, share) AS mark
        FROM marks WHERE log IN (SELECT log FROM ranked)
        UNION ALL
        SELECT log, position, student, item, view, NULL, first_time, nullif(outcome, {Outcome.UNKNOWN})
        FROM responses WHERE log IN (SELECT log FROM ranked)),
    named AS (
        SELECT every.*, term, precedence, name, is_quiz, date_trunc('minute', time) AS minute,
            count(*) OVER (PARTITION BY log) AS size,
            bool_and(time IS NOT NULL AND NOT from_datashop) OVER pair AS by_time,
            bool_and(stated IS NOT NULL) OVER pair AS by_stated
        FROM every JOIN ranked USING (log) JOIN logs ON logs.id = log
        JOIN (SELECT log, id AS student, name FROM students) USING (log, student)
        WINDOW pair AS (PARTITION BY term, name, item)),
    keyed AS (
        SELECT *, if(by_time, minute, NULL) AS sitting, row_number() OVER (
                PARTITION BY log, student, item, sitting, if(by_time, 0, number) ORDER BY position) AS turn,
            if(by_time, 0, if(by_stated, stated, number)) AS sitting_number
        FROM named),
    judged AS (
        SELECT *, mark IS DISTINCT FROM arg_max(mark, precedence) OVER (
            PARTITION BY term, name, item, sitting, sitting_number, turn) AS outdated
        FROM keyed),
    -- Of equal rows, the fuller file's stands, since it has the student's answers in order and more options.
    chosen AS (
        SELECT *, row_number() OVER (
            PARTITION BY term, name, item, sitting, sitting_number, turn
            ORDER BY outdated, is_quiz DESC, has_outdated, size DESC, time IS NULL, precedence DESC
        ) = 1 AS stands
        FROM (SELECT *, bool_or(outdated) OVER (PARTITION BY log, student) AS has_outdated FROM judged)),
    -- Logs that share an answer are downloads of one quiz. Any other may be a resit, whose answers count.
    downloads AS (
        SELECT log, list(DISTINCT other) AS of_its_quiz FROM (
            SELECT log, unnest(logs) AS other FROM (
                SELECT unnest(logs) AS log, logs FROM (
                    SELECT DISTINCT list_sort(list(log)) AS logs FROM keyed
                    GROUP BY term, name, item, sitting, sitting_number, turn)))
        GROUP BY log),
    numbered AS (
        SELECT log, position, number, outdated,
            if(stands, greatest(number, row_number() OVER in_turn), NULL) AS attempt,
            attempt = 1 OR (coalesce(stated, number) = 1 AND NOT list_has_any(
                list(log) OVER (in_turn ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING), of_its_quiz)
            ) AS is_first
        FROM chosen JOIN downloads USING (log)
        WINDOW in_turn AS (PARTITION BY term, name, item, stands ORDER BY sitting, sitting_number, turn))
SELECT log, position, attempt::INTEGER AS attempt, is_first, outdated FROM numbered
WHERE attempt IS DISTINCT FROM number"""


def merge(store: Store, of_terms: Sequence[Sequence[SourceLog]], precedence: Sequence[int]) -> int:
    """Fill `merged_rows` for each term's logs. Returns how many answers that stood have another mark now.

    Where logs differ on an answer, the one that is last in `precedence` has the mark that counts.
    """
    rank = {log: place for place, log in enumerate(precedence)}
    ranked = [(log, term, rank[log]) for term, logs in enumerate(of_terms) for log in _overlapping(logs)]
    if not ranked and not terms.merged_logs(store):
        return 0
    with store.write() as db:
        columns = [pa.array([row[at] for row in ranked], pa.int32()) for at in range(3)]
        db.register("ranked", pa.table(columns, ["log", "term", "precedence"]))
        db.register("merged", db.table(_MERGE))
        [(changed,)] = store.rows(
            """SELECT count(*) FROM merged SEMI JOIN term_logs USING (log)
            ANTI JOIN (FROM merged_rows WHERE attempt IS NULL) USING (log, position) WHERE outdated"""
        )
        db.execute("DELETE FROM merged_rows")
        db.execute("INSERT INTO merged_rows FROM merged")
        db.unregister("merged")
    return changed


def sizes(store: Store) -> dict[int, int]:
    """Each log's number of rows."""
    rows = "SELECT log FROM marks UNION ALL SELECT log FROM responses"
    return dict(store.rows(f"SELECT log, count(*) FROM ({rows}) GROUP BY log"))


def standing(store: Store) -> dict[int, int]:
    """For each log, how many of its rows stand for an answer."""
    others = dict(store.rows("SELECT log, count(*) FROM merged_rows WHERE attempt IS NULL GROUP BY log"))
    return {log: size - others.get(log, 0) for log, size in sizes(store).items()}


def outdated_logs(store: Store) -> set[int]:
    """Those with a mark that a later file has changed."""
    return {log for (log,) in store.rows("SELECT DISTINCT log FROM merged_rows WHERE outdated")}


def _overlapping(logs: Sequence[SourceLog]) -> set[int]:
    """The logs that share both an item and a student with another."""
    by_item: dict[int, list[int]] = {}
    for log in logs:
        for item in log.steps:
            by_item.setdefault(item, []).append(log.id)
    students = {log.id: log.students for log in logs}
    return {
        log
        for together in set(map(tuple, by_item.values()))
        for log in together
        if any(other != log and not students[log].isdisjoint(students[other]) for other in together)
    }
