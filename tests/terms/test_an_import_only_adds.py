"""Ordinary sequences of imports, after each of which the class must be whole."""

import gzip
import json
from dataclasses import replace
from itertools import count
from pathlib import Path

import pytest
from click.testing import CliRunner

from kcdash import Course, KcdashError
from kcdash.cli import kcdash
from tests.support.content import table
from tests.support.datashop import STEP_HEADER, stored_responses, write_rows
from tests.support.platforms import blackboard_file, canvas_file, simulated_papers
from tests.support.sources import add_own_model, visible
from tests.support.terms import expected, held, sitting_of

WEEKS = simulated_papers(3, students=70)
QUIZ = WEEKS[0]
CLASS, NEXT_CLASS = range(30), [0, 1, *range(40, 68)]  # two students retake the course
AUTUMN = [sitting_of(paper, CLASS) for paper in WEEKS]
SPRING = [sitting_of(paper, NEXT_CLASS, days=150, id_offset=500, flip=True) for paper in WEEKS]


@pytest.fixture
def add(course, tmp_path):
    """Imports each quiz in turn, and gives the last report."""
    numbers = count()

    def add(*papers, write=canvas_file, **options):
        for paper in papers:
            report = course.import_files([write(tmp_path / str(next(numbers)), paper)], **options)
        return report

    return add


def size(course):
    return course.info()["students"], course.info()["responses"]


def test_a_resit_with_the_same_title_leaves_the_class_in(course, add):
    add(AUTUMN[0], sitting_of(QUIZ, range(3), days=30, id_offset=500, flip=True))
    assert size(course) == (30, 132)


@pytest.mark.parametrize("id_offset", [0, 500])
def test_a_posttest_with_the_pretests_title_counts_too(course, add, id_offset):
    add(sitting_of(QUIZ, range(20)), sitting_of(QUIZ, range(20), days=90, id_offset=id_offset, flip=True))
    assert size(course) == (20, 160)
    assert (course.info()["questions"], len(course.terms())) == (4, 1)


def test_one_groups_download_leaves_the_class_in(course, add):
    add(AUTUMN[0], sitting_of(QUIZ, range(20, 30)))
    assert held(course) == expected(AUTUMN[:1])


def test_a_make_up_adds_its_absentees(course, add):
    add(AUTUMN[0], sitting_of(QUIZ, [30, 31], days=3, id_offset=500))
    assert (size(course), course.info()["items"]) == ((32, 128), 4)


def test_two_sections_of_the_same_weeks_are_one_term(course, add):
    add(AUTUMN[0], sitting_of(QUIZ, range(30, 55), days=2, id_offset=500))
    assert [(term.students, term.quizzes) for term in course.terms()] == [(55, 1)]


def test_next_terms_early_download_leaves_last_term_alone(course, add):
    add(*AUTUMN, sitting_of(SPRING[0], [0, 1, 40, 41]))
    assert held(course) == expected(AUTUMN)
    add(SPRING[0])
    assert (held(course, [1]), held(course)) == (expected(AUTUMN), expected(SPRING[:1]))


def test_an_optional_quiz_of_mostly_retakers_leaves_the_term_in_use(course, add):
    optional = sitting_of(SPRING[2], [0, 1, 40], days=20)
    add(*AUTUMN[:2], *SPRING[:2], optional)
    assert held(course) == expected([*SPRING[:2], optional])
    assert held(course, [1]) == expected(AUTUMN[:2])


def test_a_term_that_follows_closely_is_still_another(course, add):
    add(
        AUTUMN[0], sitting_of(AUTUMN[1], CLASS, days=70), sitting_of(QUIZ, NEXT_CLASS, days=78, id_offset=500)
    )
    assert [(term.students, term.in_use) for term in course.terms()] == [(30, False), (30, True)]


def test_a_regrade_counts_though_it_lacks_the_last_submitter(course, add):
    regraded = sitting_of(QUIZ, range(29))
    for sitting in regraded.sittings:
        sitting.right[1000] = True
    report = add(AUTUMN[0], regraded)
    assert held(course) == expected([regraded, sitting_of(QUIZ, [29])])
    mended = sum(not sitting.right[1000] for sitting in QUIZ.sittings[:29])
    assert report.changes[0] == f"Changed the marks of {mended} answers."


def test_downloads_of_latest_attempts_add_up_to_all_attempts(course, add):
    again = sitting_of(QUIZ, range(5), days=1, flip=True)
    latest = [replace(one, attempt=2) for one in again.sittings] + AUTUMN[0].sittings[5:]
    add(replace(QUIZ, sittings=latest), AUTUMN[0])
    assert held(course) == expected(AUTUMN[:1])
    course.change_rules(attempts="all")
    assert course.responses().attempt.value_counts().to_dict() == {1: 120, 2: 20}


def test_an_older_datashop_export_takes_nothing_from_a_newer(course, tmp_path):
    def export(name, problems):
        rows = [
            [s, "Unit 1", p, 1, "a", ["hint", "correct"][(ord(s) + ord(p)) % 2]]
            for s in "abc"
            for p in problems
        ]
        return write_rows(tmp_path / name, [STEP_HEADER, *rows])

    course.import_files([export("december.txt", "pqrs")])
    december = stored_responses(course)
    course.import_files([export("october.txt", "pq")])
    assert list(stored_responses(course).items()) == list(december.items())


def test_another_class_with_the_same_running_numbers_is_asked_about(course, tmp_path):
    def export(outcome):
        rows = [
            [f"S{n}", "Unit 1", problem, 1, "a", outcome] for n in range(12) for problem in ("ebb", "flow")
        ]
        return write_rows(tmp_path / outcome, [STEP_HEADER, *rows])

    course.import_files([export("correct")])
    with pytest.raises(KcdashError, match="but other answers"):
        course.import_files([export("incorrect")])
    course.import_files([export("incorrect")], same_quiz=False)
    assert [course.responses([term]).correct.sum() for term in (1, 2)] == [24, 0]


def test_a_gradebook_that_grows_under_new_file_names_counts_each_mark_once(course, tmp_path):
    marks = {"Tides": [1, 0, 1, 1], "Moon": [0, 0, 1, 1], "Sun": [1, 1, 0, 0], "Wind": [0, 1, 1, 0]}
    for columns in (1, 2, 4):
        marks["Tides"][0] = int(columns < 4)  # marked again
        rows = zip(["a@x.edu", "b@x.edu", "c@x.edu", "d@x.edu"], *list(marks.values())[:columns], strict=True)
        file = tmp_path / f"grades {columns}.csv"
        file.write_bytes(table(["Email", *(f"{name} (1 pt)" for name in list(marks)[:columns])], *rows))
        course.import_files([file], columns={})
    assert (size(course), course.responses().correct.sum()) == ((4, 16), 8)


def test_a_problem_that_a_later_unit_asks_again_keeps_its_earlier_answers(course, tmp_path):
    for unit, outcome in (("Pre", "incorrect"), ("Post", "correct")):
        rows = [[student, f"Unit {unit}", "sum", 1, "a", outcome] for student in "abc"]
        course.import_files([write_rows(tmp_path / unit, [STEP_HEADER, *rows])])
    assert list(course.items().error_rate) == [1, 0]


def test_a_removed_quiz_gets_its_work_back_under_another_file_name(course, add):
    add(*AUTUMN[:2])
    add_own_model(course)
    course.question_checks.leave_out([5])
    before = course.items().problem.to_dict(), size(course)
    course.remove_source(course.sources()[-1].name)
    add(replace(AUTUMN[1], title="download"))
    assert (course.items().problem.to_dict(), size(course)) == before


def test_a_term_that_never_chose_an_option_has_the_same_questions(course, add, tmp_path):
    add(AUTUMN[0])
    lines = [
        json.dumps({"id": key, "knowledge_components": [{"name": "Dividing", "description": "Divide."}]})
        for key in course.content.questions()
    ]
    (tmp_path / "raw.jsonl").write_text("\n".join(lines))
    course.import_files([tmp_path / "raw.jsonl"])
    before = course.content.questions()
    add(sitting_of(QUIZ, range(30, 70, 2), days=150, id_offset=500))  # none of them chooses "maybe"
    assert course.content.questions() == before
    assert len(course.extraction.raw_kcs()) == 4
    assert all(question.inferred_options for question in before.values())


def test_two_students_of_one_name_are_both_kept(course, tmp_path):
    rows = [["Ann Lee", 1, 0], ["Bo Ek", 1, 1], ["Ann Lee", 0, 1]]
    for heading in ("Name", "Student"):
        (tmp_path / "marks.csv").write_bytes(table([heading, "Q1", "Q2"], *rows))
        report = course.import_files([tmp_path / "marks.csv"], columns={})
        assert size(course) == (3, 6)
        assert 'such as "Ann Lee (2)"' in report.notes[0]


def test_other_marks_without_times_are_asked_about(course, add):
    add(AUTUMN[0], write=blackboard_file)
    again, before = sitting_of(QUIZ, CLASS, flip=True), visible(course)
    with pytest.raises(KcdashError, match="other marks and no times"):
        add(again, write=blackboard_file)
    assert add(again, write=blackboard_file, same_quiz=True, dry_run=True).changes == [
        "Changed the marks of 120 answers."
    ]
    assert visible(course) == before
    add(again, write=blackboard_file, same_quiz=False)
    assert size(course) == (30, 240)


@pytest.mark.parametrize("days", [49.25, 22])  # 2 March becomes 3 February
def test_the_same_marks_at_shifted_times_are_asked_about(course, add, days):
    add(first := sitting_of(QUIZ, CLASS, days=49))
    with pytest.raises(KcdashError, match="another zone or date order"):
        add(sitting_of(QUIZ, CLASS, days=days))
    add(sitting_of(QUIZ, CLASS, days=days), same_quiz=True)
    assert (held(course), course.responses().time[0]) == (expected([first]), first.sittings[0].time)


def test_a_stock_stem_is_no_evidence_of_belonging(course, add):
    ours, theirs = AUTUMN[0], sitting_of(WEEKS[1], [0, *range(40, 60)])
    for paper in (ours := sitting_of(ours, CLASS), theirs):
        paper.questions[0].text = "Which of these is true?"
    with pytest.raises(KcdashError, match="another course"):
        add(ours, theirs)


def test_the_command_asks_tries_out_and_moves(course, add, tmp_path):
    def run(*arguments):
        return CliRunner().invoke(kcdash, [arguments[0], str(course.path), *map(str, arguments[1:])])

    def terms():
        return [term.students for term in course.terms()]

    add(AUTUMN[0])
    other = canvas_file(tmp_path, sitting_of(WEEKS[1], range(40, 60)))
    assert "--add" in str(run("import", other).exception)
    assert "Added 80 answers and 20 students." in run("import", other, "--add", "--dry-run").output
    assert terms() == [30]
    run("import", other, "--term", "new")
    assert terms() == [30, 20]
    add(sitting_of(WEEKS[2], range(40, 61)))
    assert terms() == [30, 21]
    run("sources", "--move", other.name, 1)
    assert terms() == [50, 21]
    assert "Took out 80 answers" in run("sources", "--set-aside", other.name).output
    assert terms() == [30, 21]
    run("sources", "--bring-back", other.name)
    assert terms() == [50, 21]
    CliRunner().invoke(kcdash, ["import", str(tmp_path / "new.duckdb"), str(other), "--dry-run"])
    assert not (tmp_path / "new.duckdb").exists()


def test_what_format_2_set_aside_stays_aside_until_it_is_brought_back(tmp_path):
    """Release 0.2.0 made it from `AUTUMN[0]` and a resit by three, with two blanks, that displaced it."""
    packed = Path(__file__).with_name("displaced_format_2.duckdb.gz")
    (tmp_path / "old.duckdb").write_bytes(gzip.decompress(packed.read_bytes()))
    course = Course(tmp_path / "old.duckdb")
    assert size(course) == (3, 12)
    course.import_files([canvas_file(tmp_path, sitting_of(WEEKS[1], range(3), days=30))])
    assert size(course) == (3, 24)
    assert [source.set_aside for source in course.sources()] == [True, False, False]
    course.set_source_aside(course.sources()[0].name, False)
    assert (size(course), len(course.terms())) == ((30, 144), 1)
