"""Tables of answers or marks from any other platform or spreadsheet, in columns that the user confirms."""

import re
from collections.abc import Mapping
from functools import partial

import numpy as np
import pyarrow.compute as pc

from kcdash.domain.quiz import Quiz, QuizQuestion
from kcdash.domain.source import Names
from kcdash.domain.step import Step
from kcdash.errors import KcdashError
from kcdash.importing.files.kc_columns import kc_columns, split_lists
from kcdash.importing.files.tables import TableFile
from kcdash.importing.files.values import number, parse_number
from kcdash.importing.formats import question_table, rollup
from kcdash.importing.formats.column_roles import (
    CORRECT_NAMES,
    REQUIRED,
    STUDENT_NAMES,
    as_outcome,
    mostly,
    suggest_columns,
)
from kcdash.importing.formats.datashop.exports import STEP_NUMBERS
from kcdash.importing.formats.log import STEP_TIMES, Layout, read_log
from kcdash.importing.formats.quizzes import column_choice, mark_columns
from kcdash.importing.formats.quizzes.attempts import (
    UNFINISHED,
    holds_addresses,
    name_columns,
    person_columns,
)
from kcdash.importing.formats.quizzes.column_choice import (
    ColumnsNeeded,
    ask_for_columns,
    asking_again,
    check_distinct,
    find_column,
    find_time,
    mark_names,
)
from kcdash.importing.formats.quizzes.marks import TICKED, UNTICKED
from kcdash.importing.formats.quizzes.results import read_results
from kcdash.importing.formats.quizzes.sheet import MAX_COLUMNS, Group, QuizLayout, check_width
from kcdash.importing.formats.reader import PLAIN_TABLE, Contents, Upload, table_reader
from kcdash.progress import Progress
from kcdash.words import count, shorten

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
        roll_up=rollup.from_steps,
    )


def _holds_responses(table: TableFile, upload: Upload) -> bool:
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


def _read_responses(table: TableFile, upload: Upload, progress: Progress) -> Contents:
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


RESPONSES_READER = table_reader(
    "response table", _holds_responses, _read_responses, merit=lambda table: PLAIN_TABLE
)


def _marks_layout(table: TableFile, chosen: Mapping[str, str]) -> QuizLayout:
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


def _named(table: TableFile, upload: Upload) -> column_choice.Named:
    """What the user named, but for columns of marks that only another table of the upload has."""
    named = dict(upload.columns or {})
    if unknown := [role for role in named if role not in column_choice.ALL_ROLES]:
        raise KcdashError(
            f'"{unknown[0]}" is not a role that a column can have: use {", ".join(column_choice.ALL_ROLES)}.'
        )
    marks, others = named.get("marks"), filter(None, map(upload.table, upload.files))
    if marks and not mark_names(table, marks) and any(mark_names(other, marks) for other in others):
        del named["marks"]
    return named


def _suggested(table: TableFile, named: column_choice.Named) -> dict[str, str] | None:
    """None unless the table holds marks that need scoring."""
    if column_choice.is_wide(table, named):
        return column_choice.suggest_wide(table, named)
    chosen = column_choice.suggest_long(table, named)
    return chosen if set(REQUIRED) <= chosen.keys() and column_choice.needs_scoring(table, chosen) else None


def _packages(upload: Upload) -> set[int]:
    return {file.given for file in upload.files if file.root_name}


def _holds_marks(table: TableFile, upload: Upload) -> bool:
    named = _named(table, upload)
    if question_table.has_question_columns(table) and not named.get("student"):
        return False
    # A package of pages may hold data sets for its exercises, with names and numbers as any gradebook has.
    in_package = table.source.archive is not None and table.source.given in upload.once(_packages)
    if in_package and (len(table.header) > MAX_COLUMNS or not (named or mark_columns.declared_marks(table))):
        return False
    check_width(table)
    return _suggested(table, named) is not None


def _read_marks(table: TableFile, upload: Upload, progress: Progress) -> Contents:
    table.source.check_encoding()
    chosen = _suggested(table, _named(table, upload))
    assert chosen is not None  # as it was recognised
    if "student" not in chosen:
        raise ColumnsNeeded(table, chosen)
    with asking_again(table, chosen):
        contents = read_results(table, _marks_layout(table, chosen))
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


MARKS_READER = table_reader("table of marks", _holds_marks, _read_marks)
