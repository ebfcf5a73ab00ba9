"""Whose each row of results is, when it was made, and whether it counts."""

import re
import unicodedata
from collections import Counter
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from kcdash.domain.quiz import Person
from kcdash.domain.source import Names
from kcdash.importing.files.tables import TableFile
from kcdash.importing.files.values import as_timestamps_if_iso, number, read_times
from kcdash.importing.formats.column_roles import filled, mostly
from kcdash.importing.formats.quizzes.sheet import NOTHING, QuizLayout, Sheet, combinations, ranks

# By field of `Person`, in the order in which they are suggested for telling students apart.
_HEADINGS = {
    "address": "Email address, Email, Student email",
    "username": "Username, Login, Login ID, SIS Login ID, NetID",
    "institution_id": "ID number, SID, SIS ID, SIS User ID, Org Defined ID, UIN, Student number",
    "id": "Student ID, User ID, Learner ID, Anon Student Id, Participant ID",
    "name": "Student name, Full name, Name, Your name",
}
_GIVEN_NAME, _FAMILY_NAME = ("First name", "Given name"), ("Last name", "Surname", "Family name")
_ADDRESS = re.compile(r"[^\s@]+@[^\s@]+")
LEADING_COLUMNS = 10
NOBODY = "anonymous"  # what a form writes for everyone who has not signed in

SUMMARY_ROW, UNFINISHED = "summary row", "unfinished attempt"
MAXIMUM_ROW = re.compile(
    r"points\spossible|possible\spoints|out\sof|maximum|max(imum|\.)?\s(points|marks?|score)", re.I
)
_SUMMARY = re.compile(
    r"((overall|class|group|grand) )?(average|mean|median|totals?|sum)s?:?|(answer )?key|"
    + MAXIMUM_ROW.pattern,
    re.IGNORECASE,
)
_ZONE_NAME = re.compile(r"(?<=[\dM])\s(?![AP]M$)[A-Z]{2,5}([+-][\d:]+)?$")
NO_TIME = np.datetime64("NaT", "us")


def person_columns(table: TableFile) -> dict[str, list[int]]:
    """By field of `Person`. An address is also known by its look, if it stands among the first columns."""
    found = {}
    for field, names in _HEADINGS.items():
        named = [at for name in names.split(",") if (at := table.column(name)) is not None]
        usable = [at for at in named if set(_preview_cells(table, at)) != {NOBODY}]
        found[field] = max(usable, key=lambda at: bool(_preview_cells(table, at)), default=None)
    if found["address"] is None:
        leading = range(min(len(table.header), LEADING_COLUMNS))
        found["address"] = next((column for column in leading if holds_addresses(table, column)), None)
    columns = {field: [column] for field, column in found.items() if column is not None}
    return columns | ({"name": both} if (both := name_columns(table)) else {})


def name_columns(table: TableFile) -> list[int]:
    """Those of the given and the family name, if the table has both."""
    given, family = table.column(*_GIVEN_NAME), table.column(*_FAMILY_NAME)
    return [] if given is None or family is None else [given, family]


def holds_addresses(table: TableFile, column: int) -> bool:
    return mostly(_preview_cells(table, column), _ADDRESS.fullmatch)


def _preview_cells(table: TableFile, column: int) -> list[str]:
    return filled([row[column].strip() for row in table.preview if column < len(row)])


@dataclass
class Attempts:
    """Each array has a value for each row of the sheet."""

    kept: NDArray[np.bool_]
    student: NDArray[np.int32]  # indexes `people`
    people: list[Person]
    time: NDArray[np.datetime64]
    order: NDArray[np.int64]  # rises with time, and is 0 throughout without one
    number: NDArray[np.int32]  # the file's own number for the attempt, or 0
    left_out: Counter[str]  # how many rows, by what they are
    notes: list[str]


def read_attempts(sheet: Sheet, layout: QuizLayout) -> Attempts:
    student, people = _students(sheet, layout)
    reasons = sheet.cells(layout.state).map(layout.left_out)
    nobody = np.array([not any(person) for person in people])[student]
    summary = np.array([_is_summary(person) for person in people])[student]
    if not layout.anonymous_rows:
        summary |= nobody
    elif nobody.any():
        student = np.where(nobody, len(people) + np.cumsum(nobody) - 1, student).astype(np.int32)
        people = people + [Person()] * int(nobody.sum())
    left_out = Counter(reasons.values[code] for code in reasons.codes[~summary].tolist())
    left_out[SUMMARY_ROW] += int(summary.sum())
    del left_out[""]
    kept = ~summary & ~reasons.per_row(bool, bool)
    numbers = sheet.column(layout.attempt).per_row(lambda cell: max(int(number(cell) or 0), 0))
    time, order, notes = _times(sheet, layout, kept)
    if layout.row_is_attempt and not layout.platform and layout.attempt is None:
        notes += _part_namesakes(sheet, layout, student, people, kept)
    return Attempts(kept, student, people, time, order, numbers, left_out, notes)


def _students(sheet: Sheet, layout: QuizLayout) -> tuple[NDArray[np.int32], list[Person]]:
    fields = [field for field, columns in layout.person.items() for _ in columns]

    def person(cells: Names) -> Person:
        values: dict[str, str] = {}
        for field, cell in zip(fields, cells, strict=True):
            if cell not in NOTHING:
                values[field] = f"{values[field]} {cell}" if field in values else cell
        values["address"] = values.get("address", "").lower()
        values["name"] = " ".join(unicodedata.normalize("NFC", values.get("name", "")).split())
        return Person(**values)

    people = sheet.cells([column for columns in layout.person.values() for column in columns]).map(person)
    if layout.student is None:
        return people.codes, people.values
    ids = sheet.column(layout.student).map(lambda cell: cell.lower() if "@" in cell else cell)
    # Rows without an id are told apart by the rest.
    keys = np.where(ids.per_row(NOTHING.__contains__, bool), -1 - people.codes, ids.codes)
    _, first_rows, codes = np.unique(keys, return_index=True, return_inverse=True)
    return codes.astype(np.int32), [people.values[code] for code in people.codes[first_rows]]


def _part_namesakes(
    sheet: Sheet,
    layout: QuizLayout,
    student: NDArray[np.int32],
    people: list[Person],
    kept: NDArray[np.bool_],
) -> list[str]:
    """Where only a name tells students apart, each further row of a name becomes another student."""
    rows, quiz = np.flatnonzero(kept), sheet.column(layout.quiz).codes
    turns = ranks(combinations([student[rows], quiz[rows]], len(rows))[0], [rows])
    parted: dict[Person, int] = {}
    for row, turn in zip(rows[turns > 1], turns[turns > 1], strict=True):
        if (person := people[student[row]]) == Person(name=person.name):
            student[row] = parted.setdefault(
                Person(name=f"{person.name} ({turn})"), len(people) + len(parted)
            )
    people += parted
    return [
        f"{sheet.name} has no ids, so rows with one name were kept as separate students, such as "
        f'"{person.name}". '
        "If they are one student's attempts, add a column of ids or of attempt numbers."
        for person in list(parted)[:1]
    ]


def _is_summary(person: Person) -> bool:
    """A row of totals may add up the ids too."""
    others = [value for value in person if not _SUMMARY.fullmatch(value)]
    return len(others) < len(person) and all(number(value) is not None for value in others if value)


def _times(
    sheet: Sheet, layout: QuizLayout, kept: NDArray[np.bool_]
) -> tuple[NDArray[np.datetime64], NDArray[np.int64], list[str]]:
    """Each row's time, its place in time, and notes. Marks are worth having even if their times are not."""
    time, order = np.full(len(sheet), NO_TIME), np.zeros(len(sheet), np.int64)
    if not layout.time or not kept.any():
        return time, order, []
    cells = sheet.cells(layout.time)
    texts = [_ZONE_NAME.sub("", " ".join(parts)) for parts in cells.values]
    column = as_timestamps_if_iso(pa.array(texts, pa.string()).take(cells.codes[kept]))
    read = read_times({"time": [column]}, sheet.lines[kept], sheet.name, lenient=True)
    time[kept] = read.columns["time"].to_numpy()
    order = np.where(np.isnat(time), np.iinfo(np.int64).max, time.astype(np.int64))
    return time if read.real else np.full(len(sheet), NO_TIME), order, read.notes
