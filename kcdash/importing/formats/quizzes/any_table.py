"""Marks from any other platform or spreadsheet, in columns that the user confirms on a preview."""

import re
from collections.abc import Mapping
from functools import partial

import numpy as np

from kcdash.domain.quiz import Quiz, QuizQuestion
from kcdash.domain.source import Names
from kcdash.errors import KcdashError
from kcdash.importing.files.tables import TableFile
from kcdash.importing.files.values import number
from kcdash.importing.formats import question_table
from kcdash.importing.formats.column_roles import REQUIRED, mostly
from kcdash.importing.formats.contents import Contents
from kcdash.importing.formats.quizzes import mark_columns, roles
from kcdash.importing.formats.quizzes.attempts import UNFINISHED
from kcdash.importing.formats.quizzes.column_choice import (
    ColumnsNeeded,
    asking_again,
    check_distinct,
    find_column,
    find_time,
    mark_names,
)
from kcdash.importing.formats.quizzes.layout import Group, QuizLayout
from kcdash.importing.formats.quizzes.people import holds_addresses, person_columns
from kcdash.importing.formats.quizzes.reshaping import TICKED, UNTICKED
from kcdash.importing.formats.quizzes.results import read_results
from kcdash.importing.formats.quizzes.sheet import MAX_COLUMNS, check_width
from kcdash.importing.formats.reader import Upload, table_reader
from kcdash.progress import Progress
from kcdash.words import shorten

_UNFINISHED = {
    "in progress",
    "incomplete",
    "unfinished",
    "not submitted",
    "never submitted",
    "started",
    "open",
}
_ABSENT = {"missing", "absent", "not started"}


def layout(table: TableFile, chosen: Mapping[str, str]) -> QuizLayout:
    """`chosen` maps a role to a column's name. "out_of" may also be a number, or "highest"."""
    out_of = chosen.get("out_of", mark_columns.HIGHEST)
    is_column = out_of in table.header or (number(out_of) is None and out_of != mark_columns.HIGHEST)
    maximum = None if is_column else number(out_of)
    special = {"marks", "time"} if is_column else {"marks", "time", "out_of"}
    at = {role: find_column(table, name) for role, name in chosen.items() if role not in special}
    ticks = (name for name, cells in table.first_cells.items() if mostly(cells, _is_tick))
    ticked = None if "marks" in chosen else next(map(table.header.index, ticks), None)
    if "marks" in chosen:
        marks = mark_columns.from_role(table, chosen["marks"])
        if "out_of" in at:
            raise KcdashError("With a column for each question, the maximum must be a number.")
        groups = mark_columns.wide_groups(table, marks, maximum)
    else:
        marks = [at.pop("correct")]
        about = [at["question"], at.get("step"), at.get("text")]
        is_text = mostly(table.first_cells.get(table.header[at["question"]], []), mark_columns.is_sentence)
        describe = partial(_question, at.pop("text", None) == at["question"] or is_text)
        groups = [
            Group(describe, about, marks, maximum, at.get("out_of"), at.get("answer"), skill=at.get("skill"))
        ]
    check_distinct(*at.values(), *marks)
    person = person_columns(table)
    if not any(at["student"] in columns for columns in person.values()):
        # A header such as Student does not say what the column holds. Ids have digits, and names do not.
        are_names = not mostly(table.first_cells[table.header[at["student"]]], re.compile(r"[\d@]").search)
        field = "address" if holds_addresses(table, at["student"]) else "id"
        person["name" if are_names and "name" not in person else field] = [at["student"]]
    in_full_name = len(person.get("name", ())) > 1 and at["student"] in person["name"]
    ended = table.column("Attempt End")
    return QuizLayout(
        "",
        person,
        groups,
        student=None if in_full_name else at["student"],
        time=find_time(table, chosen["time"]) if "time" in chosen else (),
        attempt=at.get("attempt"),
        quiz=at.get("quiz"),
        row_is_attempt="marks" in chosen,
        ticked=ticked,
        state=[table.column("Status", "State"), ended],
        left_out=partial(_left_out, ended is not None),
    )


def _is_tick(cell: str) -> bool:
    return cell.casefold() in (TICKED, UNTICKED)


def _question(known_by_text: bool, cells: Names) -> QuizQuestion | None:
    name, step, text = cells
    if not name:
        return None
    if known_by_text:
        return QuizQuestion(shorten(name, 40), text="\n".join(filter(None, [name, step])))
    name = " ".join(filter(None, [name, step]))
    if mark_columns.BARE_SLOT.fullmatch(name):
        return QuizQuestion(name, text=text)
    return QuizQuestion(name, name=name, text=text)


def _left_out(has_end: bool, cells: Names) -> str:
    state, ended = cells
    if state.casefold() in _ABSENT:
        return "absent student"
    return UNFINISHED if state.casefold() in _UNFINISHED or (has_end and not ended) else ""


def _named(table: TableFile, upload: Upload) -> roles.Named:
    """What the user named, but for columns of marks that only another table of the upload has."""
    named = dict(upload.columns or {})
    if unknown := [role for role in named if role not in roles.ALL_ROLES]:
        raise KcdashError(
            f'"{unknown[0]}" is not a role that a column can have: use {", ".join(roles.ALL_ROLES)}.'
        )
    marks, others = named.get("marks"), filter(None, map(upload.table, upload.files))
    if marks and not mark_names(table, marks) and any(mark_names(other, marks) for other in others):
        del named["marks"]
    return named


def _suggested(table: TableFile, named: roles.Named) -> dict[str, str] | None:
    """None unless the table holds marks that need scoring."""
    if roles.is_wide(table, named):
        return roles.suggest_wide(table, named)
    chosen = roles.suggest_long(table, named)
    return chosen if set(REQUIRED) <= chosen.keys() and roles.needs_scoring(table, chosen) else None


def _packages(upload: Upload) -> set[int]:
    return {file.given for file in upload.files if file.root_name}


def _recognises(table: TableFile, upload: Upload) -> bool:
    named = _named(table, upload)
    if question_table.has_question_columns(table) and not named.get("student"):
        return False
    # A package of pages may hold data sets for its exercises, with names and numbers as any gradebook has.
    in_package = table.source.archive is not None and table.source.given in upload.once(_packages)
    if in_package and (len(table.header) > MAX_COLUMNS or not (named or mark_columns.declared_marks(table))):
        return False
    check_width(table)
    return _suggested(table, named) is not None


def _read(table: TableFile, upload: Upload, progress: Progress) -> Contents:
    table.source.check_encoding()
    chosen = _suggested(table, _named(table, upload))
    assert chosen is not None  # as it was recognised
    if "student" not in chosen:
        raise ColumnsNeeded(table, chosen)
    with asking_again(table, chosen):
        contents = read_results(table, layout(table, chosen))
    if upload.columns is None:
        rows = [row for quiz in contents.quizzes for row in _summary(quiz)]
        raise ColumnsNeeded(table, chosen, reading=rows, notes=contents.notes)
    contents.columns[table.name] = chosen
    return contents


def _summary(quiz: Quiz) -> list[dict[str, object]]:
    """How each question was read, by which a person can tell whether the columns are right."""
    question, share = quiz.marks["question"].to_numpy(), quiz.marks["share"].to_numpy()
    kinds = {"Full marks": share == 1, "Partial": (share > 0) & (share < 1), "Zero": share == 0}
    counts = {
        kind: np.bincount(question[rows], minlength=len(quiz.questions)) for kind, rows in kinds.items()
    }
    return [
        {"Quiz": quiz.title, "Question": shorten(one.text or one.name or one.slot, 80)}
        | {kind: int(numbers[place]) for kind, numbers in counts.items()}
        for place, one in enumerate(quiz.questions)
    ]


READER = table_reader("table of marks", _recognises, _read)
