"""Suggesting the columns of an unknown table of marks, in either of its shapes."""

from collections.abc import Mapping

from kcdash.importing.files.tables import TableFile
from kcdash.importing.files.values import looks_like_date, number
from kcdash.importing.formats.column_roles import ROLES, as_outcome, filled, mostly, suggest_columns
from kcdash.importing.formats.quizzes import mark_columns
from kcdash.importing.formats.quizzes.marks import read_mark
from kcdash.importing.formats.quizzes.people import person_columns
from kcdash.importing.formats.quizzes.sheet import MAX_RESULTS_MB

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
    if "student" not in chosen and (name := suggest_columns(table, {}).get("student") or _plain_id(table)):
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


def _plain_id(table: TableFile) -> str | None:
    column = table.column("id")
    return None if column is None else table.header[column]


def _is_free(name: str, role: str, chosen: Mapping[str, str]) -> bool:
    """A question may be known by its text, so those two roles can share a column."""
    return all(taken != name or (role, other) == ("text", "question") for other, taken in chosen.items())


def _is_verdict(heading: str) -> bool:
    return "correct" in heading.casefold()


def _beyond_one(cells: list[str]) -> bool:
    return any((number(cell) or 0) > 1 for cell in cells)
