import csv
import json
from dataclasses import replace
from datetime import timedelta

import pytest
from click.testing import CliRunner

from kcdash import KcdashError
from kcdash.cli import kcdash
from kcdash.digest import fingerprint
from kcdash.store import responses
from tests.support.datashop import STEP_HEADER, stored_responses, student_steps, write_rows
from tests.support.pages import opened
from tests.support.platforms import Asked, Paper, Sitting, blackboard_file, canvas_file, simulated_papers
from tests.support.sources import add_own_model, export, names, question_table, visible
from tests.support.terms import expected, held, next_term

WINTER = simulated_papers(2, students=6)
SUMMER = [next_term(paper) for paper in WINTER]


def run(course, command, *arguments):
    return CliRunner().invoke(kcdash, [command, str(course.path), *arguments], catch_exceptions=False).stdout


@pytest.fixture
def two_terms(course, tmp_path):
    """The newer term is imported first."""
    course.import_files([canvas_file(tmp_path / "summer", paper) for paper in SUMMER])
    report = course.import_files([canvas_file(tmp_path / "winter", paper) for paper in WINTER])
    assert report.changes[1:3] == ["The course has 2 terms: Jan 2026 and Jul 2026.", "Scores use Jul 2026."]
    return course


@pytest.fixture
def marked(course, tmp_path):
    """Student 1 has half the points and a blank, then all in a second attempt. Student 2 is right once."""
    first = Sitting(1, {1: False, 2: None})
    again = Sitting(1, {1: True, 2: True}, 2, first.time + timedelta(hours=1))
    asked = [Asked(1, "Ebb?"), Asked(2, "Flow?")]
    file = canvas_file(tmp_path, Paper("Tides", asked, [first, again, Sitting(2, {1: True, 2: False})]))
    file.write_text(file.read_text().replace("maybe,0.0", "maybe,0.5"))
    course.import_files([file])
    return course


def test_new_students_are_a_term_on_the_same_items_and_the_newest_counts(two_terms):
    assert [(term.name, term.students, term.in_use) for term in two_terms.terms()] == [
        ("Jan 2026", 6, False),
        ("Jul 2026", 6, True),
    ]
    assert (two_terms.info()["items"], two_terms.info()["questions"]) == (8, 8)
    assert (held(two_terms), held(two_terms, [1])) == (expected(SUMMER), expected(WINTER))
    assert two_terms.basis().startswith("The responses are those of Jul 2026, the newest of 2 terms.")

    assert run(two_terms, "terms", "--use", "all").count("48 responses of 6 students (in use)") == 2
    assert held(two_terms) == expected(WINTER + SUMMER)
    assert len(responses.load(two_terms.store)) == two_terms.info()["responses"] == 96
    listed = json.loads(run(two_terms, "terms", "--use", "jan 2026", "--json"))
    assert [term["in_use"] for term in listed] == [True, False]
    assert "those of Jan 2026, chosen out of 2 terms" in run(two_terms, "info")
    with pytest.raises(KcdashError, match=r'no term "3"\. Its terms: 1 \(Jan 2026\), 2 \(Jul 2026\)'):
        two_terms.choose_terms([3])


def test_a_choice_stays_with_its_students_when_terms_come_and_go(two_terms, tmp_path):
    two_terms.choose_terms([1])
    before = visible(two_terms)
    two_terms.import_files([canvas_file(tmp_path, next_term(WINTER[0], first_student=900, days=-400))])
    assert [term.in_use for term in two_terms.terms()] == [False, True, False]
    two_terms.remove_source(two_terms.sources()[-1].name)
    assert visible(two_terms) == before
    for source in two_terms.sources()[2:]:
        two_terms.remove_source(source.name)
    assert held(two_terms) == expected(SUMMER)


def test_a_student_who_retakes_the_course_joins_no_terms_together(course, tmp_path):
    later = next_term(WINTER[0])
    later.sittings[0].student = 0
    course.import_files([canvas_file(tmp_path / "a", WINTER[0]), canvas_file(tmp_path / "b", later)])
    course.choose_terms([1, 2])
    assert held(course) == expected([WINTER[0], later])
    assert course.info()["students"] == 11


def test_without_times_a_fresh_download_does_not_make_its_term_the_newest(course, tmp_path):
    early = replace(WINTER[0], sittings=WINTER[0].sittings[:4])
    for number, paper in enumerate([early, SUMMER[0], WINTER[0]]):
        course.import_files([blackboard_file(tmp_path / str(number), paper)])
    assert [(term.name, term.students) for term in course.terms()] == [("Term 1", 6), ("Term 2", 6)]
    assert sorted(held(course)) == sorted(expected(SUMMER[:1]))


def test_each_term_of_datashop_exports_is_as_it_would_be_alone(course, tmp_path):
    def state():
        return stored_responses(course), fingerprint(responses.load(course.store))

    def add(name, first, second):
        rows = [(first, "p", "correct", "a"), (first, "q", "hint", "b"), (second, "p", "incorrect", "b")]
        course.import_files([student_steps(tmp_path / name, rows)])
        return state()

    autumn, spring = add("autumn.txt", "ann", "bob"), add("spring.txt", "di", "cy")
    assert [key[0] for key in spring[0]] == ["cy", "di", "di"]
    course.choose_terms([1])
    assert state() == autumn
    course.choose_terms([1, 2])
    assert list(state()[0]) == [*autumn[0], *spring[0]]
    course.choose_terms(None)
    assert state() == spring


def test_work_reaches_a_problem_that_a_new_term_has_renamed(course, tmp_path):
    steps = [("Tides", "ebb", "a"), ("Tides", "flow", "a")]
    course.import_files(
        [export(tmp_path / "a.txt", steps), question_table(tmp_path / "q.csv", ["ebb", "", "?"])]
    )
    add_own_model(course)
    before = visible(course)
    course.import_files(
        [export(tmp_path / "b.txt", [("Tides", "EBB", "a"), steps[1]], ["cy"], model=None)], add=True
    )
    labels = course.model("Mine").labels()
    assert labels[names(course)["EBB", "a"]] == labels[names(course)["ebb", "a"]] == ("kc 0",)
    course.remove_source("b.txt")
    assert visible(course) == before


@pytest.mark.parametrize(
    ("options", "right"),
    [
        ([], [0, 0, 1, 0]),
        (["--right-from", "0.5"], [1, 0, 1, 0]),
        (["--blanks", "skip"], [0, 1, 0]),
        (["--attempts", "all"], [0, 0, 1, 1, 1, 0]),
    ],
)
def test_the_rules_decide_what_is_right_after_the_import(marked, tmp_path, options, right):
    add_own_model(marked)
    responses.load(marked.store)
    assert run(marked, "rules", *options).strip() == marked.basis()
    assert list(responses.load(marked.store).correct) == list(marked.responses().correct) == right
    assert marked.info()["responses"] == len(right)
    assert marked.responses().share[0] == 0.5
    marked.exports.write("Mine", "transactions", tmp_path / "out.txt")
    with (tmp_path / "out.txt").open() as file:
        outcomes = [row["Outcome"] for row in csv.DictReader(file, delimiter="\t")]
    assert sorted(outcomes) == sorted("CORRECT" if one else "INCORRECT" for one in right)


def test_the_option_chosen_is_kept_for_each_term(course, tmp_path):
    [winter] = simulated_papers(1, questions=2, students=20)
    summer = next_term(winter)
    course.import_files([canvas_file(tmp_path / "a", winter), canvas_file(tmp_path / "b", summer)])
    assert list(course.responses([1, 2]).option) == [
        "yes" if right else ["no", "maybe"][student % 2]
        for student, _, _, right in expected([winter, summer])
    ]


def test_the_rules_leave_other_files_alone_and_refuse_nonsense(course, tmp_path):
    rows = [["ann", "Unit 1", "ebb", view, "a", outcome] for view, outcome in ((1, "hint"), (2, "correct"))]
    course.import_files([write_rows(tmp_path / "a.txt", [STEP_HEADER, *rows])])
    before = visible(course)
    course.change_rules(right_from=0.1, attempts="all", blanks="skip")
    assert (visible(course), course.basis()) == (before, "")
    for wrong in ({"right_from": 50}, {"right_from": float("nan")}, {"attempts": "last"}):
        with pytest.raises(KcdashError, match=", not "):
            course.change_rules(**wrong)


def test_the_data_page_changes_terms_and_rules(two_terms):
    page = opened("data", two_terms)
    page.checkbox[0].uncheck().run()
    assert [term.in_use for term in two_terms.terms()] == [False, True]
    assert [box.value for box in page.checkbox] == [True, False]
    page.checkbox[1].check().run()
    page.number_input[0].set_value(50).run()
    page.radio[0].set_value("all").run()
    assert any("from 12 students" in text.value for text in page.markdown)
    assert json.loads(run(two_terms, "rules", "--json")) == {
        "right_from": 0.5,
        "attempts": "all",
        "blanks": "missing",
    }
