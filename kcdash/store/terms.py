"""Which responses count: those of the terms in use, under the scoring rules.

Nothing here may import NumPy or pandas, since `kcdash info` uses it.
"""

from collections.abc import Collection, Sequence
from dataclasses import asdict
from typing import NamedTuple

from kcdash.domain.outcome import Outcome
from kcdash.domain.scoring_rules import ScoringRules
from kcdash.domain.term import Term
from kcdash.store import left_out, settings
from kcdash.store.cache import cached
from kcdash.store.database import Store
from kcdash.words import count, listed

_RULES = "scoring_rules"
ROUNDING = 1e-6  # a share is stored in single precision


class TermLog(NamedTuple):
    """A row of `term_logs`."""

    log: int
    place: int
    term: int
    term_name: str
    in_use: bool


@cached
def term_logs(store: Store) -> list[TermLog]:
    rows = store.rows("SELECT log, place, term, term_name, in_use FROM term_logs ORDER BY place")
    return [TermLog(*row) for row in rows]


def save(store: Store, rows: Sequence[TermLog]) -> None:
    if list(rows) != term_logs(store):
        with store.write() as db:
            db.refill("term_logs", rows)


def logs_of(store: Store, terms: Collection[int] | None = None) -> list[int]:
    """The logs of the terms with these numbers, by default of those in use."""
    return [row.log for row in term_logs(store) if (row.in_use if terms is None else row.term in terms)]


@cached
def quiz_logs(store: Store) -> set[int]:
    return {log for (log,) in store.rows("SELECT id FROM logs WHERE is_quiz")}


@cached
def merged_logs(store: Store) -> set[int]:
    """Those with rows in `merged_rows`."""
    return {log for (log,) in store.rows("SELECT DISTINCT log FROM merged_rows")}


@cached
def _logs_with_blanks(store: Store) -> set[int]:
    return {log for (log,) in store.rows("SELECT DISTINCT log FROM marks WHERE blank")}


def rules(store: Store) -> ScoringRules:
    return ScoringRules(**settings.load(store, _RULES, {}))


def save_rules(store: Store, chosen: ScoringRules) -> None:
    if chosen != rules(store):
        settings.save(store, _RULES, asdict(chosen))


def among(logs: Collection[int]) -> str:
    """A condition on the column `log`."""
    return f"log IN ({', '.join(map(str, logs))})" if logs else "false"


def _standing(store: Store, table: str, number: str, logs: Collection[int]) -> str:
    """A query for these logs' rows without those that another log's stand for, and with `is_first`.

    The column `number`, which counts a student's attempts, then runs over all the logs of a term.
    """
    if merged_logs(store).isdisjoint(logs):
        return f"SELECT *, {number} = 1 AS is_first FROM {table} WHERE {among(logs)}"
    return f"""SELECT own.* REPLACE (coalesce(merged.attempt, own.{number}) AS {number}),
            coalesce(merged.is_first, own.{number} = 1) AS is_first
        FROM (FROM {table} WHERE {among(logs)}) own LEFT JOIN merged_rows merged USING (log, position)
        WHERE merged.outdated IS NULL OR merged.attempt IS NOT NULL"""


def scored_marks(store: Store, logs: Collection[int]) -> str:
    """A query for these logs' `marks`, with what the rules make of each: `is_right` and `counts`."""
    rule, with_blanks = rules(store), _logs_with_blanks(store).intersection(logs)
    lone_blank = f"""(log, position) IN (
        SELECT (log, max(position) FILTER (blank)) FROM marks WHERE {among(with_blanks)}
        GROUP BY log, student, attempt HAVING count_if(blank) = 1 AND count(*) > 1)"""
    blank_counts = {"missing": lone_blank if with_blanks else "true", "wrong": "true", "skip": "false"}[
        rule.blanks
    ]
    return f"""
        SELECT *, share >= {float(rule.right_from) - ROUNDING} AND share > 0 AS is_right,
            (NOT blank OR {blank_counts}) {"AND is_first" if rule.attempts == "first" else ""} AS counts
        FROM ({_standing(store, "marks", "attempt", logs)})"""


def counted(store: Store, logs: Collection[int]) -> str:
    """A query for these logs' rows in no order, with the columns of `responses`, `share` and `option`."""
    quizzes = quiz_logs(store).intersection(logs)
    return f"""
        SELECT * EXCLUDE (is_first) FROM ({_standing(store, "responses", "view", set(logs) - quizzes)})
        UNION ALL BY NAME
        SELECT log, position, position AS attempt_position, student, item, attempt AS view, share, option,
            if(is_right, {Outcome.CORRECT}, {Outcome.INCORRECT})::TINYINT AS outcome,
            time AS first_time, if(is_right, time, NULL) AS correct_time, time AS end_time,
            (NOT is_right)::INTEGER AS incorrects, 0 AS hints, is_right::INTEGER AS corrects,
            0 AS condition, 0 AS tags
        FROM ({scored_marks(store, quizzes)}) WHERE counts"""


def uncounted(store: Store, logs: Collection[int]) -> dict[str, int]:
    """How many of these logs' marks the rules leave out, by what they are."""
    return dict(
        store.rows(
            f"""SELECT if(is_first OR {rules(store).attempts == "all"}, 'blank', 'later answer'), count(*)
            FROM ({scored_marks(store, logs)}) WHERE NOT counts GROUP BY ALL ORDER BY ALL"""
        )
    )


def sizes(store: Store, logs: Collection[int]) -> tuple[int, int]:
    """The numbers of students and of responses with a known outcome that count in these logs."""
    [(students, answers)] = store.rows(
        f"""SELECT count(DISTINCT name), coalesce(sum(answers), 0) FROM (
            SELECT log, student AS id, count(*) AS answers FROM ({counted(store, logs)})
            WHERE outcome <> {Outcome.UNKNOWN} GROUP BY ALL)
        JOIN students USING (log, id)"""
    )
    return students, answers


@cached
def load(store: Store) -> list[Term]:
    """Oldest first."""
    found = []
    for number, row in {row.term: row for row in term_logs(store)}.items():
        logs = logs_of(store, [number])
        asked = f"SELECT item FROM marks WHERE {among(logs)}"
        [(quizzes,)] = store.rows(f"SELECT count(DISTINCT hierarchy) FROM all_items WHERE id IN ({asked})")
        found.append(Term(number, row.term_name, *sizes(store, logs), quizzes, row.in_use))
    return found


def basis(store: Store, *, whole: bool = False) -> str:
    """Which terms count, if there are several, the scoring rules, if they apply, and what is left out.

    With none of these it is empty. `whole` is for files that hold the left-out questions too.
    """
    names = {row.term_name: row.in_use for row in term_logs(store)}
    used, sentences = [name for name, in_use in names.items() if in_use], []
    if len(names) > 1:
        if len(used) == len(names):
            sentences.append(f"The responses are those of every term: {listed(used)}.")
        else:
            newest = "the newest" if used == list(names)[-1:] else "chosen out"
            sentences.append(f"The responses are those of {listed(used)}, {newest} of {len(names)} terms.")
    if not quiz_logs(store).isdisjoint(logs_of(store)):
        sentences.append(rules(store).sentence)
    if not whole and (number := _answered_and_left_out(store)):
        sentences.append(f"You left out the responses to {count(number, 'question')}.")
    return " ".join(sentences)


@cached
def _answered_and_left_out(store: Store) -> int:
    if not (items := left_out.load(store)):
        return 0
    rows = counted(store, logs_of(store))
    [(number,)] = store.rows(
        f"SELECT count(DISTINCT item) FROM ({rows}) WHERE item IN (SELECT unnest(?))", items
    )
    return number
