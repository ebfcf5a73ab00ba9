"""Which questions of two quiz files are the same question, and what the course calls a new one."""

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Mapping, Sequence
from functools import lru_cache

from kcdash.domain import quiz
from kcdash.domain.quiz import QuizQuestion
from kcdash.words import shorten

LONGEST_NAME = 70
text_key = lru_cache(maxsize=20_000)(quiz.text_key)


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
