"""The columns of DataShop's transaction and student-step exports."""

import pyarrow as pa
import pyarrow.compute as pc

from kcdash.domain.outcome import Outcome
from kcdash.domain.source import Names
from kcdash.domain.step import Step
from kcdash.importing.files.dialect import header_key
from kcdash.importing.files.kc_columns import kc_columns, titled_columns
from kcdash.importing.files.tables import TableFile
from kcdash.importing.files.values import TIMESTAMP
from kcdash.importing.formats import rollup
from kcdash.importing.formats.datashop import headers
from kcdash.importing.formats.log import Layout, without_times
from kcdash.progress import Progress

STEP_TIMES = {
    "start_time": "Step Start Time",
    "first_time": "First Transaction Time",
    "correct_time": "Correct Transaction Time",
    "end_time": "Step End Time",
}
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
        student=headers.required(file, headers.STUDENT, _NO_STUDENT),
        step=[*(column for column, _ in levels), file.column("Problem Name"), file.column("Step Name")],
        as_step=as_step,
        outcome=headers.required(file, ["Outcome"], "right answers cannot be told from wrong ones"),
        as_outcome=Outcome.of,
        models=kc_columns(file.header),
        times={"time": _time(file, "Time"), "problem_start": _time(file, "Problem Start Time")},
        numbers={
            "row": file.column("Row"),
            "view": file.column("Problem View"),
            "attempt": file.column("Attempt At Step"),
            "duration": file.column("Duration (sec)"),
        },
        roll_up=_roll_up,
        sample=file.column("Sample Name"),
        conditions=[*conditions, *types],
        as_condition=as_condition,
        from_datashop=True,
        one_row_each=False,
    )


def student_steps(file: TableFile) -> Layout:
    return Layout(
        student=headers.required(file, headers.STUDENT, _NO_STUDENT),
        step=[file.column(name) for name in ("Problem Hierarchy", "Problem Name", "Step Name")],
        as_step=lambda cells: Step.from_text(*cells) if cells[1] else None,
        outcome=headers.required(file, headers.FIRST_ATTEMPT, "it holds no responses"),
        as_outcome=Outcome.of,
        models=kc_columns(file.header),
        times={name: _time(file, title) for name, title in STEP_TIMES.items()},
        numbers={name: file.column(title) for name, title in STEP_NUMBERS.items()},
        roll_up=order_steps,
        sample=file.column("Sample"),
        conditions=[file.column("Condition")],
        as_condition=lambda cells: "" if cells[0] in _NO_CONDITION else cells[0],
        from_datashop=True,
    )


def order_steps(log: pa.Table, progress: Progress) -> pa.Table:
    """Responses ordered by `Row`, or else by time. Row numbers survive Excel's dropping of seconds."""
    step_time = _gapless(pc.coalesce(log["correct_time"], log["end_time"], log["first_time"]))
    log = log.append_column("step_order", step_time if log["row"].null_count else log["row"])
    return rollup.merge_skills(log.append_column("attempt_order", _gapless(log["first_time"])), progress)


def _roll_up(log: pa.Table, progress: Progress) -> pa.Table:
    """Transactions in the order of their times, or of their row numbers if they have no times."""
    by_row = log["time"].null_count == len(log) and not log["row"].null_count
    time = pc.rank(log["row"]).cast(pa.int64()).cast(TIMESTAMP) if by_row else _gapless(log["time"])
    rows = rollup.roll_up(log.drop_columns(["time", "row"]).append_column("time", time), progress)
    return without_times(rows) if by_row else rows


def _time(file: TableFile, title: str) -> list[int]:
    column = file.column(title)
    return [] if column is None else [column]


def _gapless(times: pa.ChunkedArray) -> pa.ChunkedArray:
    """A row without a time keeps its place after the row above."""
    return pc.fill_null_backward(pc.fill_null_forward(times))
