"""Moodle's Grades report, which has the marks, and its Responses report, which has questions and answers.

Either loads alone. Imported together, the two reports of one quiz are joined row by row. The Responses report
has a summary of each question: its text, with the options in that student's order.
"""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable
from dataclasses import replace
from functools import partial

import numpy as np

from kcdash.domain.quiz import QuizQuestion
from kcdash.domain.source import Names
from kcdash.errors import KcdashError
from kcdash.importing.files.input_file import InputFile
from kcdash.importing.files.tables import TableFile
from kcdash.importing.files.values import number
from kcdash.importing.formats.quizzes.attempts import SUMMARY_ROW, UNFINISHED, person_columns
from kcdash.importing.formats.quizzes.marks import answer_parts
from kcdash.importing.formats.quizzes.results import read_results, title_of
from kcdash.importing.formats.quizzes.sheet import NOTHING, Group, QuizLayout, Sheet, read_sheet
from kcdash.importing.formats.reader import Contents, Upload, table_reader
from kcdash.progress import Progress
from kcdash.words import count, shorten

_TOTAL = re.compile(r"[^\d/]+/\s*\d[\d.,]*")  # Grade/10.00
_MARK = re.compile(
    r"([^\d\s/]{1,8})\s*([^/]{1,20}?)\s*/\s*(\d[\d.,]*)"
)  # Q. 2(a) /2.00: the number is free text
_NUMBERED = re.compile(r"(?i:(question|response|right.answer)[\s._]*(.+))|(\D+)[\s._](\S+)|(\D+)(\d\S*)")
_GUARD = re.compile(r"^'(?=[=+@-])")  # against spreadsheets' formulas
_ENGLISH = ("question", "response", "right answer")
_LEADING = 6  # two names, the state, and three columns of times

_MATCHING = re.compile(r"\{(.*)\} -> \{(.*)\}$", re.DOTALL)
_GAP = re.compile(r"(?<=\{)[^{}]*; [^{}]*(?=\})")  # of a cloze question
# A download has three spaces where the summary had a line break, which a spreadsheet may have cut to one.
_BREAKS = (r"(?:\s\s+|\n)", r"\s", "")
_COLONS_TRIED = 20


def _total(table: TableFile) -> int | None:
    return next((column for column, name in enumerate(table.header) if _TOTAL.fullmatch(name)), None)


def _times(table: TableFile) -> tuple[int, int] | None:
    """The columns of an attempt's start and end. In any language, they and its length precede the grade."""
    started, completed, total = (
        table.column("Started on", "Started"),
        table.column("Completed"),
        _total(table),
    )
    if started is not None and completed is not None:
        return started, completed
    if total is None or total < _LEADING:
        return None
    ends = [row[total - 2] for row in table.preview if len(row) > total]
    return (total - 3, total - 2) if any(re.search(r"\d\d[:.h]\d\d", cell) for cell in ends) else None


def _mark_groups(table: TableFile) -> dict[str, Group]:
    """The questions come last, under one word. The total and any other grade items have other names."""
    columns = range((_total(table) or 0) + 1, len(table.header))
    headings = [(column, found) for column in columns if (found := _MARK.fullmatch(table.header[column]))]
    return {
        found[2]: Group(QuizQuestion(f"Q. {found[2]}"), marks=[column], out_of=number(found[3]))
        for column, found in headings
        if found[1] == headings[-1][1][1]
    }


def _answer_columns(table: TableFile) -> dict[str, list[int | None]]:
    """By slot, the columns of the question, the response and the right answer."""
    numbered: dict[str, dict[str, int]] = defaultdict(dict)
    for column, name in enumerate(table.header):
        if found := _NUMBERED.fullmatch(name):
            word, slot = filter(None, found.groups())
            numbered[slot][re.sub(r"[\W_]+", " ", word.casefold())] = column
    slots: dict[str, list[int | None]] = {}
    for slot, columns in numbered.items():
        if len(columns) == len(_ENGLISH) and "response" not in columns:
            slots[slot] = list(columns.values())
        elif "question" in columns or "response" in columns:
            slots[slot] = list(map(columns.get, _ENGLISH))
    return slots


def _answer_groups(
    table: TableFile, sheet: Sheet, first_column: int = 0
) -> tuple[dict[str, Group], list[str]]:
    """With the table's columns numbered from `first_column`, and a note on slots of several questions."""
    groups, split = {}, []
    for slot, columns in _answer_columns(table).items():
        text, answer, right = (None if column is None else first_column + column for column in columns)
        own = slot_questions(f"Q. {slot}", sheet.cells(columns[::2]).values)
        groups[slot] = Group(own.get, [text, right], answer=answer, right_answer=right)
        split += [f"Q. {slot}"] * (len({(one.text, one.options) for one in own.values() if one.text}) > 1)
    note = (
        f"{table.name}: students saw different questions in {shorten(', '.join(split), 80)}. Each is an "
        "item, unless many differ only in their numbers. That is right if the quiz draws at random there."
    )
    return groups, [note] * bool(split)


def _read_sheet(table: TableFile) -> Sheet:
    sheet = read_sheet(table)
    for at, column in enumerate(sheet.columns):
        if any(cell[:1] == "'" for cell in column.values):
            sheet.columns[at] = column.map(partial(_GUARD.sub, ""))
    return sheet


def _is_grades(table: TableFile, upload: Upload) -> bool:
    return bool(_mark_groups(table)) and _times(table) is not None


def _is_responses(table: TableFile, upload: Upload) -> bool:
    return _times(table) is not None and not _mark_groups(table) and bool(_answer_columns(table))


def _left_out(cells: Names) -> str:
    started, completed = (any(map(str.isdigit, cell)) for cell in cells)
    if completed:
        return ""
    if started:
        return UNFINISHED
    return "absent student" if cells[0] == "-" else SUMMARY_ROW


def _layout(table: TableFile, groups: dict[str, Group]) -> QuizLayout:
    times = _times(table)
    assert times is not None  # as it was recognised
    names = [column for column, name in enumerate(table.header) if name][:2]
    return QuizLayout(
        "Moodle",
        {"name": names[::-1], **person_columns(table)},
        list(groups.values()),
        time=times[:1],
        state=times,
        left_out=_left_out,
        no_answer=frozenset("-"),
        draws_numbers=True,
    )


def _finished_attempts(table: TableFile, sheet: Sheet) -> dict[tuple[Names, int], int]:
    """The row of each, by its student, its times, and its place among the rows that share those."""
    layout = _layout(table, {})
    cells = sheet.cells([*layout.person["name"], *layout.person.get("address", ()), *layout.state])
    seen: Counter[int] = Counter()
    rows = {}
    for row, code in enumerate(cells.codes.tolist()):
        seen[code] += 1
        if not _left_out(cells.values[code][-2:]):
            rows[cells.values[code], seen[code]] = row
    return rows


def _sheets(upload: Upload) -> dict[TableFile, Sheet]:
    """Those that were read to find partners, until their quiz is read."""
    return {}


def _partners(upload: Upload) -> dict[InputFile, TableFile]:
    """For each report that has one, the other report of its quiz: the one with mostly the same attempts."""
    tables = [table for file in upload.files if (table := upload.table(file))]
    grades = [table for table in tables if _is_grades(table, upload)]
    responses = [table for table in tables if _is_responses(table, upload)]
    if not grades or not responses:
        return {}
    sheets = upload.once(_sheets)
    sheets |= {one: _read_sheet(one) for one in grades + responses}
    attempts = {one: set(map(hash, _finished_attempts(one, sheet))) for one, sheet in sheets.items()}
    slots = {one: set(_mark_groups(one) or _answer_columns(one)) for one in attempts}
    titles = {one: title_of(one.name) for one in attempts}
    partners: dict[InputFile, TableFile] = {}
    pairs = ((one, other) for one in grades for other in responses if slots[one] == slots[other])
    for one, other in sorted(pairs, key=lambda pair: titles[pair[0]] != titles[pair[1]]):
        if one.source not in partners and other.source not in partners:
            fewer, more = sorted((attempts[one], attempts[other]), key=len)
            if 2 * len(fewer & more) >= len(fewer):
                partners |= {one.source: other, other.source: one}
    return partners


def _read_grades(table: TableFile, upload: Upload, progress: Progress) -> Contents:
    partner, sheets = upload.once(_partners).get(table.source), upload.once(_sheets)
    groups, sheet = _mark_groups(table), sheets.pop(table, None) or _read_sheet(table)
    if partner is None:
        contents = read_results(table, _layout(table, groups), sheet)
        contents.notes.append(
            f"{table.name} has no question text. For that, import it together with the quiz's Responses "
            "report, downloaded with question text."
        )
        return contents
    answers = sheets.pop(partner)
    own_rows, rows = _finished_attempts(table, sheet), _finished_attempts(partner, answers)
    if lacking := len(own_rows.keys() ^ rows.keys()):
        raise KcdashError(
            f"{table.name} and {partner.name} are reports of one quiz, but differ in "
            f"{count(lacking, 'attempt')}. Download both again, with the same attempts included."
        )
    matching = np.full(len(sheet), -1)
    matching[list(own_rows.values())] = [rows[attempt] for attempt in own_rows]
    described, notes = _answer_groups(partner, answers, len(sheet.columns))
    for slot, group in described.items():
        groups[slot] = replace(group, marks=groups[slot].marks, out_of=groups[slot].out_of)
    sheet.columns += answers.take(matching).columns
    contents = read_results(table, _layout(table, groups), sheet)
    contents.notes += notes
    return contents


def _read_responses(table: TableFile, upload: Upload, progress: Progress) -> Contents:
    if partner := upload.once(_partners).get(table.source):
        return Contents(notes=[f"{table.name} gave the questions and answers for {partner.name}."])
    sheet = _read_sheet(table)
    groups, notes = _answer_groups(table, sheet)
    if any(group.answer is None or group.right_answer is None for group in groups.values()):
        raise KcdashError(
            f"{table.name} is Moodle's Responses report, and does not say which answers are right. Import it "
            "together with the quiz's Grades report, or download it with the right answers shown."
        )
    contents = read_results(table, _layout(table, groups), sheet)
    contents.notes += notes
    contents.notes.append(
        f"{table.name} has no marks, so only an answer that equals the right answer counts as right. For "
        "partial credit and other accepted answers, import it together with the quiz's Grades report."
    )
    return contents


GRADES_READER = table_reader("Moodle Grades report", _is_grades, _read_grades)
RESPONSES_READER = table_reader("Moodle Responses report", _is_responses, _read_responses)


def slot_questions(slot: str, cells: Iterable[Names]) -> dict[Names, QuizQuestion]:
    """The question of each pair of `Question n` and `Right answer n` in a slot. The file may lack either.

    Summaries that differ only in the order of their parts are one question, however each would be parsed.
    """
    shuffles: dict[Hashable, list[Names]] = defaultdict(list)
    for summary, right in cells:
        if summary != "-":  # or the attempt had nothing in this slot
            opening, *_ = re.split(r": |\{", summary, maxsplit=1)
            rest = "".join(sorted(summary.replace(" ", ""))) if "; " in summary else summary
            shuffles[opening, rest, answer_parts(right)].append((summary, right))
    found: dict[Names, QuizQuestion] = {}
    for alike in shuffles.values():
        found |= dict.fromkeys(
            alike, _parsed(slot, *("" if cell in NOTHING else cell for cell in min(alike)))
        )
    return found | _mended(found)


def _parsed(slot: str, summary: str, right: str) -> QuizQuestion:
    if (found := _MATCHING.search(summary)) and "; " in summary:
        text, options = summary[: found.start()], _parts(found[1]) + _parts(found[2])
    else:
        text, options = _text_and_options(summary, right)
    text = _GAP.sub(lambda gap: "; ".join(_parts(gap[0])), text) if not options else text
    return QuizQuestion(slot, text=text.strip(), options=options, answer="; ".join(_parts(right)))


def _text_and_options(summary: str, right: str) -> tuple[str, Names]:
    """Options follow a colon, and so may anything else. The right answer must be among them."""
    if after_break := re.search(_BREAKS[0] + ": ", summary):
        return summary[: after_break.start()], _parts(summary[after_break.end() :])
    colons = [found.start() for found in re.finditer(": ", summary)][::-1][:_COLONS_TRIED]
    # Likeliest after a space or a sentence, and then wherever it leaves the most options.
    colons.sort(key=lambda at: (summary[at - 1 : at] in " ?.:", summary.count("; ", at)), reverse=True)
    for at in colons:
        tail = summary[at + 2 :]
        if "; " in _GAP.sub("", tail) and answer_parts(right) <= answer_parts(tail):
            return summary[:at], _parts(tail)
    return summary, ()


def _parts(text: str) -> Names:
    """Split at the most marked kind of separator that the text has, since code has semicolons too."""
    parts = next((parts for space in _BREAKS if len(parts := re.split(f"{space}; ", text)) > 1), [text])
    return tuple(sorted(filter(None, map(str.strip, parts))))


def _mended(found: dict[Names, QuizQuestion]) -> dict[Names, QuizQuestion]:
    """One question for the summaries that Moodle has cut in different places.

    It takes `x<3` for the start of a tag, and drops all up to the next `>`, which depends on the order. Such
    summaries have one right answer, and one stem with lists of several lengths or else a list with no start.
    """
    by_stem: dict[Hashable, list[Names]] = defaultdict(list)
    by_start: dict[Hashable, list[Names]] = defaultdict(list)
    for cells, question in found.items():
        if question.options:
            by_stem[question.text, question.answer].append(cells)
        else:
            by_start[question.answer].append(cells)
    cut = [alike for alike in by_stem.values() if len({len(found[one].options) for one in alike}) > 1]
    cut += [
        alike
        for alike in by_start.values()
        if any(re.search(_BREAKS[0] + "; ", _GAP.sub("", one)) for one, _ in alike)
    ]
    mended: dict[Names, QuizQuestion] = {}
    for alike in cut:
        if text := os.path.commonprefix([found[one].text for one in alike]).strip():  # noqa: RUF071
            mended |= dict.fromkeys(alike, replace(found[alike[0]], text=text, options=()))
    return mended
