"""The address decides the course, the model and the rival."""

import pytest
from playwright.sync_api import expect

from tests.support.browser import address, choose, chosen, drawn, go_to, press, settle

pytestmark = pytest.mark.browser


def test_back_returns_to_the_first_course_and_an_upload_goes_there(app, page, tmp_path):
    first, second = app.add_sample(), app.add_sample()
    questions = first.info()["questions"]
    app.open(page, "data", first)
    page.get_by_test_id("stSidebar").get_by_role("link", name="Courses").click()
    page.locator(f"[class*='st-key-open-{second.name.replace(' ', '-')}'] button").click()
    page.locator("h1", has_text="Insights").wait_for()
    go_to(page, "Data")
    while not ("/data" in page.url and address(page).get("course") == first.name):
        page.go_back()
        drawn(page)

    (tmp_path / "more.csv").write_text("Problem Name,Question\nextra,What is a mode?\n")
    page.locator("input[type=file]").set_input_files(tmp_path / "more.csv")
    settle(page)
    press(page, "Import")
    page.get_by_text("Imported:").wait_for()
    assert (first.info()["questions"], second.info()["questions"]) == (questions + 1, questions)
    assert first.name in page.locator("h1").inner_text()


def test_a_link_opened_in_a_new_tab_keeps_the_course_and_model(app, page):
    course = app.add_sample()
    app.open(page, "export", course)
    choose(page, "KC model", "Topics")
    settle(page)
    app.add_sample()  # is now the one that changed last
    link = page.get_by_test_id("stSidebar").get_by_role("link", name="Questions")
    tab = page.context.new_page()
    tab.goto(link.evaluate("link => link.href"))
    settle(tab)
    assert (address(tab)["course"], chosen(tab, "KC model")) == (course.name, "Topics")


def test_model_and_rival_survive_reload_links_and_back(app, page):
    def showing():
        settle(page)
        return chosen(page, "KC model"), chosen(page, "Against")

    app.open(page, "compare", app.add_sample())
    assert showing() == ("Generated", "Topics")
    choose(page, "KC model", "Topics")
    before = showing()
    choose(page, "Against", "Single-KC")
    assert showing() == ("Topics", "Single-KC") != before
    page.reload()
    assert showing() == ("Topics", "Single-KC")
    go_to(page, "Export")
    go_to(page, "Compare")
    assert showing() == ("Topics", "Single-KC")
    for _ in range(3):
        page.go_back()
        drawn(page)
    assert showing() == before
    page.go_back()
    assert showing() == ("Generated", "Topics")


def test_an_address_that_names_what_is_gone_says_so(app, page):
    course = app.add_sample("Stats] _II_ $1 and $2 [x")
    app.open(page, "export", course, model="Gone")
    assert page.locator("h1").inner_text() == f"Export · {course.name}"
    expect(page.get_by_text("no KC model named “Gone”")).to_be_visible()
    page.goto(f"{app.url}/data?course=Gone")
    expect(page.get_by_text("no course named “Gone”")).to_be_visible(timeout=30_000)
    assert page.locator("input[type=file]").count() == 0


def test_the_open_tab_survives_a_reload_a_running_job_and_back(app, page):
    def open_tab():
        return page.get_by_role("tab", selected=True).inner_text()

    course = app.add_sample()
    app.open(page, "kcs", course)
    hold = course.path.with_suffix(".hold")
    hold.write_text("Checking the KCs")
    page.get_by_role("tab", name="To check").click()
    page.get_by_text("Held open").wait_for()
    page.reload()
    page.get_by_text("Held open").wait_for()
    assert open_tab() == "To check"
    page.get_by_role("tab", name="Spreadsheet").click()
    page.get_by_text("Bring it back").wait_for()
    hold.unlink()
    settle(page)
    assert open_tab() == address(page)["view"] == "Spreadsheet"
    page.go_back()
    settle(page)
    assert open_tab() == "To check"
