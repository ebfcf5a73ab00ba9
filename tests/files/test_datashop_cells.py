"""What R and Excel leave in the cells of DataShop's exports."""

import re

import pytest

from kcdash import Course, KcdashError
from kcdash.importing.formats.reading import read_files
from tests.support.datashop import (
    STEP_HEADER,
    simulated_transactions,
    stored_responses,
    student_steps,
    write_rows,
)


def cut_by_excel(rows):
    return [[re.sub(r"^\d{4}-\d\d-\d\d \d\d:(.*)", r"\1.0", cell) for cell in row] for row in rows]


def imported(path, rows):
    course = Course(path.with_suffix(".duckdb"), create=True)
    notes = course.import_files([write_rows(path, rows)]).notes
    return stored_responses(course), notes


def test_transactions_with_cut_times_keep_their_order_by_row(tmp_path):
    header, *rows = simulated_transactions()
    whole, _ = imported(tmp_path / "whole", [header, *rows])
    cut, notes = imported(tmp_path / "cut", [header, *cut_by_excel(rows)[::-1]])
    facts = ("outcome", "attempt_position", "incorrects", "KC (Skills)")
    assert [(key, [row[fact] for fact in facts]) for key, row in cut.items()] == [
        (key, [row[fact] for fact in facts]) for key, row in whole.items()
    ]
    assert {row["first_time"] for row in cut.values()} == {None}
    assert any("Row gives the order" in note for note in notes)


def test_student_steps_with_cut_times_need_row(tmp_path):
    rows = [
        ["Row", *STEP_HEADER, "First Transaction Time"],
        [2, "s", "U", "p", 1, "x", "correct", "01:00.0"],
        [1, "s", "U", "q", 1, "x", "hint", "18:00.0"],
    ]
    assert [key[2] for key in imported(tmp_path / "with", rows)[0]] == ["q", "p"]
    with pytest.raises(KcdashError, match=r'Excel has cut times .* "01:00.0", so their order is lost'):
        read_files([write_rows(tmp_path / "without", [row[1:] for row in rows])])


def test_an_excel_error_is_a_missing_duration(tmp_path):
    rows = [
        [*STEP_HEADER, "Step Duration (sec)"],
        ["s", "U", "p", 1, "x", "hint", "#DIV/0!"],
        ["s", "U", "q", 1, "x", "hint", 4],
    ]
    (log,) = read_files([write_rows(tmp_path / "steps", rows)])[0].logs
    assert log.rows["duration"].to_pylist() == [None, 4]


def test_a_copied_student_step_counts_once(tmp_path):
    row = ["s", "U", "p", 1, "x", "hint", "2026-01-05 10:00:00"]
    path = write_rows(tmp_path / "steps", [[*STEP_HEADER, "First Transaction Time"], row, row])
    assert len(read_files([path])[0].logs[0].rows) == 1


def test_na_and_a_dot_are_no_kcs(course, tmp_path):
    rows = [("s", problem, "hint", kc) for problem, kc in zip("pqrs", ["NA", ".", "NULL", "-"], strict=True)]
    course.import_files([student_steps(tmp_path / "steps", rows)])
    assert {kc.name for kc in course.model("Skills").kcs.values()} == {"NULL", "-"}


def test_the_table_export_imports_again_under_its_file_name(course, tmp_path):
    course.import_files(
        [student_steps(tmp_path / "steps", [("s", "p", "hint", "a~~=b"), ("s", "q", "hint", "a")])]
    )
    course.exports.write("Skills", "table", tmp_path / "Mine.csv")
    assert course.import_files([tmp_path / "Mine.csv"]).files == {"Mine.csv": ["KC model"]}
    assert course.model("Mine").labels() == course.model("Skills").labels()


def test_retyped_outcomes_are_understood_and_retyped_kcs_are_pointed_out(tmp_path):
    rows = [("s", "p", "Correct.", "Sums"), ("s", "q", "ｉｎｃｏｒｒｅｃｔ", "sums")]
    (contents,) = read_files([student_steps(tmp_path / "steps", rows)])
    assert contents.logs[0].rows["outcome"].to_pylist() == [1, 0]
    assert 'KCs of Skills whose names differ very little, such as "Sums" and "sums"' in contents.notes[0]
