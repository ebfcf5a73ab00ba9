"""From an upload to names with no key, in Chromium."""

import re
import threading

import pytest

from kcdash import Course
from kcdash.llm.local_models import MODELS, SMALLEST_MODEL
from tests.support.browser import choose, drawn
from tests.support.chatbot import ids_in, reply_to
from tests.support.content import table
from tests.support.openai_server import completion

pytestmark = pytest.mark.browser

FORMS = [
    "How high is the spring tide in {} at full moon?",
    "Which acid turns the litmus paper red in {}?",
    "What is the past tense of the irregular verb used in {}?",
]
PLACES = ["Oslo", "Lima", "Cairo", "Perth", "Quito", "Delhi", "Accra", "Hanoi", "Paris", "Seoul", "Dakar"]


def upload(app, page, name, folder):
    texts = [form.format(place) for place in PLACES for form in FORMS]
    rows = [[f"q{number}", text] for number, text in enumerate(texts)]
    (folder / "questions.csv").write_bytes(table(["Problem Name", "Question"], *rows))
    page.goto(app.url)
    page.locator("input[type=file]").set_input_files(folder / "questions.csv")
    page.get_by_role("textbox", name="Course name").fill(name)
    page.keyboard.press("Enter")
    page.locator("button[kind=primary]", has_text="Create course").wait_for()
    click(page, "Create course")
    page.get_by_text("Imported:").wait_for()
    open_page(page, "Extract")
    return Course(app.home / f"{name}.duckdb")


def open_page(page, title):
    page.get_by_test_id("stSidebar").get_by_role("link", name=title).click()
    page.locator("h1", has_text=title).wait_for()
    drawn(page)


def click(page, label):
    drawn(page)
    page.get_by_role("button", name=re.compile(label)).click()


def test_from_upload_to_local_names(app, page, tmp_path):
    course = upload(app, page, "Local", tmp_path)
    click(page, "Find key phrases")
    click(page, "Group them into KCs")
    click(page, "Save model")
    page.get_by_text("runs on this computer").wait_for()
    draft = course.model("Generated")
    open_page(page, "Review")
    click(page, "Language model$")
    choose(page, "Local model", MODELS[SMALLEST_MODEL].title)
    page.get_by_text(re.compile("135M.* GB of memory and roughly 1 minute")).wait_for()
    page.keyboard.press("Escape")
    page.get_by_role("textbox", name="subject").fill("General studies")
    click(page, r"^Name \d+ KCs")
    page.get_by_text("Named the KCs with SmolLM2-135M-Instruct").first.wait_for()
    named = course.model("Generated")
    assert (named.tags, course.naming("Generated").subject) == (draft.tags, "General studies")
    assert {kc.name for kc in named.kcs.values()} != {kc.name for kc in draft.kcs.values()}
    click(page, "Undo$")
    page.get_by_text("Next: turn these key phrases").wait_for()
    assert course.model("Generated") == draft


def test_through_a_chatbot(app, page, tmp_path):
    def paste(reply, outcome):
        drawn(page)
        page.get_by_role("textbox", name="The chatbot's reply").fill(reply)
        click(page, "Use this reply")
        page.get_by_text(outcome).wait_for()
        drawn(page)

    course = upload(app, page, "Chatbot", tmp_path)
    page.get_by_text("Your chatbot", exact=True).click()
    first = page.locator("code").text_content()
    paste(first, "That is the prompt itself")
    whole = reply_to(first).splitlines()
    paste("Here you are:\n```json\n" + "\n".join(whole[:21])[:-9], "answered 20 of 33")
    page.reload()
    second = page.locator("code").text_content()
    assert (len(ids_in(second)), ids_in(second)[:10]) == (13, ids_in(first)[20:])
    paste(reply_to(second), "33 of 33 questions have raw KCs: 33 in all, from a chatbot")
    assert course.extraction.raw_kcs()["q1"][0].name.startswith("Skill of Which acid")


def test_cancel_and_resume_at_an_endpoint(app, page, draft, course, server):
    answer, go_on = server.answer, threading.Event()

    def held_after_the_first(body):
        if len(server.chats) > 1:
            go_on.wait()
        return completion(None, refusal="No.") if len(server.chats) in (2, 3) else answer(body)

    server.answer = held_after_the_first
    copy = app.add(course)
    app.open(page, "review", copy, wait=drawn, model="Draft")
    click(page, "Language model$")
    page.get_by_text("At an endpoint").click()
    choose(page, "Service", "Azure or other")
    for label, text in (("Address", server.url), ("Model", "gpt-6-luna")):
        drawn(page)
        page.get_by_role("textbox", name=label, exact=True).fill(text)
        page.keyboard.press("Enter")
    page.get_by_text(re.compile(r"4 requests will be sent .* under \$0\.01")).wait_for()
    page.keyboard.press("Escape")
    click(page, "^Name 3 KCs and 1 topic")
    page.get_by_text("1 name so far").wait_for()
    page.get_by_test_id("stDataFrame").first.hover()
    page.get_by_role("button", name="Cancel").click()
    page.get_by_text("Stopping").wait_for()
    go_on.set()
    page.get_by_role("button", name="Use 1 new name now").wait_for()
    assert copy.model("Draft") == draft
    click(page, "^Resume: 3 to go")
    page.get_by_text("Named the KCs with gpt-6-luna").first.wait_for()
    assert [kc.name for kc in copy.model("Draft").kcs.values()] == ["Tides", "Acids", "Verbs"]
