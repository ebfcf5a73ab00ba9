"""Reading a table of results by its layout: what counts, what it is worth, and which answers are options."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePosixPath

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from kcdash.domain.quiz import MARKS, Quiz, QuizQuestion, text_key
from kcdash.errors import KcdashError
from kcdash.importing.files.tables import TableFile
from kcdash.importing.formats.quizzes.attempts import Attempts, read_attempts
from kcdash.importing.formats.quizzes.marks import Cells, Reshaped, answer_parts, reshape
from kcdash.importing.formats.quizzes.sheet import QuizLayout, Sheet, combinations, ranks, read_sheet
from kcdash.importing.formats.reader import Contents
from kcdash.words import count, listed, shorten

MAX_QUESTIONS = 20_000
MAX_QUIZZES = 2000
_COPY_NUMBER = re.compile(r"( ?\(\d{1,3}\)| - Copy| copy)+$")
_ADDED_BY_PLATFORM = re.compile(
    r"([ _](Quiz|Survey))?[ _]Student[ _]Analysis([ _]Report)?$|[-_](grades|responses|scores)$|\.download$"
    r"| \(Responses\)( - Form Responses \d+)?$| - Attempt Details$",
    re.IGNORECASE,
)

LONGEST_OPTION = 300
LONGEST_PHRASE = 150
USUAL_WRONG_OPTIONS = 4
SHARED = 0.75  # of the answers to a closed choice, at least this share were also given by someone else
MOST_OPTIONS = 32  # five boxes can be ticked in as many ways


def title_of(file_name: str) -> str:
    """A quiz's name, without what the platform and the browser add to that of its file."""
    stem = _COPY_NUMBER.sub("", PurePosixPath(file_name).stem)
    return _ADDED_BY_PLATFORM.sub("", stem).strip() or stem


def read_results(file: TableFile, layout: QuizLayout, sheet: Sheet | None = None) -> Contents:
    """The file's quizzes, with notes on all that was left out or assumed. `sheet` stands in for its rows."""
    sheet = sheet or read_sheet(file)
    attempts = read_attempts(sheet, layout)
    found = reshape(sheet, file.header, layout, attempts)
    spellings: dict[str, str] = {"": title_of(file.name)}
    titles = sheet.column(layout.quiz).map(
        lambda cell: spellings.setdefault(text_key(cell).rstrip("."), cell)
    )
    if len(found.questions) > MAX_QUESTIONS or len(titles.values) > MAX_QUIZZES:
        raise KcdashError(
            f"{file.name} has more than the limit of {MAX_QUESTIONS:,} questions or {MAX_QUIZZES:,} quizzes."
        )
    tally = _Tally(attempts.left_out)
    tally.left_out["empty row"] += int(attempts.kept.sum()) - len(np.unique(found.cells.row))
    quizzes = []
    for code, places in _split(titles.codes[found.cells.row]):
        if quiz := _quiz(titles.values[code], found.cells[places], found, layout, attempts, tally):
            quizzes.append(quiz)
    if not quizzes:
        raise KcdashError(" ".join([f"{file.name} has no marked answers.", *tally.sentences()]))
    notes = [f"{file.name}: {sentence[0].lower()}{sentence[1:]}" for sentence in tally.sentences()]
    return Contents(quizzes=quizzes, notes=notes + attempts.notes)


class _Tally:
    def __init__(self, left_out: Counter[str]) -> None:
        self.left_out = left_out
        self.unmarked: list[QuizQuestion] = []
        self.unmarked_answers = self.assumed_maximums = self.over_maximum = 0

    def sentences(self) -> list[str]:
        sentences = []
        if parts := [count(number, noun) for noun, number in self.left_out.items() if number]:
            sentences.append(f"Left out {listed(parts)}.")
        if self.unmarked:
            first = self.unmarked[0]
            sentences.append(
                f"Left out {count(len(self.unmarked), 'question')} that nobody has marked or with no "
                f"points to earn, holding {count(self.unmarked_answers, 'answer')}. The first is "
                f'"{shorten(first.text or first.name or first.slot, 60)}".'
            )
        if self.assumed_maximums:
            sentences.append(
                f"Took the highest mark as full marks on {count(self.assumed_maximums, 'question')}."
            )
        if self.over_maximum:
            sentences.append(f"Took {count(self.over_maximum, 'mark')} above the maximum as full marks.")
        return sentences


def _quiz(
    title: str, cells: Cells, found: Reshaped, layout: QuizLayout, attempts: Attempts, tally: _Tally
) -> Quiz | None:
    number = _attempt_numbers(cells, layout, attempts)
    _, firsts = combinations([attempts.student[cells.row], number, cells.question], len(number))
    if layout.ticked is None:
        tally.left_out["repeated mark"] += len(number) - len(firsts)
    cells, number = cells[firsts], number[firsts]
    student = attempts.student[cells.row]

    questions: list[QuizQuestion] = []
    share, blank = np.full(len(number), np.nan), cells.blank.copy()
    question_at, option = np.zeros((2, len(number)), np.int32)
    for code, places in _split(cells.question):
        its = cells[places]
        shares = _shares(its, layout, tally)
        question, option[places] = with_choices(
            found.questions[code], found.answers, np.maximum(its.answer, 0), student[places], shares == 1
        )
        all_zero = layout.zero_until_marked and not (shares > 0).any()
        waiting = all_zero and are_written(question, found.answers, its.answer)
        if waiting or np.isnan(its.points).all() or (its.out_of <= 0).all():
            tally.unmarked.append(question)
            tally.unmarked_answers += len(places)
            continue
        tally.left_out["unmarked answer"] += int(np.isnan(shares).sum())
        # An option that is only a picture has no text. If an empty answer earned points, it was one.
        if not (shares[its.answer == 0] > 0).any():
            blank[places] |= its.answer == 0
        share[places], question_at[places] = shares, len(questions)
        questions.append(question)
    if not questions:
        return None

    marked = ~np.isnan(share)
    people, student_at = np.unique(student[marked], return_inverse=True)
    rows = cells.row[marked]
    columns = [student_at, question_at[marked], number[marked], share[marked], blank[marked]]
    marks = pa.table(
        [*columns, pa.array(option[marked], mask=option[marked] < 0), attempts.time[rows]], MARKS.names
    )
    times = attempts.time[np.unique(rows)]
    times = np.sort(times[~np.isnat(times)])
    return Quiz(
        layout.platform,
        title,
        times[len(times) // 2].item() if len(times) else None,
        [attempts.people[one] for one in people],
        questions,
        marks.cast(MARKS),
        has_points=all(group.marks for group in layout.groups),
        numbers_attempts=bool(attempts.number[rows].all()),
        roster=attempts.people,
    )


def _attempt_numbers(cells: Cells, layout: QuizLayout, attempts: Attempts) -> NDArray[np.int32]:
    """The file's own if it has them all. Otherwise they are counted by time, and then by row."""
    if (own := attempts.number[cells.row]).all():
        return own
    student, order = attempts.student[cells.row], attempts.order[cells.row]
    if layout.row_is_attempt:
        return ranks(student, [order, cells.row])
    within, _ = combinations([student, cells.question], len(student))
    return ranks(within, [order] if layout.time or layout.ticked is not None else [cells.row])


def _shares(cells: Cells, layout: QuizLayout, tally: _Tally) -> NDArray[np.float64]:
    """Each response's share of one question's points: NaN if it has no mark, or there are none to earn."""
    out_of = cells.out_of.copy()
    if (unstated := np.isnan(out_of) & ~np.isnan(cells.points)).any():
        # In a table of one's own, a highest mark of 0.5 is partial credit. On a platform it may be all.
        out_of[unstated] = max(cells.points[unstated].max(), 0 if layout.platform else 1) or 1
        tally.assumed_maximums += int(out_of[unstated][0] != 1)
    out_of[out_of <= 0] = np.nan
    shares = cells.points / out_of
    tally.over_maximum += int((shares > 1.01).sum())
    return np.where(cells.blank, 0, shares.clip(0, 1))


def _split(codes: NDArray[np.int32]) -> list[tuple[int, NDArray[np.intp]]]:
    """Each code that occurs, with the places where it does."""
    order = np.argsort(codes, kind="stable")
    values, starts = np.unique(codes[order], return_index=True)
    return list(zip(values.tolist(), np.split(order, starts[1:]), strict=False))


def with_choices(
    question: QuizQuestion,
    texts: Sequence[str],
    answers: NDArray[np.int32],
    students: NDArray[np.int32],
    full_marks: NDArray[np.bool_],
) -> tuple[QuizQuestion, NDArray[np.int32]]:
    """The question with its `chosen`, and each response's place among those, or -1.

    The arrays have a value for each response to the question. `answers` indexes `texts`, where 0 is none.
    An answer is an option if the file lists it as one, or calls the question a choice. Otherwise it takes a
    question that is plainly closed, and several students who gave that answer word for word.
    """
    pairs = np.unique(answers.astype(np.int64) << 32 | students)
    givers = Counter((pairs >> 32).tolist())
    del givers[0]
    if question.options:
        options = {code: text for code in givers if (text := _as_listed(texts[code], question.options))}
    elif question.is_choice is not None:
        options = {code: texts[code] for code in givers if question.is_choice}
    else:
        options = {code: texts[code] for code in givers if givers[code] > 1 and _is_short(texts[code])}
        shared = sum(givers[code] for code in options) >= SHARED * givers.total()
        # Where any answer earns the points, as in a survey, students wrote what they liked.
        few_right = len(options.keys() & set(answers[full_marks].tolist())) <= max(len(options) / 2, 1)
        if len(options) > MOST_OPTIONS or not shared or not few_right:
            options = {}
    places = np.full(len(answers), -1, np.int32)
    chosen = tuple(sorted(set(options.values())))
    for code, text in options.items():
        places[answers == code] = bisect_left(chosen, text)
    right = [text for place, text in enumerate(chosen) if full_marks[places == place].all()]
    answer = question.answer or (right[0] if len(right) == 1 else "")
    return replace(question, chosen=chosen, answer=answer), places


def are_written(question: QuizQuestion, texts: Sequence[str], answers: NDArray[np.int32]) -> bool:
    """Whether the answers are plainly no options: a few short ones might be, though each was given once."""
    given = [texts[code] for code in np.unique(answers[answers > 0])]
    is_prose = any(len(text) > LONGEST_PHRASE or "\n" in text for text in given)
    is_varied = is_prose or len(given) > USUAL_WRONG_OPTIONS
    return (is_varied and not question.chosen) if question.is_choice is None else not question.is_choice


def _as_listed(answer: str, options: Sequence[str]) -> str:
    """The options that make up the answer, in their listed order. Empty if anything else is in it."""
    parts = answer_parts(answer)
    found = {option: its for option in options if (its := answer_parts(option)) <= parts}
    whole = [option for option, its in found.items() if its == parts]
    return "; ".join(whole[:1] or found) if frozenset().union(*found.values()) == parts else ""


def _is_short(text: str) -> bool:
    return len(text) <= LONGEST_OPTION and "\n" not in text
