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
    page.locator("h1", has_text="Compare").wait_for()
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
    link = page.get_by_test_id("stSidebar").get_by_role("link", name="Items")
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


def test_changing_the_rival_leaves_a_running_dkt_job_in_view(app, page):
    course = app.add_sample()
    course.clusters.generate(12, "Coarse")
    app.open(page, "compare", course)
    train = page.get_by_role("button", name="DKT")
    course.path.with_suffix(".hold").write_text("DKT")
    train.click()
    page.get_by_text("Held open").wait_for()
    choose(page, "Against", "Generated")
    page.get_by_role("heading", name="Generated").wait_for()
    train.wait_for()
    drawn(page)
    assert page.get_by_text("Held open").count() == 1
    assert train.is_disabled()
    press(page, "Cancel")
