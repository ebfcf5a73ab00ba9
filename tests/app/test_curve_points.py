from playwright.sync_api import expect

from tests.support.browser import chosen, settle


def test_a_click_on_a_point_lists_its_questions(app, page):
    app.open(page, "review", app.add_sample())
    page.get_by_role("tab", name="KCs", exact=True).click()
    page.get_by_role("tab", name="Learning curve").click()
    settle(page)
    point = page.locator(".scatterlayer .point").nth(1)
    point.scroll_into_view_if_needed()
    point.hover(force=True)
    expect(page.locator(".hoverlayer")).to_contain_text("Try 2: ")
    point.click(force=True)
    page.get_by_text("On try 2, ").wait_for()
    assert chosen(page, "Questions behind a point") == "Try 2"
