"""What one tab does never undoes another's work, and what is typed is kept."""

import pytest
from playwright.sync_api import expect

from kcdash.curation import edits
from kcdash.store import questions
from tests.support.browser import choose, chosen, press, settle

pytestmark = pytest.mark.browser


def open_first_kc(app, page, course, model):
    app.open(page, "review", course, model=model)
    page.get_by_role("tab", name="KCs", exact=True).click()
    settle(page)
    return page


def open_rename_form(page):
    if not page.get_by_role("button", name="Save KC").is_visible():
        page.get_by_test_id("stPopoverButton").filter(has_text="Rename").click()
    return page.get_by_role("textbox", name="Name", exact=True), page.get_by_role(
        "textbox", name="Description"
    )


def test_two_tabs_on_an_unedited_model_end_up_in_one_copy(app, page):
    course = app.add_sample()
    first = open_first_kc(app, page, course, "Generated")
    second = open_first_kc(app, page.context.new_page(), course, "Generated")
    press(first, "Approve")
    press(second, "Delete")
    assert [name for name in course.info()["models"] if "edited" in name] == ["Generated edited"]
    assert len(course.studio("Generated edited").history) == 1
    expect(second.get_by_role("alert").filter(has_text="another tab")).to_be_visible()
    assert chosen(second, "KC model") == "Generated edited"

    choose(second, "KC model", "Generated")
    expect(second.get_by_text("starts another copy")).to_be_visible(timeout=30_000)


def test_a_form_tried_again_keeps_the_other_tabs_rename(app, page):
    course = app.add_sample()
    studio = course.studio("Topics")
    kc = min(studio.model.kcs)
    studio.apply(edits.Rename(kc, "AAA first"))
    open_first_kc(app, page, course, "Topics edited")
    open_rename_form(page)[1].fill("From this tab.")
    studio.apply(edits.Rename(kc, "AAA renamed elsewhere"))
    press(page, "Save KC")
    expect(page.get_by_role("alert").filter(has_text="another tab")).to_be_visible()
    name, description = open_rename_form(page)
    assert (name.input_value(), description.input_value()) == ("AAA renamed elsewhere", "From this tab.")
    press(page, "Save KC")
    saved = course.model("Topics edited").kcs[kc]
    assert (saved.name, saved.description) == ("AAA renamed elsewhere", "From this tab.")


def test_every_edit_of_the_prompt_is_kept(app, page):
    def enter(label, text):
        box = page.get_by_role("textbox", name=label, exact=True)
        box.fill(text)
        box.blur()
        settle(page)

    course = app.add_sample()
    default = course.extraction.prompt.task
    app.open(page, "extract", course)
    page.get_by_text("Language model", exact=True).click()
    page.get_by_role("textbox", name="API key").fill("not-a-key")
    page.keyboard.press("Enter")
    page.get_by_text("Prompt and speed").click()
    for text in ("First", "Second"):
        enter("About the course", text)
        assert course.extraction.prompt.course == text
    for text in ("Third", "Fourth"):
        enter("Prompt", text)
        assert course.extraction.prompt == (text, "Second")
    enter("Prompt", "")
    assert page.get_by_role("textbox", name="Prompt", exact=True).input_value() == default


def test_emptying_a_transcript_brings_back_what_was_heard(app, page):
    course = app.add_sample()
    question, recording = next(
        (question.id, part.media)
        for question in course.content.questions().values()
        for part in question.parts()
        if part.kind == "audio"
    )
    questions.save_transcript(course.store, recording, questions.speech_model(course.store), "As heard.")
    app.open(page, "items", course, item=course.items().question.eq(question).idxmax())
    page.get_by_text("Correct the transcript").click()
    box = page.get_by_role("textbox", name="Transcript")
    box.fill("")
    press(page, "Save transcript")
    assert box.input_value() == "As heard."


@pytest.mark.parametrize(("path", "button"), [("review", "Dismiss"), ("clusters", "Elbow")])
def test_a_click_in_a_deleted_course_gets_a_sentence(app, page, path, button):
    course = app.add_sample()
    app.open(page, path, course, model="Generated")
    course.delete()
    page.get_by_text(button, exact=True).first.click()
    settle(page)
    assert page.get_by_test_id("stException").count() == 0
    expect(page.get_by_text("There is no course")).to_be_visible()


def test_a_failure_is_shown_until_the_page_is_reloaded(app, page, tmp_path):
    (tmp_path / "notes.zip").write_bytes(b"PK\x03\x04 and nothing more")
    app.open(page, "data", app.add_sample())
    page.locator("input[type=file]").set_input_files(tmp_path / "notes.zip")
    settle(page)
    press(page, "Import")
    error = page.get_by_test_id("stAlertContentError")
    assert "notes" in error.inner_text()
    page.reload()
    settle(page)
    assert error.count() == 0
