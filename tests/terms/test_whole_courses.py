"""A real course as quiz files, and what leaves a course that was made from such files."""

import random
import re
import zipfile

import pytest

from kcdash import Course
from kcdash.domain.question import plain_text
from kcdash.domain.quiz import text_key
from kcdash.exporting.formats import FORMATS
from kcdash.importing.formats.datashop import rules
from tests.support import platforms
from tests.support.platforms import blackboard_file, canvas_file, moodle_files, simulated_papers
from tests.support.sources import add_own_model
from tests.support.terms import student_number

PERSONAL = re.compile(r"Given\d|Family\d|@example|\bsis\d|\buser\d|\b70\d{3}\b(?<!\.70\d{3})")


def first_attempts(course, student_numbers):
    """Each (student number, text of the question, right), sorted."""
    questions, table = course.content.questions(), course.responses().drop_duplicates(["student", "item"])
    wording = {key: text_key(plain_text(one.shared + one.stem)) for key, one in questions.items()}
    asked = course.items().question.map(wording)
    return sorted(zip(table.student.map(student_numbers), asked[table.item], table.correct, strict=True))


@pytest.fixture(scope="module")
def databases(reference, tmp_path_factory):
    """Its ten quizzes, and its first attempts."""
    course = Course(tmp_path_factory.mktemp("databases") / "course.duckdb", create=True)
    course.import_files(sorted((reference / "databases").glob("[qs]*")))
    table, items = course.responses().drop_duplicates(["student", "item"]), course.items()
    numbers = {student: number for number, student in enumerate(table.student.cat.categories)}
    questions = items.question.map(course.content.questions()).to_dict()
    attempts = zip(table.student.map(numbers), table.item, table.correct, strict=True)
    papers = platforms.papers_of(list(items.sort_values("position").index), questions, attempts)
    return papers, first_attempts(course, numbers)


@pytest.mark.parametrize("platform", ["Canvas", "Moodle"])
def test_a_real_course_is_the_same_as_ten_quizzes_in_any_order(databases, course, tmp_path, platform):
    papers, original = databases
    if platform == "Canvas":
        uploads = [[canvas_file(tmp_path, paper)] for paper in papers]
    else:
        uploads = [moodle_files(tmp_path, paper) for paper in papers] + [
            [platforms.moodle_bank(tmp_path, papers)]
        ]
    random.Random(1).shuffle(uploads)
    for some in (uploads[:1], uploads[1:4], uploads[4:]):
        course.import_files([file for files in some for file in files])
    assert first_attempts(course, student_number) == original
    assert list(course.items().unit) == [paper.title for paper in papers for _ in paper.questions]
    assert course.info()["questions"] == course.info()["matched_items"] == len(course.items())
    assert len(course.terms()) == 1


@pytest.mark.parametrize("write", [canvas_file, moodle_files, blackboard_file])
def test_no_name_or_address_leaves_the_course(course, tmp_path, write, quick_encoder):
    written = [write(tmp_path / "in", paper) for paper in simulated_papers(2)]
    course.import_files([file for one in written for file in (one if isinstance(one, list) else [one])])
    assert PERSONAL.search(str(course.store.rows("FROM students")))
    add_own_model(course)
    leaving = {"report": course.report("Mine"), "prompts": str(course.chatbot.prompts())}
    for format in ("kc-model", "student-step", "transactions", "table", "kt-benchmark"):
        path = tmp_path / f"{format}{FORMATS[format]}"
        course.exports.write("Mine", format, path)
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                leaving[format] = str([archive.read(name) for name in archive.namelist()])
        else:
            leaving[format] = path.read_text()
    assert "multiple of" in leaving["prompts"]
    assert {name: found for name, text in leaving.items() if (found := PERSONAL.findall(text))} == {}


def test_quizzes_without_times_make_a_dataset_that_keeps_their_order(course, tmp_path):
    papers = simulated_papers(3, students=4)
    course.import_files([blackboard_file(tmp_path, paper) for paper in papers])
    add_own_model(course)
    report = course.exports.write("Mine", "transactions", tmp_path / "out.txt")
    assert any("made-up times from 01 January 2000" in note for note in report.notes)
    assert list(rules.transaction_faults(tmp_path / "out.txt")) == []

    def answers(one):
        table = one.responses().assign(problem=lambda rows: list(one.items().problem[rows.item]))
        return sorted(
            list(zip(rows.problem, rows.correct, strict=True)) for _, rows in table.groupby("student")
        )

    dataset = Course(tmp_path / "dataset.duckdb", create=True)
    dataset.import_files([tmp_path / "out.txt"])
    assert answers(dataset) == answers(course)
    before = answers(course), course.info()["items"]
    course.import_files([tmp_path / "out.txt"])
    assert (answers(course), course.info()["items"]) == before
