from datetime import timedelta

from kcdash.store import quizzes
from tests.support.platforms import START, Asked, Paper, Sitting, canvas_file

ASKED = [Asked(number, f"Question {number}?") for number in (1, 2, 3)]


def test_several_blanks_are_missing_work_and_a_lone_one_is_wrong(course, tmp_path):
    marks = [(True, None, True), (None, True, None), (None, None, None), *[(True, False, True)] * 2]
    sittings = [Sitting(student, dict(enumerate(row, 1))) for student, row in enumerate(marks)]
    course.import_files([canvas_file(tmp_path, Paper("Tides", ASKED, sittings))])
    rows = quizzes.answers(course.store)
    assert rows.groupby("student").counts.sum().tolist() == [3, 1, 0, 3, 3]
    assert (len(rows), rows.blank.sum(), course.info()["responses"]) == (15, 6, 10)
    assert rows.option[0] == "yes"
    assert course.responses().correct.tolist() == rows.correct[rows.counts].tolist()
    for blanks, counted in (("wrong", 15), ("skip", 9)):
        course.change_rules(blanks=blanks)
        assert quizzes.answers(course.store).counts.sum() == course.info()["responses"] == counted


def test_quizzes_are_listed_by_date(course, tmp_path):
    assert (quizzes.load(course.store), len(quizzes.answers(course.store))) == ([], 0)
    for title, days, asked in (("Alpha", 7, ASKED[:2]), ("Beta", 0, ASKED[2:])):
        right = {one.id: True for one in asked}
        sittings = [Sitting(student, right, time=START + timedelta(days)) for student in range(3)]
        course.import_files([canvas_file(tmp_path, Paper(title, asked, sittings))])
    assert quizzes.load(course.store) == [("Beta", START, [2]), ("Alpha", START + timedelta(7), [0, 1])]
