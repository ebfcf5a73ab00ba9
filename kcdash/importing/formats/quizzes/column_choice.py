"""Suggesting which column of an unknown table is which, and asking the user to confirm it."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress

from kcdash.errors import Cancelled, KcdashError
from kcdash.importing.files.tables import TableFile
from kcdash.importing.files.text import EncodingNeeded
from kcdash.importing.files.values import looks_like_date, number, parse_number
from kcdash.importing.formats.column_roles import (
    DATE_AND_CLOCK,
    REQUIRED,
    ROLES,
    as_outcome,
    filled,
    mostly,
    suggest_columns,
)
from kcdash.importing.formats.log import OUTCOME_ADVICE
from kcdash.importing.formats.quizzes import mark_columns
from kcdash.importing.formats.quizzes.attempts import person_columns
from kcdash.importing.formats.quizzes.mark_columns import from_role
from kcdash.importing.formats.quizzes.marks import read_mark
from kcdash.importing.formats.quizzes.sheet import MAX_RESULTS_MB
from kcdash.importing.formats.reader import Upload
from kcdash.words import shorten

PREVIEW_ROWS = 5

Named = Mapping[str, str | None]
LONG_ROLES = (*ROLES, "out_of", "attempt", "quiz", "text", "answer")
WIDE_ROLES = ("student", "marks", "out_of", "time", "attempt", "quiz")
WIDE_REQUIRED = ("student", "marks")
ALL_ROLES = (*LONG_ROLES, "marks")
# Each role's usual column names, the likeliest first.
_USUAL = {
    "out_of": "Out Of, Max points, Points possible, Possible points, Max score, Max mark, Max marks, Max",
    "attempt": "Attempt, Attempt number, Attempt no, Assessment instance",
    "quiz": "Quiz, Quiz name, Quiz title, Assessment, Assessment name, Assignment, Test, Exam",
    "text": "Q Text, Question text, Prompt, Stem",
    "answer": "Answer, Response, Student answer, Selected option, Choice",
    "time": "Submission Time, Timestamp, Attempt Start, Start time, Submitted, Completion time, Date, Time",
    "question": "Question id, Q Text, Question text, Q Title, Question title, Q #, Question number",
    "correct": "Question points, Points earned, Points awarded, Question % score, Percent, Percentage",
}
MOSTLY_ONE_ROW_EACH = 0.5


class ColumnsNeeded(KcdashError):
    """A table is no DataShop export, so the user must say which column is which.

    `suggested` maps roles to columns. `fault` says why they will not do, if that is known. `reading` has a
    row for each question as they would give it, and `notes` says what they would leave out. With
    `may_be_questions`, the table could also be a question table.

    The table has a column for each question if `is_wide`, and else a row for each answer. `other_shape` is
    the suggestion in case that is wrong.
    """

    def __init__(
        self,
        table: TableFile,
        suggested: Mapping[str, str],
        *,
        fault: str = "",
        may_be_questions: bool = False,
        reading: Sequence[Mapping[str, object]] = (),
        notes: Sequence[str] = (),
    ) -> None:
        self.file = table.name
        self.suggested, self.reading, self.notes = dict(suggested), reading, notes
        self.is_wide = "marks" in suggested
        self.other_shape = suggest_long(table, {}) if self.is_wide else suggest_wide(table, {})
        self.header = list(table.first_cells)
        self.preview = [dict(zip(table.header, row, strict=False)) for row in table.preview[:PREVIEW_ROWS]]
        self.marks = mark_names(table, (self.suggested if self.is_wide else self.other_shape).get("marks"))
        self.required = WIDE_REQUIRED if self.is_wide else REQUIRED
        self.missing = [role for role in self.required if role not in self.suggested]
        self.may_be_questions = may_be_questions
        self.fault = fault or ("" if reading else _outcome_fault(table, self.suggested))
        if may_be_questions:
            message = f"{table.name} could hold questions, or students' responses to them."
        elif self.missing and not fault:
            message = self.lacking(self.missing[0])
        else:
            kind = "table of marks" if reading else "plain table of responses"
            message = self.fault or f"{table.name} is a {kind}, so its columns need confirming."
        super().__init__(message)

    def lacking(self, role: str) -> str:
        among = shorten(", ".join(self.header), 200)
        return f"{self.file} has no {role} column that kcdash can recognise among {among}."


def ask_for_columns(table: TableFile, upload: Upload) -> ColumnsNeeded:
    """The question to ask about a table that no reader knows, or that lacks a column that the user named."""
    table.source.check_encoding()
    try:
        for role, name in (upload.columns or {}).items():
            if name and role not in ("time", "marks", "out_of"):
                find_column(table, name)
    except KcdashError as error:
        return ColumnsNeeded(table, suggest_columns(table, {}), fault=str(error))
    return ColumnsNeeded(table, suggest_columns(table, upload.columns or {}))


@contextmanager
def asking_again(table: TableFile, columns: Mapping[str, str]) -> Iterator[None]:
    """If reading with these columns fails, others may do, so the user gets to choose again."""
    try:
        yield
    except (Cancelled, EncodingNeeded):
        raise
    except KcdashError as error:
        raise ColumnsNeeded(table, columns, fault=str(error)) from error


def check_distinct(*columns: int) -> None:
    if len(set(columns)) < len(columns):
        raise KcdashError("One column was chosen twice: each can have only one role.")


def mark_names(table: TableFile, marks: str | None) -> list[str]:
    """The columns that a value of the role "marks" names. Empty if the table lacks any."""
    with suppress(KcdashError):
        columns = from_role(table, marks) if marks else []
        return list(dict.fromkeys(table.header[column] for column in columns))
    return []


def _outcome_fault(table: TableFile, columns: Mapping[str, str]) -> str:
    """Why the first rows already rule out the column of outcomes, if they do."""
    name = columns.get("correct", "")
    for cell in table.first_cells.get(name, []):
        if as_outcome(cell) is None:
            points = "" if parse_number(cell) is None else " If these are points, say what they are out of."
            advice = f"{OUTCOME_ADVICE}.{points}"
            return f'The column "{name}" of {table.name} has "{cell[:40]}" as an outcome, {advice}'
    return ""


def find_column(table: TableFile, name: str) -> int:
    column = table.header.index(name) if name in table.header else table.column(name)
    if column is None:
        raise KcdashError(f'{table.name} has no column "{name}" (it has: {", ".join(table.header)[:200]}).')
    return column


def find_time(table: TableFile, name: str) -> tuple[int, ...]:
    """One column, or a date's and a clock's."""
    names = [name] if name in table.header else name.split(DATE_AND_CLOCK)
    return tuple(find_column(table, part) for part in names)


def suggest_long(table: TableFile, named: Named) -> dict[str, str]:
    """For a row for each answer. It has the role "out_of" only if its marks need a maximum."""
    chosen = suggest_columns(table, {role: name for role, name in named.items() if role in ROLES})
    chosen |= {role: name for role, name in named.items() if name and role in LONG_ROLES}
    for role in ("student", "question", "correct", "time"):
        if role not in chosen and role not in named and (name := _usual(table, role)):
            chosen[role] = name
    marks = filled(table.first_cells.get(chosen.get("correct", ""), []))
    maximum = _usual(table, "out_of")
    # A column of 0 and 1 says all there is to say, unless a maximum beside it shows that they are points.
    has_points = maximum and any(map(number, marks)) and _beyond_one(table.first_cells[maximum])
    if "out_of" not in named and mark_columns.is_percentage(chosen.get("correct", "")) and _beyond_one(marks):
        chosen["out_of"] = "100"
    elif "out_of" not in named and has_points and maximum and not _is_verdict(chosen.get("correct", "")):
        chosen["out_of"] = maximum
    # Only a quiz's reader keeps a question's text and options, and tells one quiz's Q1 from another's.
    asked = table.first_cells.get(chosen.get("question", ""), [])
    telling = {
        "text": True,
        "quiz": mostly(asked, mark_columns.BARE_SLOT.fullmatch),
        "answer": mostly(asked, mark_columns.is_sentence),
    }
    is_quiz = any(tells and role not in named and _usual(table, role) for role, tells in telling.items())
    if needs_scoring(table, chosen) or (is_quiz and table.size <= MAX_RESULTS_MB * 10**6):
        for role in ("attempt", "quiz", "text", "answer"):
            if role not in named and (name := _usual(table, role)) and _is_free(name, role, chosen):
                chosen[role] = name
    return {role: chosen[role] for role in LONG_ROLES if role in chosen}


def needs_scoring(table: TableFile, chosen: Mapping[str, str]) -> bool:
    """Whether these columns hold a quiz's marks, and not a plain log of right and wrong."""
    marks = filled(table.first_cells.get(chosen.get("correct", ""), []))
    others = [read_mark(cell) for cell in set(marks) if as_outcome(cell) is None]
    return not chosen.keys() <= set(ROLES) or (
        bool(others) and all(mark and mark.out_of > 0 for mark in others)
    )


def suggest_wide(table: TableFile, named: Named) -> dict[str, str]:
    """For a row for each student, and a column for each question."""
    chosen = {role: name for role, name in named.items() if name and role in WIDE_ROLES}
    for role in ("student", "time", "attempt", "quiz"):
        if role not in named and (name := _usual(table, role)):
            chosen[role] = name
    if "student" not in chosen and (name := suggest_columns(table, {}).get("student") or table.heading("id")):
        chosen["student"] = name
    if "marks" not in chosen:
        taken = {column for columns in person_columns(table).values() for column in columns}
        taken |= {column for name in chosen.values() if (column := table.column(name)) is not None}
        chosen["marks"] = mark_columns.as_role(table, mark_columns.likely_marks(table, taken))
    return {role: chosen[role] for role in WIDE_ROLES if chosen.get(role)}


def is_wide(table: TableFile, named: Named) -> bool:
    """As the user says. Otherwise it is wide if its headers say so, or few students have several rows."""
    if named.get("marks") or named.get("question") or named.get("correct"):
        return bool(named.get("marks"))
    long, wide = suggest_long(table, named), suggest_wide(table, named)
    if not wide.keys() >= set(WIDE_REQUIRED) or {"question", "correct"} <= long.keys():
        return False
    if mark_columns.declared_marks(table):
        return True
    students = filled(table.first_cells.get(wide.get("student", ""), []))
    several = len(mark_columns.from_role(table, wide["marks"])) > 1 and "question" not in long
    return several and len(set(students)) > MOSTLY_ONE_ROW_EACH * len(students)


def _usual(table: TableFile, role: str) -> str | None:
    if role == "student":
        columns = [one[0] for one in person_columns(table).values() if len(one) == 1]
        # An id that some students lack would not tell them apart.
        columns.sort(key=lambda column: -len(set(filled(table.first_cells.get(table.header[column], [])))))
        columns += person_columns(table).get("name", [])[-1:]
    else:
        columns = [at for name in _USUAL[role].split(",") if (at := table.column(name)) is not None]
    names = [name for at in columns if any(table.first_cells.get(name := table.header[at], []))]
    if role == "time":
        names = [name for name in names if mostly(table.first_cells[name], looks_like_date)]
    return next(iter(names), None)


def _is_free(name: str, role: str, chosen: Mapping[str, str]) -> bool:
    """A question may be known by its text, so those two roles can share a column."""
    return all(taken != name or (role, other) == ("text", "question") for other, taken in chosen.items())


def _is_verdict(heading: str) -> bool:
    return "correct" in heading.casefold()


def _beyond_one(cells: list[str]) -> bool:
    return any((number(cell) or 0) > 1 for cell in cells)
