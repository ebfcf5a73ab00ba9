"""How few clicks the main journeys take. Choosing files counts as one, and so does dropping them."""

import pytest

from kcdash import Course
from tests.app.grid_actions import kc_rows
from tests.app.map_actions import labels
from tests.support import chatbot
from tests.support.browser import go_to, press, settle
from tests.support.platforms import canvas_file, simulated_papers
from tests.support.wordy_course import SUBJECTS

pytestmark = pytest.mark.browser

COUNT = """for (const kind of ["pointerdown", "paste"]) {
    window[kind] = 0;
    addEventListener(kind, event => window[kind] += event.isTrusted, true);
}"""


@pytest.fixture
def launch(app, page):
    def launch():
        page.goto(app.url)
        settle(page)

    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.add_init_script(COUNT)
    return launch


def clicks_and_pastes(page):
    return tuple(page.evaluate("[window.pointerdown, window.paste]"))


def choose_files(page, files):
    with page.expect_file_chooser() as chooser:
        page.get_by_test_id("stFileUploaderDropzone").first.locator("button").first.click()
    chooser.value.set_files(files)


def create_course(page, files):
    choose_files(page, files)
    page.locator("button[kind=primary]", has_text="Create course").wait_for()
    settle(page)
    page.get_by_role("button", name="Create course").click()
    page.get_by_role("slider").wait_for()
    settle(page)


def ask_the_chatbot(page, **how):
    page.get_by_role("button", name="Copy the prompt").click()
    page.get_by_role("button", name="Copied").wait_for()
    reply = chatbot.reply_to(page.evaluate("navigator.clipboard.readText()"), **how)
    page.evaluate("reply => navigator.clipboard.writeText(reply)", reply)
    page.keyboard.press("ControlOrMeta+V")
    press(page, "Use this reply")


@pytest.fixture
def weeks(tmp_path):
    """Four quizzes of 30 students, each on a subject of its own. Most get the last two wrong."""
    papers = simulated_papers(quizzes=4, questions=4, students=30)
    for week, (paper, subject) in enumerate(zip(papers, SUBJECTS, strict=False)):
        for question, word in zip(paper.questions, subject.split(), strict=True):
            question.text = f"Does the {word} depend on the {subject.split()[0]}?"
        for sitting in paper.sittings:
            sitting.right = dict.fromkeys(sitting.right, week < 2 or sitting.student % 4 == 0)
    return [canvas_file(tmp_path, paper) for paper in papers]


def test_from_launch_to_skills_to_advice_and_on_to_the_next_week(launch, page, weeks):
    main = page.get_by_test_id("stMain")
    launch()
    create_course(page, weeks[:3])
    assert len(kc_rows(page)) > 1 and labels(page)
    assert clicks_and_pastes(page) == (2, 0)
    go_to(page, "Insights")
    assert "Week 3" in main.locator("h3").first.inner_text() and "got it wrong" in main.inner_text()
    assert clicks_and_pastes(page) == (3, 0)
    go_to(page, "KCs")
    ask_the_chatbot(page)

    launch()
    press(page, "Open")
    choose_files(page, weeks[3:])
    page.get_by_text("4 questions have no KC yet").wait_for()
    settle(page)
    ask_the_chatbot(page)
    assert f"Reteach “Explain {SUBJECTS[3]}”" in main.inner_text().replace("\u2060", "")
    assert "no KC yet" not in main.inner_text()
    assert clicks_and_pastes(page) == (4, 1)


def test_from_the_databases_files_to_a_named_skill_list(app, launch, page, reference):
    def skill_of(text):
        word = next((word for word in ("SELECT", "key", "relation") if word in text), "the rest")
        return "Databases", f"Work with {word}"

    launch()
    create_course(page, [reference / "databases" / name for name in ("questions.csv", "student_step.zip")])
    ask_the_chatbot(page, skill_of=skill_of)
    names = {f"Work with {word}" for word in ("SELECT", "key", "relation", "the rest")}
    assert {*labels(page).values()} == names <= {row.removeprefix("▶ ") for row in kc_rows(page)}
    assert clicks_and_pastes(page) == (4, 1)
    (path,) = app.home.glob("*.duckdb")
    assert len(Course(path).model("My KCs").tags) == 208
