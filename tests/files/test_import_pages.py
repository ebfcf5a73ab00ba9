"""An import's questions and refusals, in Chromium."""

import re
from itertools import count

import pytest

from kcdash import Course
from tests.support.browser import choose, press, settle
from tests.support.datashop import student_steps

pytestmark = pytest.mark.browser
NUMBERS = count(1)


def send(page, file, data, button):
    page.locator("input[type=file]").set_input_files({"name": file, "mimeType": "text/csv", "buffer": data})
    page.locator("button[kind=primary]", has_text=button).wait_for()
    settle(page)
    press(page, button)


@pytest.fixture
def create(app, page):
    """Uploads on the home page, and gives the page and the path that the course would have."""

    def create(data):
        name = f"course{next(NUMBERS)}"
        page.goto(app.url)
        settle(page)
        page.get_by_role("textbox", name="Course name").fill(name)
        page.keyboard.press("Enter")
        settle(page)
        send(page, f"{name}.csv", data, "Create course")
        return page, app.home / f"{name}.duckdb"

    return create


def shows(page, text):
    page.get_by_text(text).first.wait_for()
    settle(page)


def test_a_wrong_file_leaves_no_course_behind(create):
    page, path = create(b"Some notes of mine.\n")
    shows(page, "holds no results")
    assert not path.exists()
    send(page, "next.csv", b"Problem Name,Question\np,Why is that so?\n", "Create course")
    page.wait_for_url("**/kcs*")


def test_a_table_that_could_be_either_is_asked_about_and_cancelling_leaves_no_course(create):
    either = b"Name,Problem,Question,Mark\nAnn,p1,1,1\nAnn,p1,2,0\n"
    page, path = create(either)
    shows(page, "Students' answers, or questions?")
    press(page, "Cancel")
    shows(page, "Upload a course")
    assert not path.exists()

    page, path = create(either)
    press(page, "It holds questions")
    page.wait_for_url(re.compile("course="))
    assert Course(path).info()["responses"] == 0


def test_the_upload_outlasts_an_unclear_encoding_and_refused_outcomes(create):
    page, path = create("user,item,result,ok\n王芳,p,good,1\n李娜,p,bad,0\n".encode("gbk"))
    page.get_by_text("王芳 · 李娜").click()
    press(page, "Import with this encoding")
    shows(page, 'has "good" as an outcome')
    press(page, "Import with these columns")
    shows(page, re.compile('Line 2 .* has "good" as its outcome'))
    choose(page, "Whether it was right", "ok")
    press(page, "Import with these columns")
    shows(page, "whether it was right: ok")
    assert Course(path).info()["responses"] == 2


def test_a_foreign_file_replaces_nothing_until_its_losses_are_confirmed(create, tmp_path):
    page, path = create(student_steps(tmp_path / "a", [("ann", "p", "correct", "a")]).read_bytes())
    shows(page, "Imported:")
    foreign = student_steps(tmp_path / "b", [("bo", "x", "hint", "c"), ("cy", "x", "hint", "c")], "Other")
    for answer, students in (("Cancel", 1), ("Start over with it", 2)):
        send(page, "foreign.txt", foreign.read_bytes(), "Import")
        shows(page, "1 response of 1 student")
        press(page, answer)
        shows(page, "Add files")
        assert Course(path).info()["students"] == students


def test_a_table_of_marks_is_confirmed_on_a_preview(create):
    page, path = create(b"Name,Q1,Q2,Q3\nann,3,2,1\nbob,0,4,1\nAverage,1.5,3,1\n")
    shows(page, "left out 1 summary row")
    page.get_by_label("Full marks, where the table does not say").fill("4")
    press(page, "Import with these columns")
    shows(page, "points out of: 4")
    assert sorted(Course(path).responses()["share"]) == [0, 0.25, 0.25, 0.5, 0.75, 1]
