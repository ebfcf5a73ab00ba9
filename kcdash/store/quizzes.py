"""A course's quizzes and every answer to them, with those that the scoring rules do not count."""

from datetime import datetime
from typing import NamedTuple

import pandas as pd

from kcdash.store import responses, sources, terms
from kcdash.store.cache import cached
from kcdash.store.database import Store
from kcdash.store.responses import Terms


class QuizSummary(NamedTuple):
    """One quiz, over all its files in the terms asked for."""

    id: str  # its unit's name, which no other quiz of the course has. It is the same in every term
    title: str  # as its file gave it. A resit may have the title of the quiz that it repeats
    date: datetime | None  # the median time of its answers; None if its files have no times
    students: int  # those with an attempt, even a blank one
    items: list[int]  # in the quiz's order


@cached
def answers(store: Store, of_terms: Terms = None) -> pd.DataFrame:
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
        units = {log.id: log.quiz.unit for source in sources.load(store) for log in source.logs if log.quiz}
    rows.insert(2, "quiz", rows.pop("log").map(units).astype("category"))
    return rows.assign(
        student=rows["student"].astype("category"), option=pd.Categorical([*texts, None]).take(option)
    )


@cached
def load(store: Store, of_terms: Terms = None) -> list[QuizSummary]:
    """The quizzes of these terms, by date. Without dates they are in the course's order."""
    with store.read():
        records = {log.id: log.quiz for source in sources.load(store) for log in source.logs if log.quiz}
        in_order = [records[log] for log in terms.logs_of(store, of_terms) if log in records]
        rows = answers(store, of_terms).groupby("quiz", observed=True)
    dates, takers = rows["time"].median().dropna(), rows["student"].nunique()
    found: dict[str, QuizSummary] = {}
    for record in in_order:
        date = dates[record.unit].to_pydatetime(warn=False) if record.unit in dates else None
        summary = QuizSummary(record.unit, record.title, date, int(takers[record.unit]), [])
        items = found.setdefault(record.unit, summary).items
        items += [item for item in record.questions if item not in items]
    quizzes = list(found.values())
    return sorted(quizzes, key=lambda quiz: quiz.date or datetime.max)
