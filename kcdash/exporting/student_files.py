"""Tables about each student, under their own ids and names."""

from pathlib import Path

import pandas as pd

from kcdash.domain.kc_model import KCModel
from kcdash.exporting.reports import ExportReport, Unavailable
from kcdash.insights import questions, units
from kcdash.insights.insights import standing_of
from kcdash.insights.outreach import help_plan
from kcdash.insights.standing import OK
from kcdash.spreadsheet import csv_bytes
from kcdash.store import responses
from kcdash.store.database import Store
from kcdash.words import count

OWN_IDS = "This file holds your students' own ids, and no pseudonyms."


def write_mastery(store: Store, model: KCModel, path: Path) -> ExportReport:
    """A row for each student and each KC that they answered."""
    if not responses.tagging(store, model).covered.any():
        raise Unavailable(f"Mastery comes from students' responses, and no question of {model.name} has any.")
    standing = standing_of(store, model)
    rows = standing.mastery_rows()
    table = rows[["student", "kc", "mastery", "low", "high", "answers"]].round(3)
    table = table.set_axis(["Student", "KC", "Mastery", "Low", "High", "Answers"], axis=1)
    if (names := standing.work.roll["name"]).any():
        table["Name"] = pd.Categorical(names).take(rows.student.cat.codes)
    path.write_bytes(csv_bytes(table))
    sizes = f"{count(rows.student.nunique(), 'student')} on {count(rows.kc.nunique(), 'KC')}"
    unknown = "A student has no row for a KC that they never answered: their mastery of it is unknown."
    return ExportReport(f"The mastery of {sizes}.", [OWN_IDS, unknown])


def write_students(store: Store, model: KCModel, path: Path) -> ExportReport:
    """A row for each student, the neediest first, with a draft message for those who need one."""
    if not units.work(store).units:
        raise Unavailable("This course has no students.")
    standing, missed = standing_of(store, model), questions.missed(store)
    students = standing.students
    messages = [
        "" if status == OK else help_plan(standing, student, missed).message
        for student, status in students.status.items()
    ]
    columns = {
        "Student": students.student,
        "Name": students["name"],
        "Status": students.status,
        "Needs help with": students.needs_help_with.map("; ".join),
        "Missed quizzes": students.missed_quizzes,
        "Blanks": students.blanks,
        "Message": messages,
    }
    if students.address.any():
        columns["Email"] = students.address
    path.write_bytes(csv_bytes(pd.DataFrame(columns)))
    summary = f"{count(len(students), 'student')}, with a draft message for {sum(map(bool, messages)):,}."
    return ExportReport(summary, [OWN_IDS, "Read the messages before you send them."])


STUDENT_FILES = {"mastery": write_mastery, "students": write_students}
