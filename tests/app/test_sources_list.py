import pytest

from tests.support.browser import press, settle
from tests.support.sources import question_table, visible

pytestmark = pytest.mark.browser


def ask_to_remove_the_newest(page):
    page.get_by_role("button", name="Remove").first.click()
    page.get_by_role("button", name="Remove this file").wait_for()


def test_a_file_is_listed_and_removed_once(app, page, browser, tmp_path):
    course = app.add_sample()
    before = visible(course)
    course.import_files([question_table(tmp_path / "[wrong](x).csv", ["double_blind", "", "A loop?"])])
    other = app.open(browser.new_page(), "data", course)
    ask_to_remove_the_newest(other)

    app.open(page, "data", course)
    assert page.get_by_text("[wrong](x).csv").first.is_visible()
    ask_to_remove_the_newest(page)
    press(page, "Remove this file")
    assert page.get_by_text("Removed [wrong](x).csv.").is_visible()
    assert visible(course) == before

    press(other, "Remove this file")  # a tab that still shows the old list
    assert visible(course) == before
    page.reload()
    settle(page)
    assert page.get_by_text("wrong").count() == other.get_by_text("wrong").count() == 0
