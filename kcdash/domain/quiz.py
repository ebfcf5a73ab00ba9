"""One quiz's results from a learning platform, before any rule turns its marks into outcomes."""

import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

import pyarrow as pa

from kcdash.domain.question import Part, Question

# A row for each student, attempt and question, in that order. Unfinished and unmarked work has no row.
MARKS = pa.schema(
    {
        "student": pa.int32(),  # indexes `Quiz.students`
        "question": pa.int32(),  # indexes `Quiz.questions`
        "attempt": pa.int32(),  # from 1: the file's own number, or else counted by time
        "share": pa.float32(),  # of the question's points, from 0 to 1
        "blank": pa.bool_(),  # the student saw the question and gave no answer
        "option": pa.int32(),  # indexes the question's `chosen`; null for any other answer
        "time": pa.timestamp("us"),  # of the attempt; null if the file has none
    }
)


class Person(NamedTuple):
    """Every identifier that a file has for a student. Those it lacks are empty: all, if it is anonymous."""

    id: str = ""  # the platform's own
    institution_id: str = ""  # such as Canvas's sis_id or Moodle's ID number
    username: str = ""
    address: str = ""  # in lower case
    name: str = ""


@dataclass(frozen=True)
class QuizQuestion:
    """What a file of results says about a question. What it does not say is empty."""

    slot: str  # its place or heading, such as "Q. 1". It means nothing outside its quiz
    id: str = ""  # the platform's own, which a copy of the course changes
    name: str = ""  # as its author called it
    text: str = ""
    options: tuple[str, ...] = ()  # all that it offers, if the file lists them
    answer: str = ""
    chosen: tuple[str, ...] = ()  # the options that students chose; "" for one that was withdrawn as private
    is_choice: bool | None = None  # whether students pick their answer, if the file says
    labels: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # KC names, by model
    place: str = ""  # as in `Question`

    def content(self, problem: str, step: str = "") -> Question | None:
        """Its text as the question of that item, until a question bank gives the whole question."""
        if not (self.text or self.place):
            return None
        chosen = tuple(filter(None, self.chosen))
        options = self.options or (chosen if len(chosen) > 1 else ())
        return Question(
            f"{problem}/{step}" if step else problem,
            (Part("text", self.text),) if self.text else (),
            problem,
            step,
            options=tuple((Part("text", option),) for option in options),
            answer=self.answer,
            from_results=True,
            inferred_options=not self.options,
            place=self.place,
        )


@dataclass
class Quiz:
    platform: str  # "Canvas", "Moodle", "Blackboard", or empty for any other table
    title: str  # from the file's name, without what the platform and the browser add, or from a column
    taken: datetime | None  # the median time of its attempts
    students: list[Person]
    questions: list[QuizQuestion]
    marks: pa.Table  # with the schema MARKS
    # False if the file has no marks, so that `share` only tells whether an answer is the right one.
    has_points: bool = True
    numbers_attempts: bool = False  # whether `attempt` is the platform's own count
    roster: Sequence[Person] = ()  # everyone whom the file lists, with or without marks


def text_key(text: str) -> str:
    """Equal for one text as different exports write it, which change its spacing and its case."""
    return "".join(unicodedata.normalize("NFKC", text).casefold().split())
