"""Recognising a student across quiz files, whichever identifiers each file has."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

import numpy as np

from kcdash.digest import digest
from kcdash.domain.quiz import Person, Quiz, text_key

# The identifiers that a platform's files always have come first, so that any of its files gives the same id.
_IDENTIFIERS = ("id", "address", "username", "institution_id")


class Roll:
    """A student keeps the id that the course first gave them. Their half and pseudonym follow from it."""

    def __init__(self, known: Iterable[tuple[str, str, Person]]) -> None:
        """`known` are the id, the platform and the identifiers of students whom the course has."""
        self._by_key: dict[tuple[str, str], str] = {}
        self._by_name: dict[str, set[str]] = defaultdict(set)
        self._platform_ids: dict[tuple[str, str], str] = {}
        self._seen: dict[tuple[str, Person], str] = {}
        for student, platform, person in known:
            self._note(student, platform, person)

    def ids(self, quiz: Quiz) -> list[str]:
        """The course's id for each of the quiz's students. No two get the same."""
        made_up = _anonymous_ids(quiz) if not all(map(any, quiz.students)) else []
        found = [
            self._seen.get((quiz.platform, person)) or self._find(quiz.platform, person) or made_up[number]
            for number, person in enumerate(quiz.students)
        ]
        taken: set[str] = set()
        for number, person in enumerate(quiz.students):
            if found[number] in taken:
                own = _own_id(person)
                found[number] = own if own not in found else f"{own} ({digest(person, number)[:6]})"
            taken.add(found[number])
            if any(person) and (quiz.platform, person) not in self._seen:
                self._note(found[number], quiz.platform, person)
        return found

    def _find(self, platform: str, person: Person) -> str:
        for key in _keys(platform, person):
            student = self._by_key.get(key, "")
            if student and (
                not person.id or self._platform_ids.get((student, platform), person.id) == person.id
            ):
                return student
        if person.name:
            # A name counts only where one of the two files has nothing else, and only one student has it.
            namesakes = self._by_name.get(text_key(person.name), set())
            for student in namesakes if len(namesakes) == 1 else ():
                if _own_id(person) == person.name or text_key(student) == text_key(person.name):
                    return student
        return _own_id(person)

    def _note(self, student: str, platform: str, person: Person) -> None:
        self._seen.setdefault((platform, person), student)
        for key in _keys(platform, person):
            self._by_key.setdefault(key, student)
        if person.id:
            self._platform_ids.setdefault((student, platform), person.id)
        if person.name:
            self._by_name[text_key(person.name)].add(student)


def is_anonymous(quiz: Quiz) -> bool:
    return not any(map(any, quiz.students))


def _own_id(person: Person) -> str:
    return next(filter(None, (getattr(person, field) for field in _IDENTIFIERS)), person.name)


def _keys(platform: str, person: Person) -> Iterator[tuple[str, str]]:
    """A platform's own ids mean nothing on another. One platform's user name may be another's address."""
    if person.id:
        yield f"id in {platform}", person.id
    for value in (person.address, person.username, person.institution_id):
        if value:
            yield "", value.casefold()


def _anonymous_ids(quiz: Quiz) -> list[str]:
    """They follow from the quiz and the time of an attempt, so a fresh download gives the same ones."""
    first_rows = np.searchsorted(quiz.marks["student"].to_numpy(), np.arange(len(quiz.students)))
    times = quiz.marks["time"].take(np.minimum(first_rows, len(quiz.marks) - 1)).to_pylist()
    quiz_key = min(question.id or question.text or quiz.title for question in quiz.questions)
    alike: Counter[object] = Counter()
    found = []
    for time in times:
        alike[time] += 1
        found.append(f"Anonymous {digest(quiz_key, str(time), alike[time])[:12]}")
    return found
