"""What a mark is worth: points out of a maximum, a percentage or a word."""

import math
import re
from dataclasses import dataclass, fields
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kcdash.domain.outcome import Outcome
from kcdash.domain.quiz import text_key
from kcdash.domain.source import Names
from kcdash.errors import KcdashError
from kcdash.importing.files.values import number
from kcdash.importing.formats.column_roles import as_outcome
from kcdash.importing.formats.quizzes.layout import Group, QuizLayout
from kcdash.importing.formats.quizzes.sheet import NOTHING, Sheet

_PARTLY = {"partial", "partially correct", "partly correct", "partial credit"}
_SKIPPED = {"skipped", "unanswered", "not answered", "no answer", "omitted", "blank"}
_WAITING = re.compile(
    r"(needs|requires) grading|(un|not (yet )?)(graded|marked)|pending|absent|excused|ex|-+( ?/ ?[\d.,]+)?"
)
_OUT_OF = re.compile(r" ?/ ?| out of ")


class Mark(NamedTuple):
    points: float  # NaN for no mark
    out_of: float = math.nan  # if the mark itself says
    blank: bool = False


@dataclass
class Cells:
    """Each array has a value for each question that a student was given in an attempt."""

    row: NDArray[np.intp]  # of the sheet
    question: NDArray[np.int32]
    points: NDArray[np.float64]  # NaN for no mark
    out_of: NDArray[np.float64]  # NaN if the file does not say
    blank: NDArray[np.bool_]  # the file says in so many words that there was no answer
    answer: NDArray[np.int32]  # indexes `Reshaped.answers`; -1 if the file has no column for it

    def __getitem__(self, which: np.ndarray) -> "Cells":
        return Cells(*(getattr(self, field.name)[which] for field in fields(self)))


@lru_cache(maxsize=4096)
def read_mark(text: str) -> Mark | None:
    """None if the text is no mark, and no usual way of saying that there is none."""
    words = " ".join(text.casefold().split())
    if text in NOTHING or _WAITING.fullmatch(words):
        return Mark(math.nan)
    if (points := number(words)) is not None:
        return Mark(points)
    if words.endswith("%") and (points := number(words[:-1])) is not None:
        return Mark(points, 100)
    parts = [number(part) for part in _OUT_OF.split(words, 2)]
    if len(parts) == 2 and parts[0] is not None and parts[1] is not None:
        return Mark(parts[0], parts[1])
    if words in _PARTLY or words in _SKIPPED:
        return Mark(0.5, 1) if words in _PARTLY else Mark(0, 1, blank=True)
    outcome = as_outcome(words)
    if outcome is None or outcome == Outcome.UNKNOWN:
        return None
    return Mark(float(outcome == Outcome.CORRECT), 1)


def score(
    sheet: Sheet,
    layout: QuizLayout,
    group: Group,
    kept: NDArray[np.bool_],
    question: NDArray[np.int32],
    answer: NDArray[np.int32],
) -> Cells:
    """A group's `kept` rows. There, a cell that is no mark stops the reading of an unknown table."""
    answers = sheet.column(group.answer)
    if group.marks:
        texts = sheet.cells(group.marks).map(lambda cells: _first_filled(cells, layout))
    else:
        texts = sheet.cells([group.answer, group.right_answer]).map(_judged)
    read = [
        Mark(math.nan, blank=True) if text in layout.no_answer else read_mark(text) for text in texts.values
    ]
    unreadable = np.array([mark is None for mark in read])[texts.codes] & kept
    if unreadable.any() and not layout.platform:  # a platform says "Requires grading" in any language
        row = unreadable.argmax()
        raise KcdashError(
            f'Line {sheet.lines[row]:,} of {sheet.name} has "{texts.values[texts.codes[row]][:40]}" where a '
            "mark belongs: write points, a percentage, or a word such as correct."
        )
    points, out_of, blank = np.array([mark or Mark(math.nan) for mark in read], float)[texts.codes].T
    stated = [number(text) for text in sheet.column(group.out_of_column).values]
    stated_out_of = np.array([group.out_of if one is None else one for one in stated], float)
    out_of = np.where(np.isnan(out_of), stated_out_of[sheet.column(group.out_of_column).codes], out_of)
    blank = (blank > 0) | (answers.per_row(layout.no_answer.__contains__, bool) & ~(points > 0))
    # There is a mark, an answer or a word that marking is to come.
    attempted = texts.per_row(_is_filled, bool) | answers.per_row(_is_filled, bool) | blank
    cells = Cells(np.arange(len(sheet)), question, points, out_of, blank, answer)
    return cells[kept & attempted & (question >= 0)]


@lru_cache(maxsize=4096)
def answer_parts(answer: str) -> frozenset[str]:
    """The options in an answer such as "red; blue", whose order means nothing."""
    return frozenset(filter(None, map(text_key, answer.split(";"))))


def _is_filled(cell: str) -> bool:
    return cell not in NOTHING


def _first_filled(cells: Names, layout: QuizLayout) -> str:
    return next((cell for cell in cells if _is_filled(cell) or cell in layout.no_answer), "")


def _judged(cells: Names) -> str:
    """A mark for an answer, from comparing it with the right one."""
    answer, right = cells
    if right in NOTHING:
        return ""
    same_number = number(answer) is not None and number(answer) == number(right)
    return "1/1" if same_number or answer_parts(answer) == answer_parts(right) else "0/1"
