"""From any layout to a row for each response, with its mark: points, a percentage or a word."""

import math
import re
from collections import defaultdict
from dataclasses import dataclass, fields, replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kcdash.domain.outcome import Outcome
from kcdash.domain.quiz import QuizQuestion, text_key
from kcdash.domain.source import Names
from kcdash.errors import KcdashError
from kcdash.importing.files.kc_columns import kc_names, split_lists
from kcdash.importing.files.scan import Coded
from kcdash.importing.files.values import number
from kcdash.importing.formats.column_roles import as_outcome
from kcdash.importing.formats.quizzes.attempts import Attempts
from kcdash.importing.formats.quizzes.sheet import NOTHING, Group, QuizLayout, Sheet, combinations, ranks

_PARTLY = {"partial", "partially correct", "partly correct", "partial credit"}
_SKIPPED = {"skipped", "unanswered", "not answered", "no answer", "omitted", "blank"}
_WAITING = re.compile(
    r"(needs|requires) grading|(un|not (yet )?)(graded|marked)|pending|absent|excused|ex|-+( ?/ ?[\d.,]+)?"
)
_OUT_OF = re.compile(r" ?/ ?| out of ")

TICKED, UNTICKED = "checked", "unchecked"
MOST_VERSIONS = 10
_DRAWN_NUMBER = re.compile(r"-?\d+(?:[.,]\d+)?")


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


@dataclass
class Reshaped:
    cells: Cells
    questions: list[QuizQuestion]
    answers: list[str]  # the first is empty


def reshape(sheet: Sheet, header: list[str], layout: QuizLayout, attempts: Attempts) -> Reshaped:
    """The cells of all groups. A question is the same in whichever group it turns up."""
    known: dict[object, int] = {}
    questions: list[QuizQuestion] = []
    answers = {"": 0}
    stacked = []
    for place, group in enumerate(layout.groups):
        asked = _asked(sheet, group)
        if layout.draws_numbers:
            asked = _without_drawn_numbers(asked)
        codes = []
        for question in asked.values:
            key = question and _identity(question, place if question is group.question else None)
            if question and key not in known:
                known[key] = len(questions)
                questions.append(question)
            codes.append(known.get(key, -1))
        numbers = np.array(codes, np.int32)[asked.codes]
        given = _answers(sheet, layout, group, attempts, numbers)
        answer = given.per_row(lambda text: -1 if text is None else answers.setdefault(text, len(answers)))
        stacked.append(score(sheet, layout, group, attempts.kept, numbers, answer))
    cells = Cells(*(np.concatenate([getattr(one, field.name) for one in stacked]) for field in fields(Cells)))
    questions = _part_lookalikes(cells, questions)
    if (skill := layout.groups[0].skill) is not None:
        questions = _with_skills(questions, cells, sheet.column(skill), header[skill])
    return Reshaped(cells, questions, list(answers))


def _asked(sheet: Sheet, group: Group) -> Coded[QuizQuestion | None]:
    describe = group.question
    if isinstance(describe, QuizQuestion):
        return Coded(np.zeros(len(sheet), np.int32), [describe])
    about = sheet.cells(group.about)
    return Coded(about.codes, [describe(cells) for cells in about.values])


def _without_drawn_numbers(asked: Coded[QuizQuestion | None]) -> Coded[QuizQuestion | None]:
    """Many versions that differ only in their numbers become one question, with the text of the first."""
    versions: dict[str, set[str]] = defaultdict(set)
    for question in filter(None, asked.values):
        versions[_DRAWN_NUMBER.sub("0", question.text)].add(question.text)
    first = {pattern: min(texts) for pattern, texts in versions.items() if len(texts) > MOST_VERSIONS}
    questions = [
        QuizQuestion(one.slot, text=text)
        if one and (text := first.get(_DRAWN_NUMBER.sub("0", one.text)))
        else one
        for one in asked.values
    ]
    return Coded(asked.codes, questions)


def _identity(question: QuizQuestion, place: int | None) -> object:
    if not (question.id or question.name or question.text):
        return place, question.slot
    options = frozenset(map(text_key, question.options))
    return place, question.id, question.name, text_key(question.text), options


def _answers(
    sheet: Sheet, layout: QuizLayout, group: Group, attempts: Attempts, questions: NDArray[np.int32]
) -> Coded[str | None]:
    """Each row's answer: empty for none, and None if the file does not say."""
    column = sheet.column(group.answer)
    if group.answer is None:
        return column.map(lambda cell: None)
    if layout.ticked is None:
        return column.map(lambda cell: "" if cell in layout.no_answer or cell in ("", "NA") else cell)
    keys: list[np.ndarray] = [attempts.student, attempts.number, attempts.order, questions]
    responses, first_rows = combinations(keys, len(sheet))
    ticks = sheet.column(layout.ticked).map(str.casefold)
    chosen: dict[int, list[str]] = defaultdict(list)
    for response, tick, option in zip(responses.tolist(), ticks.codes, column.codes, strict=True):
        if ticks.values[tick] in (TICKED, UNTICKED):
            chosen[response] += [column.values[option]] if ticks.values[tick] == TICKED else []
    joined = Coded(responses, list(range(len(first_rows))))
    return joined.map(lambda response: "; ".join(sorted(chosen[response])) if response in chosen else None)


def _part_lookalikes(cells: Cells, questions: list[QuizQuestion]) -> list[QuizQuestion]:
    """Questions of one attempt that read alike, as some with pictures do, become separate in `cells`."""
    length = len(cells.row)
    occurrence = ranks(combinations([cells.row, cells.question], length)[0], [np.arange(length)])
    codes, first_cells = combinations([cells.question, occurrence], length)
    parted = [
        replace(questions[question], slot=f"{questions[question].slot} ({number})")
        if number > 1
        else questions[question]
        for question, number in zip(cells.question[first_cells], occurrence[first_cells], strict=True)
    ]
    cells.question = codes
    return parted


def _with_skills(
    questions: list[QuizQuestion], cells: Cells, skills: Coded[str], model: str
) -> list[QuizQuestion]:
    written: list[list[str]] = [[] for _ in questions]
    pairs = zip(cells.question.tolist(), skills.codes[cells.row].tolist(), strict=True)
    for question, skill in dict.fromkeys(pairs):
        if skills.values[skill] not in NOTHING:
            written[question].append(skills.values[skill])
    tags, _ = split_lists([kc_names(names) for names in written])
    return [replace(question, labels={model: names}) for question, names in zip(questions, tags, strict=True)]
