"""A table of results in memory, column by column, and the layout by which a platform describes it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import zip_longest

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from kcdash.domain.quiz import QuizQuestion
from kcdash.domain.source import Names
from kcdash.errors import KcdashError
from kcdash.importing.files.scan import Coded
from kcdash.importing.files.tables import TableFile
from kcdash.importing.files.values import MISSING

MAX_RESULTS_MB = 100
MAX_COLUMNS = 5000
MAX_CELLS = 20_000_000
# What R, Excel and the platforms write in a cell that holds nothing. "None" may be an answer or a name.
NOTHING = frozenset(MISSING.to_pylist()) - {"None"}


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


@dataclass
class Sheet:
    name: str
    lines: NDArray[np.int32]  # the line of the file on which each row starts
    columns: list[Coded[str]]  # without the spaces around cells

    def __len__(self) -> int:
        return len(self.lines)

    def column(self, number: int | None) -> Coded[str]:
        """All empty for None."""
        return Coded(np.zeros(len(self), np.int32), [""]) if number is None else self.columns[number]

    def cells(self, numbers: Sequence[int | None]) -> Coded[tuple[str, ...]]:
        """Each row's cells in these columns."""
        columns = [self.column(number) for number in numbers]
        codes, first_rows = combinations([column.codes for column in columns], len(self))
        values = [[column.values[code] for code in column.codes[first_rows].tolist()] for column in columns]
        return Coded(codes, list(zip(*values, strict=True)) if values else [()])

    def take(self, rows: NDArray[np.intp]) -> "Sheet":
        """These rows. Row -1 is an empty one."""
        columns = [
            Coded(np.append(one.codes, len(one.values))[rows].astype(np.int32), [*one.values, ""])
            for one in self.columns
        ]
        return Sheet(self.name, self.lines[rows], columns)


def read_sheet(file: TableFile) -> Sheet:
    """Every row but the empty ones and repeats of the header."""
    width = len(file.header)
    if file.size > MAX_RESULTS_MB * 10**6:
        raise KcdashError(f"{file.name} is over the limit of {MAX_RESULTS_MB} MB for a quiz's results.")
    check_width(file)
    lines: list[int] = []
    blocks: list[list[pa.Array]] = [[] for _ in range(width)]
    for first_line, block in file.body():
        rows = []
        for line, row in file.parse(first_line, block):
            if any(map(str.strip, row)) and row != file.header:
                lines.append(line)
                rows.append(row)
                if len(lines) * width > MAX_CELLS:
                    raise KcdashError(f"{file.name} has more than the limit of {MAX_CELLS:,} cells.")
        for column, cells in zip(blocks, zip_longest(file.header, *rows, fillvalue=""), strict=True):
            column.append(pa.array(cells[1:], pa.string()))
    if not lines:
        raise KcdashError(f"{file.name} has a header, but no results.")
    return Sheet(file.name, np.array(lines, np.int32), [_coded(column) for column in blocks])


def check_width(file: TableFile) -> None:
    if len(file.header) > MAX_COLUMNS:
        raise KcdashError(f"{file.name} has more than the limit of {MAX_COLUMNS:,} columns.")


def combinations(keys: Sequence[np.ndarray], length: int) -> tuple[NDArray[np.int32], NDArray[np.intp]]:
    """A code for each row, equal where all keys are and rising with them, and the first row of each code."""
    order = np.lexsort(keys[::-1]) if keys else np.arange(length)
    starts = np.arange(length) == 0
    for key in keys:
        starts[1:] |= key[order[1:]] != key[order[:-1]]
    codes = np.empty(length, np.int32)
    codes[order] = np.cumsum(starts) - 1
    return codes, order[starts]


def ranks(within: np.ndarray, by: Sequence[np.ndarray]) -> NDArray[np.int32]:
    """Each row's rank by these keys among the rows with its value of `within`, from 1. Ties share a rank."""
    codes, first_rows = combinations([within, *by], len(within))
    groups = within[first_rows]
    return (codes - np.searchsorted(groups, groups)[codes] + 1).astype(np.int32)


def _coded(blocks: list[pa.Array]) -> Coded[str]:
    column = pa.concat_arrays(blocks).dictionary_encode()
    return Coded(column.indices.to_numpy(), column.dictionary.to_pylist()).map(str.strip)
