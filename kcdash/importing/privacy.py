"""Keeping students' names out of the options that are known only from their answers."""

import re
import unicodedata
from collections.abc import Iterable, Set
from dataclasses import replace

from kcdash.domain.quiz import Person, QuizQuestion
from kcdash.store import marks, sources
from kcdash.store.database import Store
from kcdash.words import count

SHORTEST_ID = 4  # a shorter number is far likelier an answer
_WORD = re.compile(r"[^\W_]+")
_UNSPACED = re.compile("[\u0e00-\u0e7f\u1100-\u11ff\u3040-\u9fff]")  # Thai, Korean, Japanese and Chinese


class Roster:
    """The words of a class's names, addresses and ids. `prose` is the questions' own text."""

    def __init__(self, people: Iterable[Person], prose: str) -> None:
        self._words: set[str] = set()
        self._phrases: set[str] = set()
        for person in set(people):
            name = _WORD.findall(_unaccented(person.name).casefold())
            self._words.update(word for word in name if len(word) > 1 and not word.isdigit())
            self._words.add("".join(name))
            if _UNSPACED.search(_unaccented(person.name)):
                self._phrases.update(
                    one for one in (*name, "".join(name), "".join(name[::-1])) if len(one) > 1
                )
            for value in (
                person.id,
                person.institution_id,
                person.username,
                person.address.partition("@")[0],
            ):
                words = _WORD.findall(_unaccented(value).casefold())
                if len("".join(words)) >= SHORTEST_ID:
                    (self._words if len(words) == 1 else self._phrases).add("".join(words))
            if person.address:
                self._phrases.add("".join(_WORD.findall(_unaccented(person.address))))
        self._ordinary: Set[str] = set(_WORD.findall(_unaccented(prose)))

    def is_in(self, answer: str) -> bool:
        """A student called Will does not rule out "it will fail", if the questions use "will" too."""
        words = _WORD.findall(_unaccented(answer))
        named = [word for word in words if word.casefold() in self._words]
        joined = "".join(words).casefold()
        return (
            0 < len(named) == len(words)
            or any(not (word.islower() and word in self._ordinary) for word in named)
            or any(phrase in joined for phrase in self._phrases)
        )


def withdraw_names(store: Store, listed: Iterable[Person]) -> list[str]:
    """Take the options from every question where one holds a name. Returns a note if there are any.

    `listed` are the people of the new files. All quizzes are checked, since a classmate whom students named
    may appear only in a later file. The question's other options go too: they are likely to be nicknames.
    """
    every = sources.load(store)
    asked = [
        one for source in every for log in source.logs if log.quiz for one in log.quiz.questions.values()
    ]
    answers = {answer for question in asked if not question.options for answer in question.chosen}
    if not answers:
        return []
    people = [*listed, *(person for _, _, person in marks.persons(store))]
    roster = Roster(people, " ".join({question.text for question in asked}))
    private, withdrawn = set(filter(roster.is_in, answers)), set[str]()
    for source in every if private else ():
        contents = {}
        for log in source.logs:
            for item, question in log.quiz.questions.items() if log.quiz else ():
                if log.quiz and not question.options and not private.isdisjoint(question.chosen):
                    log.quiz.questions[item] = question = _without_choices(question)
                    contents[log.steps[item].problem] = question.content(log.steps[item].problem)
        if contents:
            source.questions = [
                (one.from_results and contents.get(one.id)) or one for one in source.questions
            ]
            sources.save(store, source)
            withdrawn |= contents.keys()
    number = count(len(withdrawn), "question")
    return [f"Kept only the marks of {number} whose answers name a student."] if withdrawn else []


def _without_choices(question: QuizQuestion) -> QuizQuestion:
    return replace(question, chosen=("",) * len(question.chosen), answer="")


def _unaccented(text: str) -> str:
    return text if text.isascii() else re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text))
