"""The question to the user about which column is which, and finding the columns that they name."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress

from kcdash.errors import Cancelled, KcdashError
from kcdash.importing.files.tables import TableFile
from kcdash.importing.files.text import EncodingNeeded
from kcdash.importing.files.values import parse_number
from kcdash.importing.formats.column_roles import DATE_AND_CLOCK, REQUIRED, as_outcome, suggest_columns
from kcdash.importing.formats.log import OUTCOME_ADVICE
from kcdash.importing.formats.quizzes.mark_columns import from_role
from kcdash.importing.formats.quizzes.roles import WIDE_REQUIRED, suggest_long, suggest_wide
from kcdash.importing.formats.reader import Upload
from kcdash.words import shorten

PREVIEW_ROWS = 5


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
