"""Responses from anywhere but DataShop: one row each, in columns that the user confirms."""

from collections.abc import Mapping

import pyarrow.compute as pc

from kcdash.domain.step import Step
from kcdash.importing.files.kc_columns import kc_columns
from kcdash.importing.files.tables import TableFile
from kcdash.importing.files.values import parse_number
from kcdash.importing.formats import question_table
from kcdash.importing.formats.column_roles import (
    CORRECT_NAMES,
    REQUIRED,
    STUDENT_NAMES,
    as_outcome,
    mostly,
    suggest_columns,
)
from kcdash.importing.formats.contents import Contents
from kcdash.importing.formats.datashop.layouts import STEP_NUMBERS, STEP_TIMES, order_steps
from kcdash.importing.formats.log import Layout, read_log
from kcdash.importing.formats.quizzes.column_choice import (
    ColumnsNeeded,
    ask_for_columns,
    asking_again,
    check_distinct,
    find_column,
    find_time,
)
from kcdash.importing.formats.quizzes.people import name_columns
from kcdash.importing.formats.reader import PLAIN_TABLE, Upload, table_reader
from kcdash.importing.formats.skill_lists import split_lists
from kcdash.progress import Progress
from kcdash.words import count


def layout(table: TableFile, columns: Mapping[str, str]) -> Layout:
    """`columns` maps a role to a column's name."""
    at = {role: find_column(table, name) for role, name in columns.items() if role != "time"}
    time = find_time(table, columns["time"]) if "time" in columns else ()
    check_distinct(*at.values(), *time)
    models = kc_columns(table.header)
    if "skill" in at and not any(at["skill"] in group for group in models.values()):
        models[table.header[at["skill"]]] = [at["skill"]]
    return Layout(
        student=at["student"],
        full_name=name_columns(table) if at["student"] in name_columns(table) else (),
        step=[at["question"], at.get("step")],
        as_step=lambda cells: Step("", *cells) if cells[0] else None,
        outcome=at["correct"],
        as_outcome=as_outcome,
        models=models,
        times={**dict.fromkeys(STEP_TIMES, ()), "first_time": time},
        numbers=dict.fromkeys(STEP_NUMBERS),
        roll_up=order_steps,
    )


def _recognises(table: TableFile, upload: Upload) -> bool:
    named = {role: name for role, name in (upload.columns or {}).items() if name and role in REQUIRED}
    has_named = "student" in named and all(table.column(name) is not None for name in named.values())
    if has_named or _has_usual_headers(table):
        return True
    if question_table.has_question_columns(table):
        if not upload.as_questions and _may_be_responses(table):
            table.source.check_encoding()
            raise ColumnsNeeded(table, suggest_columns(table, upload.columns or {}), may_be_questions=True)
        return False
    return upload.columns is not None and set(REQUIRED) <= suggest_columns(table, {}).keys()


def _has_usual_headers(table: TableFile) -> bool:
    return table.column(*STUDENT_NAMES) is not None and table.column(*CORRECT_NAMES) is not None


def _may_be_responses(table: TableFile) -> bool:
    """Whether a question table has other columns that could be a student and a mark, and reads as if so."""
    others = [table.first_cells[name] for name in question_table.other_columns(table)]
    if len(others) < 2 or not any(mostly(cells, _is_mark) for cells in others):
        return False
    problems, questions = (question_table.first_cells(table, name) for name in ("Problem Name", "Question"))
    asked = [pair for pair in zip(problems, questions, strict=True) if pair[1]]
    return (
        set(REQUIRED) <= suggest_columns(table, {}).keys()
        or len(set(asked)) < len(asked)
        or mostly(questions, lambda cell: cell.isascii() and len(cell.split()) < 3)
    )


def _is_mark(cell: str) -> bool:
    return as_outcome(cell) is not None or parse_number(cell) is not None


def _read(table: TableFile, upload: Upload, progress: Progress) -> Contents:
    table.source.check_encoding()
    columns = suggest_columns(table, upload.columns or {})
    if upload.columns is None or not set(REQUIRED) <= columns.keys():
        raise ask_for_columns(table, upload)
    with asking_again(table, columns):
        log = read_log(table, layout(table, columns), progress)
    notes = list(log.notes)
    for model, tags in log.models.items():
        log.models[model], note = split_lists(tags)
        notes += [f"{table.name}: {note}"] if note else []
    if repeats := pc.sum(pc.greater(log.rows["view"], 1)).as_py():
        notes.append(
            f"{table.name}: kept {count(repeats, 'repeat answer')}, by a student who had answered that "
            "question before. Error rates and scores count every answer, not only the first."
        )
    return Contents(logs=[log], notes=notes, columns={table.name: columns})


READER = table_reader("response table", _recognises, _read, merit=lambda table: PLAIN_TABLE)
