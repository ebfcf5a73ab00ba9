"""From any layout to a row for each response."""

import re
from collections import defaultdict
from dataclasses import dataclass, fields, replace

import numpy as np
from numpy.typing import NDArray

from kcdash.domain.quiz import QuizQuestion, text_key
from kcdash.importing.files.kc_columns import kc_names
from kcdash.importing.files.scan import Coded
from kcdash.importing.formats.quizzes.attempts import Attempts
from kcdash.importing.formats.quizzes.layout import Group, QuizLayout
from kcdash.importing.formats.quizzes.marks import Cells, score
from kcdash.importing.formats.quizzes.sheet import NOTHING, Sheet, combinations, ranks
from kcdash.importing.formats.skill_lists import split_lists

TICKED, UNTICKED = "checked", "unchecked"
MOST_VERSIONS = 10
_NUMBER = re.compile(r"-?\d+(?:[.,]\d+)?")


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
        versions[_NUMBER.sub("0", question.text)].add(question.text)
    first = {pattern: min(texts) for pattern, texts in versions.items() if len(texts) > MOST_VERSIONS}
    questions = [
        QuizQuestion(one.slot, text=text) if one and (text := first.get(_NUMBER.sub("0", one.text))) else one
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
