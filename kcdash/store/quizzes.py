"""A course's quizzes and every answer to them, with those that the scoring rules do not count."""

from datetime import datetime
from typing import NamedTuple

import pandas as pd

from kcdash.store import responses, sources, terms
from kcdash.store.cache import cached
from kcdash.store.database import Store
from kcdash.store.responses import TermNumbers


class QuizSummary(NamedTuple):
    """One quiz, over all its files in the terms in use."""

    id: str  # its unit's name, which no other quiz of the course has. It is the same in every term
    date: datetime | None  # the median time of its answers; None if its files have no times
    items: list[int]  # in the quiz's order


@cached
def answers(store: Store, of_terms: TermNumbers = None) -> pd.DataFrame:
    """A row for each answer or blank in the quizzes of these terms, by student and then in order of time.

    `student` is an id as in `responses.students`, and `quiz` a `QuizSummary.id`. `attempt` starts at 1, and
    `time` is NaT without times. `share` is of the question's points. `correct` and `counts` follow the
    scoring rules, and take no notice of left-out items. `option` is the text chosen, or NaN if unknown.
    """
    with store.read() as db:
        logs = terms.quiz_logs(store).intersection(terms.logs_of(store, of_terms))
        rows = db.execute(
            f"""SELECT name AS student, item, log, attempt, time, share, blank, is_right AS correct, counts,
                coalesce(option, -1) AS option
            FROM ({terms.scored_marks(store, logs)})
            JOIN (SELECT log, id AS student, name FROM students) USING (log, student)
            JOIN term_logs USING (log) ORDER BY name, term, time, place, position"""
        ).df()
        option, texts = responses.option_texts(store, rows)
        units = {log: record.unit for log, record in sources.quiz_records(store).items()}
    rows.insert(2, "quiz", rows.pop("log").map(units).astype("category"))
    return rows.assign(
        student=rows["student"].astype("category"), option=pd.Categorical([*texts, None]).take(option)
    )


@cached
def load(store: Store) -> list[QuizSummary]:
    """The quizzes of the terms in use, by date. Without dates they are in the course's order."""
    with store.read():
        records = sources.quiz_records(store)
        in_order = [records[log] for log in terms.logs_of(store) if log in records]
        dates = answers(store).groupby("quiz", observed=True)["time"].median().dropna()
    found: dict[str, QuizSummary] = {}
    for record in in_order:
        date = dates[record.unit].to_pydatetime(warn=False) if record.unit in dates else None
        items = found.setdefault(record.unit, QuizSummary(record.unit, date, [])).items
        items += [item for item in record.questions if item not in items]
    return sorted(found.values(), key=lambda quiz: quiz.date or datetime.max)
