"""What one tab does never undoes another's work, and what is typed is kept."""

import re

import pytest
from playwright.sync_api import expect

from kcdash.curation import edits
from kcdash.store import questions
from tests.support.browser import chosen, press, settle

pytestmark = pytest.mark.browser


def open_rename_form(page):
    if not page.get_by_role("button", name="Save KC").is_visible():
        page.get_by_test_id("stPopoverButton").filter(has_text="Rename").click()
    return page.get_by_role("textbox", name="Name", exact=True), page.get_by_role(
        "textbox", name="Description"
    )


def test_edits_from_two_tabs_are_both_kept_in_one_copy(app, page):
    course = app.add_sample()
    one, other, *_ = course.model("Topics").kcs
    first = app.open(page, "kcs", course, model="Topics", kc=one)
    second = app.open(page.context.new_page(), "kcs", course, model="Topics", kc=other)
    press(first, "Approve")
    press(second, "Delete")
    assert [name for name in course.info()["models"] if "edited" in name] == ["Topics edited"]
    kcs = course.model("Topics edited").kcs
    assert kcs[one].approved and other not in kcs
    assert chosen(second, "KC model") == "Topics edited"


def test_a_refused_edit_is_named_and_the_message_stays(app, page):
    course = app.add_sample()
    kc = min(course.model("Generated").kcs)
    app.open(page, "kcs", course, kc=kc)
    open_rename_form(page)[0].fill("From this tab")
    course.working("Generated").apply(edits.Rename(kc, "From elsewhere"))
    press(page, "Save KC")
    refusal = page.get_by_role("alert").filter(has_text="another tab")
    assert "From this tab" in refusal.inner_text()
    assert (
        course.model("Generated").kcs[kc].name == open_rename_form(page)[0].input_value() == "From elsewhere"
    )
    page.keyboard.press("Escape")
    page.get_by_role("tab", name="To check").click()
    settle(page)
    expect(refusal).to_be_in_viewport()
    press(page, "Close")
    assert refusal.count() == 0


def test_a_form_keeps_what_another_tab_changed_in_its_other_fields(app, page):
    course = app.add_sample()
    kc = min(course.model("Generated").kcs)
    app.open(page, "kcs", course, kc=kc)
    open_rename_form(page)[1].fill("From this tab.")
    course.working("Generated").apply(edits.Rename(kc, "From elsewhere"))
    press(page, "Save KC")
    saved = course.model("Generated").kcs[kc]
    assert (saved.name, saved.description) == ("From elsewhere", "From this tab.")


def test_a_double_click_makes_one_step_though_the_page_is_redrawn_between(app, page):
    def click_twice(label):
        button = page.get_by_role("button", name=re.compile(f"(^| ){label}$"))
        button.hover()
        for clicks in (1, 2):
            page.mouse.down(click_count=clicks)
            page.mouse.up(click_count=clicks)
            settle(page)
        return [entry.undone for entry in course.studio("Generated").history]

    course = app.add_sample()
    models = len(course.models())
    app.open(page, "kcs", course)
    assert click_twice("Approve") == [False]
    assert click_twice("Delete") == [False, False]
    assert click_twice("Undo") == [False, True]
    click_twice("Keep a copy")
    assert len(course.models()) == models + 1


def test_every_edit_of_the_prompt_is_kept(app, page):
    def enter(label, text):
        box = page.get_by_role("textbox", name=label, exact=True)
        box.fill(text)
        box.blur()
        settle(page)

    course = app.add_sample()
    default = course.extraction.prompt.task
    app.open(page, "kcs", course, view="More ways to draft")
    page.get_by_text("Raw KCs and the clustering method").click()
    page.get_by_role("tab", name="From a language model").click()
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
    app.open(page, "questions", course, item=course.items().question.eq(question).idxmax())
    page.get_by_text("Correct the transcript").click()
    box = page.get_by_role("textbox", name="Transcript")
    box.fill("")
    press(page, "Save transcript")
    expect(box).to_have_value("As heard.", timeout=60_000)


@pytest.mark.parametrize("button", ["Approve", "To check"])
def test_a_click_in_a_deleted_course_gets_a_sentence(app, page, button):
    course = app.add_sample()
    app.open(page, "kcs", course, model="Generated")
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
