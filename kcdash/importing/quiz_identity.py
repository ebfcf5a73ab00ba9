"""Which of a course's quizzes a file holds: a fresh download of one, its next term, or none."""

from collections import defaultdict
from collections.abc import Iterable, Sequence, Set
from dataclasses import dataclass, field

import pyarrow.compute as pc

from kcdash.domain.quiz import Quiz, QuizQuestion
from kcdash.domain.source import SourceLog, same_cohort
from kcdash.domain.step import Step
from kcdash.importing.question_identity import clues, pair, text_key
from kcdash.store import marks
from kcdash.store.database import Store

SAME_MARKS = 0.95  # a few may have been marked again


@dataclass
class Unit:
    """A quiz of the course, over all its terms."""

    name: str
    logs: list[SourceLog] = field(default_factory=list)
    titles: set[str] = field(default_factory=set)
    questions: dict[int, QuizQuestion] = field(default_factory=dict)  # by item id
    steps: dict[int, Step] = field(default_factory=dict)
    clues: set[tuple[str, str]] = field(default_factory=set)


class KnownQuizzes:
    def __init__(self, store: Store, logs: Iterable[SourceLog]) -> None:
        self._store = store
        self._attempts: dict[int, set[int]] = {}
        self.units: dict[str, Unit] = {}
        for log in logs:
            self.add(log)

    def add(self, log: SourceLog) -> None:
        if log.quiz:
            unit = self.units.setdefault(log.quiz.unit, Unit(log.quiz.unit))
            unit.logs.append(log)
            unit.titles.add(text_key(log.quiz.title))
            unit.questions |= log.quiz.questions
            unit.steps |= log.steps
            unit.clues.update(*map(clues, log.quiz.questions.values()))

    def find(self, quiz: Quiz, students: Sequence[str]) -> Unit | None:
        """`students` are the course's ids for those of the quiz."""
        roster, title, attempts = set(students), text_key(quiz.title), _attempts(quiz, students)
        own_clues = {clue for question in quiz.questions for clue in clues(question)}
        ranked: dict[tuple[bool, bool, int], list[Unit]] = defaultdict(list)
        for unit in self.units.values():
            shares_questions = not own_clues.isdisjoint(unit.clues)
            if own_clues and unit.clues and not shares_questions:
                continue
            taken = [log for log in unit.logs if same_cohort(log.students, roster)]
            if taken:
                fits = any(self._is_download_of(quiz, students, attempts, log, unit) for log in taken)
            else:
                fits = _is_next_term_of(quiz, unit)
            if fits:
                ranked[bool(taken), title in unit.titles, len(own_clues & unit.clues)].append(unit)
        return ranked[max(ranked)][0] if ranked else None

    def _is_download_of(
        self, quiz: Quiz, students: Sequence[str], attempts: Set[int], log: SourceLog, unit: Unit
    ) -> bool:
        """The same students may meet the same questions in a pretest and a posttest, and any quiz has a Q. 1.

        So one of title, times and marks must agree too, and two of them where only slots name the questions.
        """
        same_title = log.quiz is not None and text_key(log.quiz.title) == text_key(quiz.title)
        timed = bool(attempts) and log.times.mean is not None
        same_times = timed and self._share_attempts(attempts, log)
        by_slot = not (unit.clues and any(map(clues, quiz.questions)))
        missing = (2 if by_slot and (timed or not same_title) else 1) - same_title - same_times
        if missing <= 0:
            return by_slot or same_times or _mostly_paired(quiz, unit)
        if missing > 1 or not _mostly_paired(quiz, unit):
            return False
        items = [-1 if item is None else item for item in pair(quiz.questions, unit.questions)]
        rows = marks.as_rows(quiz, students, items)
        return marks.share_equal(self._store, log.id, rows, students) >= SAME_MARKS

    def _share_attempts(self, attempts: Set[int], log: SourceLog) -> bool:
        if log.id not in self._attempts:
            self._attempts[log.id] = set(map(hash, marks.attempts(self._store, log.id)))
        theirs = self._attempts[log.id]
        return 2 * len(attempts & theirs) >= min(len(attempts), len(theirs))


def _is_next_term_of(quiz: Quiz, unit: Unit) -> bool:
    """With slots alone, only the title and the number of questions can tell."""
    same_title = text_key(quiz.title) in unit.titles
    if unit.clues and any(map(clues, quiz.questions)):
        return same_title or _mostly_paired(quiz, unit)
    return same_title and {one.slot for one in quiz.questions} == {
        one.slot for one in unit.questions.values()
    }


def _mostly_paired(quiz: Quiz, unit: Unit) -> bool:
    paired = sum(item is not None for item in pair(quiz.questions, unit.questions))
    return 2 * paired > min(len(quiz.questions), len(unit.questions))


def _attempts(quiz: Quiz, students: Sequence[str]) -> set[int]:
    """Hashes of what `marks.attempts` gives for a stored log."""
    timed = quiz.marks.group_by(["student", "time"], use_threads=False).aggregate([]).drop_null()
    times = pc.cast(timed["time"], "int64").to_pylist()
    return {
        hash((students[number], time))
        for number, time in zip(timed["student"].to_pylist(), times, strict=True)
    }
