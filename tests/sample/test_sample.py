import csv
import io
import json
import zipfile
from collections import Counter

import pytest

from data.sample_source import exports, students
from data.sample_source.__main__ import raw_kc_line
from data.sample_source.syllabus import read_units
from kcdash.insights import suspects
from kcdash.locations import SAMPLE_FOLDER

UNITS = read_units()
PROBLEMS = [problem for unit in UNITS for problem in unit]


@pytest.fixture(scope="module")
def steps():
    return students.simulate(UNITS, students.THIS_TERM)


def test_the_script_reproduces_the_stored_students(steps):
    earlier = students.simulate(UNITS, students.LAST_TERM)
    for file, its_steps in (("student_step.zip", steps), ("student_step_last_term.zip", earlier)):
        with zipfile.ZipFile(SAMPLE_FOLDER / file) as archive:
            (name,) = archive.namelist()
            stored = archive.read(name).decode()
        assert stored.splitlines() == exports.student_step_export(its_steps).splitlines()
    assert (SAMPLE_FOLDER / "kc_model.txt").read_text("utf-8") == exports.kc_model_export(steps)


def test_the_stored_questions_and_raw_kcs_are_those_of_the_source():
    assert (SAMPLE_FOLDER / "raw_kcs.jsonl").read_text("utf-8") == "".join(map(raw_kc_line, PROBLEMS))
    with zipfile.ZipFile(SAMPLE_FOLDER / "questions.zip") as archive:
        rows = list(csv.DictReader(io.StringIO(archive.read("questions.csv").decode(), newline="")))
        media = {row[column] for row in rows for column in ("Image", "Audio")} - {""}
        assert media | {"questions.csv"} == set(archive.namelist())
    assert [
        (row["Problem Name"], row["Question"], row["Answer"], row["Options"].splitlines()) for row in rows
    ] == [(problem.name, problem.text, problem.key, problem.options) for problem in PROBLEMS]


def test_every_question_is_complete():
    assert len({problem.name for problem in PROBLEMS}) == len(PROBLEMS) >= 120
    assert min(Counter(problem.skills[0] for problem in PROBLEMS).values()) >= 5
    for problem in PROBLEMS:
        assert len(problem.raw_kcs) in (2, 3)
        assert len(set(problem.options)) == 4 if problem.distractors else float(problem.answer)
    places = Counter(problem.options.index(problem.answer) for problem in PROBLEMS if problem.distractors)
    assert max(places.values()) < places.total() / 2


def test_the_five_files_import_whole(course, steps):
    files = sorted(SAMPLE_FOLDER.iterdir())
    assert sum(file.stat().st_size for file in files) < 2_000_000
    course.import_files(files)
    expected = {
        "students": len(students.THIS_TERM.students),
        "items": len(PROBLEMS),
        "responses": len(steps),
        "questions": len(PROBLEMS),
        "matched_items": len(PROBLEMS),
        "models": {exports.RIVAL: len({problem.topic for problem in PROBLEMS})},
    }
    assert expected.items() <= course.info().items()
    assert [term.students for term in course.terms()] == [80, 150]
    assert course.question_checks.suspects().set_index("problem")["flags"].to_dict() == {
        "cats_dogs": [suspects.REVERSED, suspects.BELOW_CHANCE],
        "find_margin": [suspects.HARDLY_EVER_RIGHT],
        "sleep_interval": [suspects.TELLS_NOTHING],
    }
    stored = {
        line["id"]: line["knowledge_components"] for line in map(json.loads, course.extraction.raw_kc_lines())
    }
    assert {name: [kc["name"] for kc in kcs] for name, kcs in stored.items()} == {
        problem.name: list(problem.raw_kcs) for problem in PROBLEMS
    }
