import pytest
from playwright.sync_api import expect

from tests.support.browser import chosen, settle


@pytest.mark.browser
def test_a_click_on_a_point_lists_its_questions(app, page):
    app.open(page, "kcs", app.add_sample())
    page.get_by_text("Errors with practice").click()
    settle(page)
    point = page.get_by_test_id("stExpander").locator(".scatterlayer .point").nth(1)
    point.scroll_into_view_if_needed()
    point.hover(force=True)
    expect(page.get_by_test_id("stExpander").locator(".hoverlayer")).to_contain_text("Try 2: ")
    point.click(force=True)
    page.get_by_text("On try 2, ").wait_for()
    assert chosen(page, "Questions behind a point") == "Try 2"
