from dataclasses import replace
from datetime import timedelta

import pytest

from kcdash import Course
from kcdash.domain.quiz import Person, Quiz
from kcdash.errors import ForeignFile, UnclearQuiz
from kcdash.importing.roll import Roll
from tests.support.content import table, zipped
from tests.support.platforms import Sitting, blackboard_file, canvas_file, moodle_files, simulated_papers
from tests.support.sources import add_own_model, question_table, visible
from tests.support.terms import expected, halves, held, texts

ROLES = {"student": "user", "question": "item", "correct": "score"}


def grades(folder, paper):
    return moodle_files(folder, paper)[0]


@pytest.mark.parametrize("write", [canvas_file, blackboard_file])
def test_quizzes_add_up_in_order_whatever_the_order_of_import(course, tmp_path, write):
    papers = simulated_papers(3, students=6)
    del papers[2].sittings[:2]
    first, second, third = (write(tmp_path, paper) for paper in papers)
    course.import_files([third])
    before = halves(course)
    course.import_files([zipped(tmp_path, {file.name: file.read_bytes() for file in (second, first)})])
    assert sorted(held(course)) == sorted(expected(papers))
    assert [row[:2] for row in held(course)] == [row[:2] for row in expected(papers)]
    assert list(course.items().unit) == [paper.title for paper in papers for _ in range(4)]
    assert before.items() <= halves(course).items()
    assert [(term.students, term.quizzes) for term in course.terms()] == [(6, 3)]


def test_each_student_meets_the_quizzes_in_their_own_order(course, tmp_path):
    papers = simulated_papers(2, students=3)
    papers[0].sittings[1].time += timedelta(days=9)
    course.import_files([canvas_file(tmp_path, paper) for paper in papers])
    assert held(course) == expected(papers)


def test_a_fresh_download_adds_to_its_quiz_and_an_older_one_takes_nothing_away(course, tmp_path):
    papers = simulated_papers(2, students=6)
    early = canvas_file(tmp_path / "early", replace(papers[0], sittings=papers[0].sittings[:3]))
    course.import_files([early, canvas_file(tmp_path, papers[1])])
    add_own_model(course)
    before = visible(course)

    papers[0].questions[0].text = "Is this reworded?"
    fresh = canvas_file(tmp_path, papers[0]).rename(tmp_path / "download.csv")
    assert course.import_files([fresh]).changes == [
        "Added 12 answers.",
        "Counted 12 answers only once, since another file has the same.",
    ]
    assert held(course) == expected(papers)
    assert set(course.items().index) == set(course.model("Mine").tags)
    assert "in the course already" in course.import_files([early, fresh]).notes[-1]
    course.remove_source("download.csv")
    assert visible(course) == before

    backwards = Course(tmp_path / "backwards.duckdb", create=True)
    backwards.import_files([canvas_file(tmp_path, paper) for paper in papers])
    assert backwards.import_files([early]).changes[0].startswith("Counted 12 answers only once")
    assert held(backwards) == expected(papers)


def test_slots_of_two_quizzes_stay_apart_even_under_one_file_name(course, tmp_path):
    first, second = (replace(paper, title="Quiz") for paper in simulated_papers(2, questions=2))
    course.import_files([grades(tmp_path / "a", replace(first, sittings=first.sittings[:8]))])
    course.import_files([grades(tmp_path / "b", second)])
    course.import_files([grades(tmp_path / "c", replace(first, title="Renamed"))])
    assert course.items().set_index("problem").responses.to_dict() == dict.fromkeys(
        ["Quiz Q. 1", "Quiz Q. 2", "Quiz (2) Q. 1", "Quiz (2) Q. 2"], 12
    )


@pytest.mark.parametrize("order", [(0, 1), (1, 0)])
def test_moodles_two_reports_give_marks_and_text_in_separate_imports(course, tmp_path, order):
    [paper] = simulated_papers(1)
    files = moodle_files(tmp_path, paper)
    for number in order:
        course.import_files([files[number]])
    assert held(course) == expected([paper])
    assert [source.name for source in course.sources() if source.responses_in_use] == [files[0].name]


def test_a_posttest_asks_the_pretests_questions_and_is_another_quiz(course, tmp_path):
    pre, other = simulated_papers(2)
    answers = [
        Sitting(one.student, dict(zip(pre.sittings[0].right, one.right.values(), strict=True)), time=one.time)
        for one in other.sittings
    ]
    post = replace(pre, title="Posttest", sittings=answers)
    for paper in (post, pre):
        course.import_files([canvas_file(tmp_path, paper)])
    assert held(course) == expected([pre, post])
    assert (course.info()["items"], course.info()["questions"]) == (8, 4)


def test_one_text_with_other_options_is_another_question(course, tmp_path):
    papers = simulated_papers(2, questions=3)
    for paper, options in zip(papers, [("cat", "dog"), ("ebb", "flow")], strict=True):
        paper.questions[0].text, paper.questions[0].options = "Which is right?", options
    course.import_files([canvas_file(tmp_path, paper) for paper in papers])
    assert course.items().question.nunique() == 6


def test_a_typed_question_outlasts_a_fresh_download(course, tmp_path):
    [paper] = simulated_papers(1)
    course.import_files([canvas_file(tmp_path / "early", replace(paper, sittings=paper.sittings[:6]))])
    course.import_files([question_table(tmp_path / "q.csv", [course.items().problem[0], "", "In full?"])])
    course.import_files([canvas_file(tmp_path, paper)])
    assert texts(course)[0] == "In full?"


def test_a_quiz_of_another_course_is_refused(course, tmp_path):
    ours = canvas_file(tmp_path, simulated_papers(1)[0])
    theirs = canvas_file(tmp_path / "b", replace(simulated_papers(2, first_student=90)[1], title="Week 1"))
    with pytest.raises(ForeignFile):
        course.import_files([ours, theirs])
    course.import_files([ours])
    before = visible(course)
    with pytest.raises(ForeignFile, match="48 responses of 12 students"):
        course.import_files([theirs])
    course.import_files([theirs], replace=True)
    assert set(course.items().unit) == {"Week 1 (2)"}
    assert set(course.items().index).isdisjoint(before["steps"])
    course.remove_source(course.sources()[-1].name)
    assert visible(course) == before


def test_an_anonymous_quiz_joins_the_term_and_none_of_its_students(course, tmp_path):
    named, unnamed = (canvas_file(tmp_path, paper) for paper in simulated_papers(2))
    unnamed.write_text("".join(line.split(",", 3)[3] for line in unnamed.read_text().splitlines(True)))
    course.import_files([named])
    course.import_files([unnamed])
    assert [(term.students, term.quizzes) for term in course.terms()] == [(24, 2)]


def test_a_student_keeps_their_id_under_other_identifiers():
    def ids(platform, *students):
        return roll.ids(Quiz(platform, "Quiz", None, list(students), [], None))

    roll = Roll([])
    known = [Person("1", "s1", name="Ann Lee"), Person("2", "s2", name="Bo Ek"), Person("3", name="Bo Ek")]
    assert ids("Canvas", *known) == ["1", "2", "3"]
    assert ids("", Person(institution_id="s2", address="bo@x.edu"), Person(name="ann lee")) == ["2", "1"]
    assert ids("Moodle", Person(address="bo@x.edu"), Person(name="Bo Ek")) == ["2", "Bo Ek"]
    assert ids("Canvas", Person("4", name="Ann Lee"), Person("5", "s1")) == ["4", "5"]


def test_plain_tables_add_up_unless_one_only_renames_the_others_questions(course, tmp_path):
    def add(name, day, **answer):
        rows = [
            (f"{student}@x.edu", f"{name}{n}", (student + n) % 2, f"2026-01-{day:02} 10:0{n}:00")
            for student in range(8)
            for n in range(3)
        ]
        (tmp_path / name).write_bytes(table([*ROLES.values(), "timestamp"], *rows))
        course.import_files([tmp_path / name], columns=ROLES, **answer)
        return list(course.items().problem[course.responses().item[:6]])

    add("moon", 9)
    assert add("tide", 2) == ["tide0", "tide1", "tide2", "moon0", "moon1", "moon2"]
    with pytest.raises(UnclearQuiz, match="other names"):
        add("luna", 9)
    assert add("luna", 9, same_quiz=True) == ["tide0", "tide1", "tide2", "luna0", "luna1", "luna2"]
    assert course.info()["responses"] == 48
