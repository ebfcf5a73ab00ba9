"""Responses from anywhere but DataShop: one row each, in columns that the user confirms."""

from collections.abc import Mapping

from kcdash.domain.outcome import Outcome
from kcdash.domain.step import Step
from kcdash.errors import KcdashError
from kcdash.files.kc_columns import kc_columns
from kcdash.files.tables import TableFile
from kcdash.files.values import MISSING, parse_number
from kcdash.formats.contents import Contents
from kcdash.formats.datashop import headers
from kcdash.formats.datashop.layouts import STEP_NUMBERS, STEP_TIMES, order_steps
from kcdash.formats.log import Layout, read_log
from kcdash.formats.reader import Upload, table_reader
from kcdash.progress import Progress

# Each role's usual column names, the likeliest first.
USUAL_NAMES = {
    "student": (
        *headers.STUDENT,
        *(
            "user id",
            "user",
            "learner id",
            "learner",
            "student name",
            "username",
            "subject id",
            "participant",
        ),
        *("participant id", "student number", "uid", "email", "email address"),
    ),
    "question": (
        *(
            "Problem Name",
            "question id",
            "problem id",
            "item id",
            "question",
            "problem",
            "item",
            "exercise id",
        ),
        *("exercise", "question name", "task id", "task", "content id", "qid"),
    ),
    "correct": (
        *headers.FIRST_ATTEMPT,
        *(
            "correct",
            "is correct",
            "answered correctly",
            "outcome",
            "correctness",
            "success",
            "result",
            "score",
        ),
    ),
    "step": ("Step Name", "step", "step id", "part"),
    "time": (
        *(
            "time",
            "timestamp",
            "First Transaction Time",
            "date time",
            "start time",
            "submitted at",
            "submitted",
        ),
        *("answered at", "created at", "date", "order id", "order"),
    ),
    "skill": ("skill name", "skill", "skills", "kc", "knowledge component", "skill id", "concept", "topic"),
}
REQUIRED = ("student", "question", "correct")
PREVIEW_ROWS = 5

_BLANK = {"unknown", *(text.casefold() for text in MISSING.to_pylist())}


class ColumnsNeeded(KcdashError):
    """A table is no DataShop export, so the user must say which column is which."""

    def __init__(self, file: TableFile) -> None:
        self.file = file.name
        self.header = [name for name in dict.fromkeys(file.header) if name]
        self.suggested = suggest_columns(file)
        self.preview = [dict(zip(file.header, row, strict=False)) for row in file.preview[:PREVIEW_ROWS]]
        self.missing = missing = [role for role in REQUIRED if role not in self.suggested]
        plain = f"{file.name} is a plain table of responses, so its columns need confirming"
        super().__init__(f"{self.lacking(missing[0]) if missing else plain}.")

    def lacking(self, role: str) -> str:
        return (
            f"{self.file} has no {role} column that kcdash can recognise among {', '.join(self.header)[:200]}"
        )


def suggest_columns(file: TableFile) -> dict[str, str]:
    found = {role: file.column(*names) for role, names in USUAL_NAMES.items()}
    return {role: file.header[column] for role, column in found.items() if column is not None}


def layout(file: TableFile, columns: Mapping[str, str]) -> Layout:
    """`columns` maps a role to a column's name."""
    at = {role: _find(file, role, name) for role, name in columns.items()}
    check_roles(at)
    models = kc_columns(file.header)
    if "skill" in at and not any(at["skill"] in group for group in models.values()):
        models[file.header[at["skill"]]] = [at["skill"]]
    return Layout(
        student=at["student"],
        step=[at["question"], at.get("step")],
        as_step=lambda cells: Step("", *cells) if cells[0] else None,
        outcome=at["correct"],
        as_outcome=_outcome,
        models=models,
        times={**dict.fromkeys(STEP_TIMES), "first_time": at.get("time")},
        numbers=dict.fromkeys(STEP_NUMBERS),
        roll_up=order_steps,
    )


def check_roles(columns: Mapping[str, object]) -> None:
    if missing := [role for role in REQUIRED if role not in columns]:
        raise KcdashError(f"Say which column is the {missing[0]} column.")
    if len(set(columns.values())) < len(columns):
        raise KcdashError("One column was chosen twice: each can have only one role.")


def _find(file: TableFile, role: str, name: str) -> int:
    if role not in USUAL_NAMES:
        raise KcdashError(f'"{role}" is not a role that a column can have: use {", ".join(USUAL_NAMES)}.')
    column = file.header.index(name) if name in file.header else file.column(name)
    if column is None:
        raise KcdashError(f'{file.name} has no column "{name}" (it has: {", ".join(file.header)[:200]}).')
    return column


def _outcome(text: str) -> Outcome | None:
    """Anything short of full marks is incorrect."""
    outcome = Outcome.of(text)
    if outcome != Outcome.UNKNOWN or text.casefold() in _BLANK:
        return outcome
    number = parse_number(text.removesuffix("%"))
    full_marks = 100 if text.endswith("%") else 1
    if number is None or not 0 <= number <= full_marks:
        return None
    return Outcome.CORRECT if number == full_marks else Outcome.INCORRECT


def _recognises(table: TableFile, upload: Upload) -> bool:
    if upload.columns is not None and table.column(upload.columns.get("student", "?")) is not None:
        return True
    return {"student", "correct"} <= suggest_columns(table).keys()


def _read(table: TableFile, upload: Upload, progress: Progress) -> Contents:
    if upload.columns is None:
        raise ColumnsNeeded(table)
    log = read_log(table, layout(table, upload.columns), progress)
    return Contents(logs=[log], notes=log.notes)


READER = table_reader("response table", _recognises, _read, merit=lambda table: (False, False))
