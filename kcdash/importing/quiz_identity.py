"""Which of a course's quizzes a file holds, and which of that quiz's items each of its questions is."""

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import timedelta
from functools import cached_property, lru_cache

import numpy as np
import pyarrow as pa

from kcdash.domain import quiz
from kcdash.domain.quiz import Quiz, QuizQuestion
from kcdash.domain.source import SourceLog, Times
from kcdash.domain.step import Step
from kcdash.errors import UnclearQuiz
from kcdash.importing.terms import SAME_WEEKS, far_apart, is_part, same_class
from kcdash.store import marks
from kcdash.store.database import Store
from kcdash.words import shorten

LONGEST_NAME = 70
text_key = lru_cache(maxsize=20_000)(quiz.text_key)

LEVEL = "Quiz"
LONGEST_TITLE = 90  # DataShop takes 100 characters
SAME_MARKS = 0.95  # a few may have been marked again


def clues(question: QuizQuestion) -> list[tuple[str, str]]:
    """What may tell the question outside its quiz. Empty if the file gives only its slot.

    A stem that its quiz repeats is a stock one, so it counts only with its place in a quiz of that title.
    """
    text = ("place", question.place) if question.place else ("text", text_key(question.text))
    return [clue for clue in (("id", question.id), text, ("name", question.name)) if clue[1]]


def pair(new: Sequence[QuizQuestion], known: Mapping[int, QuizQuestion]) -> list[int | None]:
    """The item of each question of a quiz, among those of an earlier file of that quiz. None for a new one.

    The text outranks the id, which a copy of the course changes. The id still finds a reworded question.
    """
    found: list[int | None] = [None] * len(new)
    left = dict(known)

    def pair_by(key: Callable[[QuizQuestion], Hashable], fits: Callable[..., bool] = lambda *_: True) -> None:
        waiting = defaultdict(list)
        for candidate, question in left.items():
            waiting[key(question)].append(candidate)
        for place, question in enumerate(new):
            if found[place] is None and (wanted := key(question)):
                item = next(
                    (one for one in waiting[wanted] if one in left and fits(question, left[one])), None
                )
                if item is not None:
                    found[place] = item
                    del left[item]

    pair_by(lambda question: question.id and (question.id, text_key(question.text)))
    pair_by(lambda question: question.place, _may_be_same)
    pair_by(lambda question: text_key(question.text), _same_answer)
    pair_by(lambda question: text_key(question.text), _may_be_same)
    pair_by(lambda question: question.id)
    pair_by(lambda question: question.name)
    pair_by(lambda question: text_key(question.text))
    # A slot that draws at random holds several questions, so it is none of them.
    slots = [question.slot for question in new], [question.slot for question in known.values()]
    pair_by(
        lambda question: all(side.count(question.slot) == 1 for side in slots) and question.slot,
        lambda ours, theirs: not (clues(ours) and clues(theirs)),
    )
    return found


class Problems:
    """The problem names of a course's quiz questions. A question that two quizzes ask has one."""

    def __init__(self) -> None:
        self._taken: set[str] = set()
        self._by_clue: dict[tuple[str, str], dict[str, QuizQuestion]] = defaultdict(dict)

    def add(self, problem: str, question: QuizQuestion) -> None:
        self._taken.add(problem.casefold())
        for clue in clues(question):
            self._by_clue[clue][problem] = question

    def name(self, question: QuizQuestion, unit: str, in_quiz: Collection[str]) -> str:
        """`in_quiz` are the names of the quiz's other questions."""
        for clue in clues(question):
            for problem, known in self._by_clue[clue].items():
                if problem not in in_quiz and _may_be_same(question, known):
                    return problem
        wanted = (
            question.name or shorten(question.text, LONGEST_NAME) or question.id or f"{unit} {question.slot}"
        )
        return numbered(wanted, self._taken)


def numbered(wanted: str, taken: Collection[str]) -> str:
    """`taken` is in lower case. The brackets keep a second Quiz apart from a real Quiz 2."""
    name, number = wanted, 1
    while name.casefold() in taken:
        number += 1
        name = f"{wanted} ({number})"
    return name


def _same_answer(ours: QuizQuestion, theirs: QuizQuestion) -> bool:
    return bool(ours.answer) and text_key(ours.answer) == text_key(theirs.answer)


def _may_be_same(ours: QuizQuestion, theirs: QuizQuestion) -> bool:
    """Many questions read "Which of these is true?", so their keys and listed options must not differ."""
    if ours.text and theirs.text and text_key(ours.text) != text_key(theirs.text):
        return False
    if ours.id and ours.id == theirs.id:
        return True
    if ours.options and theirs.options and set(ours.options).isdisjoint(theirs.options):
        return False
    return not (ours.answer and theirs.answer) or _same_answer(ours, theirs)


@dataclass
class Unit:
    """A quiz of the course, over all its files and terms."""

    name: str
    logs: list[SourceLog] = field(default_factory=list)  # a removed one has no students
    titles: set[str] = field(default_factory=set)
    questions: dict[int, QuizQuestion] = field(default_factory=dict)  # by item id
    steps: dict[int, Step] = field(default_factory=dict)
    clues: set[tuple[str, str]] = field(default_factory=set)


class KnownQuizzes:
    """Every quiz that the course has had. It reads the course once, since an import may bring hundreds."""

    def __init__(self, store: Store, logs: Iterable[SourceLog]) -> None:
        self._store, self._problems = store, Problems()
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
            for item, question in log.quiz.questions.items():
                self._problems.add(log.steps[item].problem, question)

    def find(self, file: str, quiz: Quiz, students: Sequence[str], same_quiz: bool | None) -> Unit | None:
        """The quiz's unit, if it has one. `same_quiz` answers the `UnclearQuiz` that this may raise."""
        incoming = _Incoming(self._store, quiz, students)
        units = [unit for unit in self.units.values() if incoming.may_be(unit)]
        units.sort(key=incoming.likeness, reverse=True)
        if download := next(filter(incoming.is_download_of, units), None):
            return download
        for unit in filter(incoming.asks_the_same_as, units):
            sat = incoming.sat_before(unit)
            if not sat or (quiz.numbers_attempts and quiz.marks["attempt"].to_numpy().min() > 1):
                return unit  # another section or term, a make-up, or later attempts
            untimed = not (quiz.taken and all(log.times.mean for log in sat))
            if untimed and incoming.title in unit.titles:
                doubt = f"has the questions and students of {unit.name}, but other marks and no times."
            elif any(incoming.is_retimed(unit, log) for log in sat):
                doubt = f"has the marks of {unit.name}, but its times are in another zone or date order."
            else:
                continue
            if same_quiz is None:
                raise UnclearQuiz(
                    file, doubt, f"It is {unit.name}: use these marks", "Another sitting: keep both"
                )
            if same_quiz:  # its attempts are then matched by their numbers
                no_times = pa.nulls(len(quiz.marks), pa.timestamp("us"))
                quiz.marks = quiz.marks.drop_columns("time").append_column("time", no_times)
                return unit
        return None  # a new quiz, a resit or a posttest

    def new_unit(self, quiz: Quiz) -> Unit:
        taken = {
            name.casefold() for name, unit in self.units.items() if any(log.students for log in unit.logs)
        }
        return Unit(numbered(shorten(quiz.title, LONGEST_TITLE) or LEVEL, taken))

    def steps(self, quiz: Quiz, unit: Unit) -> list[Step]:
        """The step of each question, in order. A known item keeps its names."""
        in_quiz, found = {step.problem for step in unit.steps.values()}, []
        for question, item in zip(quiz.questions, pair(quiz.questions, unit.questions), strict=True):
            name = self._problems.name(question, unit.name, in_quiz) if item is None else ""
            found.append(
                Step.from_levels([(LEVEL, unit.name)], name, "") if item is None else unit.steps[item]
            )
            in_quiz.add(found[-1].problem)
            self._problems.add(found[-1].problem, question)
        return found


class _Incoming:
    """A quiz that is being imported, and how it compares with a unit."""

    def __init__(self, store: Store, quiz: Quiz, students: Sequence[str]) -> None:
        self._store, self._quiz, self._students = store, quiz, students
        self.title = text_key(quiz.title)
        self._clues = {clue for question in quiz.questions for clue in clues(question)}
        times = quiz.marks["time"].drop_null().to_numpy()
        span = Times(times.min().item(), quiz.taken, times.max().item()) if len(times) else Times()
        self._log = SourceLog(0, {}, students=frozenset(students), times=span)

    def may_be(self, unit: Unit) -> bool:
        return self._by_slot(unit) or self.title in unit.titles or not self._clues.isdisjoint(unit.clues)

    def likeness(self, unit: Unit) -> tuple[bool, int, timedelta]:
        """Of two units that are otherwise alike, such as a pretest and its posttest, that of these weeks."""
        taken = self._quiz.taken
        gaps = [abs(taken - log.times.mean) for log in unit.logs if taken and log.times.mean]
        return self.title in unit.titles, len(self._clues & unit.clues), -min([*gaps, SAME_WEEKS])

    def asks_the_same_as(self, unit: Unit) -> bool:
        """Under another title, only questions with telling content count."""
        asked = self._quiz.questions
        if self._by_slot(unit):
            slots = {one.slot for one in unit.questions.values()}
            return self.title in unit.titles and {one.slot for one in asked} == slots
        if self.title in unit.titles:
            return any(item is not None for item in pair(asked, unit.questions))
        known = sum(not unit.clues.isdisjoint(clues(one)) for one in asked)
        return 2 * known > max(len(asked), len(unit.questions))

    def sat_before(self, unit: Unit) -> list[SourceLog]:
        """The unit's logs that hold this file's class, and not only a few who retake the course."""
        ours = self._log.students
        logs = [log for log in unit.logs if ours & log.students and not far_apart(log, self._log)]
        theirs = frozenset[str]().union(*(log.students for log in unit.logs))
        whole = is_part(ours, theirs) or is_part(theirs, ours)
        return [log for log in logs if whole or same_class(ours, log.students)]

    def is_download_of(self, unit: Unit) -> bool:
        """Whether the file holds attempts that the unit has. Two of titles, times and marks must agree."""
        same_title, ours = self.title in unit.titles, self._log.times
        same_ids = any(kind == "id" for kind, _ in self._clues & unit.clues)
        for log in unit.logs:
            theirs, shared = log.times, len(self._log.students & log.students)
            if not log.students:
                found = ours.earliest is not None and ours.earliest == theirs.earliest
            elif not shared:
                found = False
            elif ours.earliest and ours.latest and theirs.earliest and theirs.latest:
                # A download of latest attempts has other times for those who have tried again since.
                found = (
                    (max(ours.earliest, theirs.earliest) - min(ours.latest, theirs.latest)).days < 1
                    and 4 * len(self._sittings & marks.sittings(self._store, log.id)) >= shared
                    and (same_title or same_ids or self._unchanged(unit, log) >= 0.5)
                )
            else:
                found = self._unchanged(unit, log) >= (1 if self._by_slot(unit) and not same_title else 0.5)
            if found:
                return True
        return False

    def is_retimed(self, unit: Unit, log: SourceLog) -> bool:
        """Whether the file looks like the log, saved in another time zone or with day and month swapped."""
        if not ((ours := self._log.times.earliest) and (theirs := log.times.earliest)):
            return False
        shifted = abs(ours - theirs).days < 1 or (ours.day, ours.month) == (theirs.month, theirs.day)
        return shifted and self._unchanged(unit, log) == 1

    def _by_slot(self, unit: Unit) -> bool:
        return not (self._clues and unit.clues)

    def _unchanged(self, unit: Unit, log: SourceLog) -> float:
        """The share of the shorter list of questions on which the file and the log have the same marks."""
        items = [-1 if item is None else item for item in pair(self._quiz.questions, unit.questions)]
        rows = marks.as_rows(self._quiz, self._students, items)
        shares = marks.equal_by_item(self._store, log.id, rows, self._students)
        return sum(share >= SAME_MARKS for share in shares) / min(len(items), len(log.steps))

    @cached_property
    def _sittings(self) -> set[tuple[str, int]]:
        """As `marks.sittings` gives them for a stored log."""
        timed = self._quiz.marks.group_by(["student", "time"], use_threads=False).aggregate([]).drop_null()
        minutes = timed["time"].to_numpy().astype("datetime64[m]").astype(np.int64).tolist()
        return set(zip((self._students[one] for one in timed["student"].to_pylist()), minutes, strict=True))
