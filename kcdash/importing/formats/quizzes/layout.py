"""The description of a file of results: all that a platform has to give."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from kcdash.domain.quiz import QuizQuestion
from kcdash.domain.source import Names


@dataclass(frozen=True)
class Group:
    """The columns of one question. A table with a row for each answer has a single group."""

    # The question, or how to tell it from a row's cells in `about`. None stands for no question.
    question: QuizQuestion | Callable[[Names], QuizQuestion | None]
    about: Sequence[int | None] = ()
    marks: Sequence[int] = ()  # the first that is filled counts
    out_of: float | None = None  # with no maximum here, in a column or in the mark, the highest mark is one
    out_of_column: int | None = None
    answer: int | None = None
    right_answer: int | None = None  # judges the answer if there are no marks
    skill: int | None = None


@dataclass(frozen=True)
class QuizLayout:
    platform: str
    person: Mapping[str, Sequence[int]]  # by field of `Person`. A name may take two columns
    groups: Sequence[Group]
    student: int | None = None  # the column that tells students apart, if not all of `person` together
    time: Sequence[int] = ()  # one column, or a date's and a clock's
    attempt: int | None = None
    quiz: int | None = None  # for a file that holds several
    row_is_attempt: bool = True  # and not one answer
    ticked: int | None = None  # for a row for each option: says whether the student chose that option
    # From a row's cells in `state`: why it is left out, as a noun such as "unfinished attempt", or "".
    state: Sequence[int | None] = ()
    left_out: Callable[[Names], str] = lambda cells: ""
    no_answer: frozenset[str] = frozenset()  # stands for a blank, as a mark or an answer
    anonymous_rows: bool = False  # a row that names nobody is an attempt, and not a summary
    draws_numbers: bool = False  # a question may have other numbers for each student
    zero_until_marked: bool = False  # a written answer scores 0 while it waits to be marked
