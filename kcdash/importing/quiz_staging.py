"""Making logs of quizzes: each is a unit, its questions become items, and its marks are stored."""

from collections.abc import Sequence
from datetime import datetime

from kcdash.domain.question import Question
from kcdash.domain.quiz import Quiz, QuizQuestion
from kcdash.domain.source import ImportedModel, QuizRecord, Source, SourceLog
from kcdash.domain.step import Step
from kcdash.importing.holdings import Holdings
from kcdash.importing.identity import same_students
from kcdash.importing.question_identity import Problems, clues, numbered, pair, text_key
from kcdash.importing.quiz_identity import KnownQuizzes, Unit
from kcdash.importing.roll import Roll, is_anonymous
from kcdash.importing.terms import natural_order
from kcdash.store import items, logs, marks, questions
from kcdash.store.database import Store
from kcdash.words import shorten

LEVEL = "Quiz"
LONGEST_TITLE = 90  # DataShop takes 100 characters


class QuizStaging:
    """Takes one import's quizzes in turn. It reads the course once, since there may be hundreds."""

    def __init__(self, store: Store, holdings: Holdings, earlier: Sequence[Source]) -> None:
        self._store, self._holdings = store, holdings
        platforms = {log.id: log.quiz.platform for source in earlier for log in source.logs if log.quiz}
        self._roll = Roll((student, platforms[log], person) for log, student, person in marks.persons(store))
        self._steps = items.every_step(store)
        self._by_key = {step.key: item for item, step in enumerate(self._steps)}
        self._new_steps: list[Step] = []
        self.start_over()

    def start_over(self) -> None:
        """Take note of the quizzes that the course holds now."""
        self._known = KnownQuizzes(self._store, self._holdings.logs.values())
        units = self._known.units.values()
        self._problems = Problems()
        for unit in units:
            for item, question in unit.questions.items():
                self._problems.add(unit.steps[item].problem, question)

    def strangers(self, quizzes: Sequence[Quiz]) -> list[Quiz]:
        """Those that no chain of shared students or questions ties to the course, or else to the first."""
        students = set[str]().union(*(log.students for log in self._holdings.logs.values()))
        known = {("name", step.problem) for step in self._holdings.steps().values()}
        known |= {("text", text_key(one.stem[0].text)) for one in self._questions_in_use() if one.stem}
        for unit in self._known.units.values():
            known |= unit.clues | {("title", title) for title in unit.titles}
        left = [(quiz, set(self._roll.ids(quiz)), _clues(quiz)) for quiz in quizzes if not is_anonymous(quiz)]
        joining = [] if self._holdings.items else left[:1]
        while True:
            for _, roster, own_clues in joining:
                students |= roster
                known |= own_clues
            related = [
                not known.isdisjoint(own_clues) or _shares_students(quiz, roster, students)
                for quiz, roster, own_clues in left
            ]
            joining = [one for one, joins in zip(left, related, strict=True) if joins]
            left = [one for one, joins in zip(left, related, strict=True) if not joins]
            if not joining:
                return [quiz for quiz, _, _ in left]

    def add(self, source: Source, quiz: Quiz) -> list[ImportedModel]:
        """Give the source the quiz's log and questions. Returns the models of its skill columns."""
        students = self._roll.ids(quiz)
        unit = self._known.find(quiz, students) or self._new_unit(quiz)
        steps = self._name(quiz.questions, unit)
        asked = dict(zip(steps, quiz.questions, strict=True))
        record = QuizRecord(quiz.platform, quiz.title, unit.name, quiz.has_points, asked, is_anonymous(quiz))
        number = marks.add(self._store, quiz, students, list(steps))
        log = SourceLog(number, steps, record, [], frozenset(students), logs.times(self._store, number))
        source.logs.append(log)
        self._known.add(log)
        self._holdings.add_log(log)
        source.questions += filter(None, (one.content(steps[item].problem) for item, one in asked.items()))
        return [
            ImportedModel(model, {item: tuple(one.labels.get(model, ())) for item, one in asked.items()})
            for model in dict.fromkeys(model for one in quiz.questions for model in one.labels)
        ]

    def save_items(self) -> None:
        """Call it before anything else adds or reads items."""
        items.add_missing(self._store, [None] * len(self._new_steps), self._new_steps)
        self._new_steps = []

    def _questions_in_use(self) -> list[Question]:
        known = questions.as_uploaded(self._store)
        return [known[key] for key in set(questions.links(self._store).values())]

    def _new_unit(self, quiz: Quiz) -> Unit:
        title = shorten(quiz.title, LONGEST_TITLE) or LEVEL
        return Unit(numbered(title, {name.casefold() for name in self._known.units}))

    def _name(self, asked: Sequence[QuizQuestion], unit: Unit) -> dict[int, Step]:
        """The item and step of each question, in order. A known item keeps its names."""
        paired = pair(asked, unit.questions)
        in_quiz, steps = {step.problem for step in unit.steps.values()}, {}
        for question, item in zip(asked, paired, strict=True):
            if item is None:
                step = Step.from_levels(
                    [(LEVEL, unit.name)], self._problems.name(question, unit.name, in_quiz), ""
                )
                steps[self._item(step)] = step
            else:
                step = steps[item] = unit.steps[item]
            in_quiz.add(step.problem)
            self._problems.add(step.problem, question)
        return steps

    def _item(self, step: Step) -> int:
        """An item that has left the course gets its own id back."""
        if step.key not in self._by_key:
            self._by_key[step.key] = len(self._steps)
            self._steps.append(step)
            self._new_steps.append(step)
        return self._by_key[step.key]


def quiz_turn(quiz: Quiz) -> tuple[datetime, list[str], int]:
    """A sort key that makes the order in which files were given irrelevant: by time, title and size."""
    return quiz.taken or datetime.max, natural_order(quiz.title), len(quiz.marks)


def _clues(quiz: Quiz) -> set[tuple[str, str]]:
    """Many a course has a Quiz 1, so the title counts only where nothing else names the questions."""
    return {clue for question in quiz.questions for clue in clues(question)} or {
        ("title", text_key(quiz.title))
    }


def _shares_students(quiz: Quiz, roster: set[str], students: set[str]) -> bool:
    """A platform's ids are no running numbers, however short they are."""
    if quiz.platform:
        return not roster.isdisjoint(students)
    return same_students(students, roster)
