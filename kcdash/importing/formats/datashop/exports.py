"""DataShop's three exports, and the smaller KC file that its importer takes."""

from collections.abc import Callable, Sequence
from typing import Literal

from kcdash.domain.outcome import Outcome
from kcdash.domain.source import Names
from kcdash.domain.step import Step
from kcdash.errors import KcdashError
from kcdash.importing.files.kc_columns import kc_columns, kc_names, titled_columns
from kcdash.importing.files.tables import TableFile, header_key, read_small_table
from kcdash.importing.formats import rollup
from kcdash.importing.formats.datashop.rules import PLACEHOLDER
from kcdash.importing.formats.log import ALL_DATA, STEP_TIMES, Layout, read_log
from kcdash.importing.formats.reader import Contents, KCFile, KCRow, Reader, Upload, table_reader
from kcdash.progress import Progress

Kind = Literal["transaction export", "student-step export", "KC model"]

STUDENT = ("Anon Student Id", "Student Id", "Student")
FIRST_ATTEMPT = ("First Attempt", "Correct First Attempt")
STEP_NUMBERS = {
    "row": "Row",
    "view": "Problem View",
    "duration": "Step Duration (sec)",
    "incorrects": "Incorrects",
    "hints": "Hints",
    "corrects": "Corrects",
}
_NO_STUDENT = "its responses belong to no student"
_NO_CONDITION = ("", ".", "NA")


def kind_of(table: TableFile) -> Kind | None:
    def has(*names: str) -> bool:
        return table.column(*names) is not None

    names_steps = has("Problem Name") and has("Step Name")
    if names_steps and has(*FIRST_ATTEMPT):
        return "student-step export"
    if names_steps and has("Time") and has("Outcome", "Anon Student Id"):
        return "transaction export"
    if has(*STUDENT, "Question", "Question Text"):
        return None
    lists_steps = has("Step ID") and (names_steps or bool(kc_columns(table.header)))
    return "KC model" if lists_steps else None


def required(table: TableFile, names: Sequence[str], use: str) -> int:
    column = table.column(*names)
    if column is None:
        raise KcdashError(f'{table.name} has no "{names[0]}" column, so {use}.')
    return column


def transactions(file: TableFile) -> Layout:
    levels = titled_columns(file.header, "level")
    titles = [title for _, title in levels]
    keys = [header_key(name).rstrip("0123456789") for name in file.header]
    conditions = [column for column, key in enumerate(keys) if key == "conditionname"]
    types = [
        column + 1 if keys[column + 1 : column + 2] == ["conditiontype"] else None for column in conditions
    ]

    def as_step(cells: Names) -> Step | None:
        *names, problem, step = cells
        return (
            Step.from_levels(list(zip(titles, names, strict=True)), problem, step)
            if problem and step
            else None
        )

    def as_condition(cells: Names) -> str:
        pairs = zip(cells, cells[len(conditions) :], strict=False)
        return "~~".join(
            f"{name} ({kind})" if kind else name for name, kind in pairs if name not in _NO_CONDITION
        )

    return Layout(
        student=required(file, STUDENT, _NO_STUDENT),
        step=[*(column for column, _ in levels), file.column("Problem Name"), file.column("Step Name")],
        as_step=as_step,
        outcome=required(file, ["Outcome"], "right answers cannot be told from wrong ones"),
        as_outcome=Outcome.of,
        models=kc_columns(file.header),
        times={"time": _time(file, "Time"), "problem_start": _time(file, "Problem Start Time")},
        numbers={
            "row": file.column("Row"),
            "view": file.column("Problem View"),
            "attempt": file.column("Attempt At Step"),
            "duration": file.column("Duration (sec)"),
        },
        roll_up=rollup.from_transactions,
        sample=file.column("Sample Name"),
        conditions=[*conditions, *types],
        as_condition=as_condition,
        from_datashop=True,
        one_row_each=False,
    )


def student_steps(file: TableFile) -> Layout:
    return Layout(
        student=required(file, STUDENT, _NO_STUDENT),
        step=[file.column(name) for name in ("Problem Hierarchy", "Problem Name", "Step Name")],
        as_step=lambda cells: Step.from_text(*cells) if cells[1] else None,
        outcome=required(file, FIRST_ATTEMPT, "it holds no responses"),
        as_outcome=Outcome.of,
        models=kc_columns(file.header),
        times={name: _time(file, title) for name, title in STEP_TIMES.items()},
        numbers={name: file.column(title) for name, title in STEP_NUMBERS.items()},
        roll_up=rollup.from_steps,
        sample=file.column("Sample"),
        conditions=[file.column("Condition")],
        as_condition=lambda cells: "" if cells[0] in _NO_CONDITION else cells[0],
        from_datashop=True,
    )


def _time(file: TableFile, title: str) -> list[int]:
    column = file.column(title)
    return [] if column is None else [column]


def read_kc_file(file: TableFile) -> KCFile:
    models = kc_columns(file.header)
    columns = [file.column(name) for name in ("Step ID", "Problem Hierarchy", "Problem Name", "Step Name")]
    rows = []
    for row in read_small_table(file).rows:
        step_id, hierarchy, problem, step = (
            "" if column is None else row[column].strip() for column in columns
        )
        if step_id or problem:
            labels = {model: kc_names([row[at] for at in group]) for model, group in models.items()}
            rows.append(KCRow(step_id, Step.from_text(hierarchy, problem, step) if problem else None, labels))
    if not rows:
        raise KcdashError(f"{file.name} has a header, but no steps.")
    from_datashop = file.column("Max Problem View", "Total Students", "Total Opportunities") is not None
    used = [model for model in models if model != PLACEHOLDER or any(row.labels[model] for row in rows)]
    return KCFile(file.name, used, rows, from_datashop)


def _merit(table: TableFile) -> tuple[bool, bool]:
    """All Data comes before any other sample, and then DataShop's own roll-up before ours."""
    sample = table.column("Sample", "Sample Name")
    whole = sample is None or any(ALL_DATA in row[sample : sample + 1] for row in table.preview)
    return whole, kind_of(table) == "student-step export"


def _log_reader(kind: Kind, layout: Callable[[TableFile], Layout]) -> Reader:
    def read(table: TableFile, upload: Upload, progress: Progress) -> Contents:
        log = read_log(table, layout(table), progress)
        return Contents(logs=[log], notes=log.notes)

    return table_reader(kind, lambda table, upload: kind_of(table) == kind, read, _merit)


STUDENT_STEP_READER = _log_reader("student-step export", student_steps)
TRANSACTION_READER = _log_reader("transaction export", transactions)
KC_MODEL_READER = table_reader(
    "KC model",
    lambda table, upload: kind_of(table) == "KC model",
    lambda table, upload, progress: Contents(kc_files=[read_kc_file(table)]),
)
