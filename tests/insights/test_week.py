"""The newest quiz: what to teach, and whom to write to."""

import csv
from dataclasses import replace
from datetime import timedelta

import pandas as pd
import pytest
from click.testing import CliRunner

from kcdash import Course
from kcdash.cli import kcdash
from kcdash.domain.kc_model import KCModel
from kcdash.errors import KcdashError
from kcdash.insights.suspects import DOUBTED
from kcdash.store import doubted_keys
from tests.support import weekly
from tests.support.browser import go_to, settle
from tests.support.pages import labelled, opened, press, settled
from tests.support.platforms import canvas_file, name_of, simulated_papers

ABSENT, BLANK, WEAK = 0, 1, 2
WRONG = {3000: 0, 3001: 12, 3002: 21, 3003: 15, 3004: 9, 3005: 0}  # of Week 3, by students from number 3 on


def papers():
    """30 students and three quizzes. Weeks 1 and 2 are easy, and the middle of Week 3 tests a hard KC."""
    found = simulated_papers(quizzes=3, questions=6, students=30)
    for paper in found:
        for sitting in paper.sittings:
            for question in sitting.right:
                is_wrong = 3 <= sitting.student < 3 + WRONG.get(question, 0)
                sitting.right[question] = not is_wrong and (sitting.student != WEAK or question % 1000 == 0)
    found[2].sittings[BLANK].right |= dict.fromkeys(range(3001, 3006))
    del found[1].sittings[ABSENT], found[2].sittings[ABSENT]
    return found


def tag(course, name="Skills"):
    labels = {}
    for week, unit in enumerate(course.insights(None).units()):
        labels |= {
            item: ["Hard" if week == 2 and 0 < place < 5 else f"Easy {week}"]
            for place, item in enumerate(unit.items)
        }
    course.add_model(KCModel.from_labels(name, labels))


@pytest.fixture
def quizzes(course, tmp_path):
    course.import_files([canvas_file(tmp_path, paper) for paper in papers()])
    tag(course)
    return course


def text_of(page):
    elements = (*page.subheader, *page.header, *page.markdown, *page.caption, *page.info)
    return " ".join(element.value for element in elements).replace("\\", "").replace("\u2060", "")


def test_the_week_worked_by_hand(quizzes):
    insights = quizzes.insights("Skills")
    week, reteach = insights.week(), insights.findings()[0]
    # 28 students gave 6 answers and one gave 1. 57 were wrong, and 5 more from the weak student.
    assert week.summary == (
        "29 of 30 students took it, and 37% of their answers were wrong. Week 2 had 29 students and 3% wrong."
    )
    assert reteach.title == "Reteach “Hard”" and week.changes == []
    assert reteach.evidence.startswith("On its 4 questions in Week 3, 54% of 112 answers were wrong")
    rows = insights.questions().loc[list(reteach.items)]
    assert rows[["label", "wrong", "wrong_answer", "chosen_by"]].to_numpy().tolist() == [
        ["Week 3, question 3", 22, "maybe", 11],
        ["Week 3, question 4", 16, "maybe", 8],
        ["Week 3, question 2", 13, "no", 7],
    ]
    assert week.students.reason.tolist()[:2] == ["Missed Week 2 and Week 3", "Left 5 of 6 questions blank"]
    assert not any(finding.kcs for finding in insights.after("Week 2").findings(None) if finding.is_lesson)
    with pytest.raises(KcdashError, match="It has Week 1, Week 2 and Week 3"):
        insights.after("Week 4")


def test_the_mail_merge(quizzes, tmp_path):
    quizzes.exports.write("Skills", "students", tmp_path / "students.csv")
    with (tmp_path / "students.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = {row["Name"]: row for row in csv.DictReader(file)}
    absent, blank, weak, fine = (rows[" ".join(name_of(student))] for student in (ABSENT, BLANK, WEAK, 29))
    assert list(fine) == [
        "Student",
        "Name",
        "Status",
        "Needs help with",
        "Missed quizzes",
        "Blanks",
        "Message",
    ]
    assert [list(row.values())[2:6] for row in (absent, blank, fine)] == [
        ["missing work", "", "2", "0"],
        ["missing work", "", "0", "5"],
        ["ok", "", "0", "0"],
    ]
    assert (len(rows), fine["Message"], weak["Status"]) == (30, "", "behind")
    assert absent["Message"].startswith(
        "Hello Given0 Family0,\n\nI have no answers from you for Week 2 and Week 3."
    )
    assert "You left 5 questions blank in Week 3." in blank["Message"]
    assert "Easy 1 (1 of 6 right). Start by going over:\n- Week 2, question" in weak["Message"]
    plan = quizzes.insights("Skills").help_for(weak["Student"])
    named = {item for need in plan.needs for item in need.start_with}
    assert plan.message == weak["Message"] and len(plan.practice) == 3 and named.isdisjoint(plan.practice)


def test_under_the_rule_that_a_blank_is_wrong_blanks_still_put_nobody_behind(quizzes):
    quizzes.change_rules(blanks="wrong")
    row = quizzes.insights("Skills").students().set_index("name").loc[" ".join(name_of(BLANK))]
    assert (row.status, row.blanks, row.kcs_behind) == ("missing work", 5, 0)


def test_a_student_who_left_everything_blank_is_listed(course, tmp_path):
    [paper] = simulated_papers(quizzes=1)
    paper.sittings[0].right = dict.fromkeys(paper.sittings[0].right)
    course.import_files([canvas_file(tmp_path, paper)])
    assert course.insights(None).week().students.reason.tolist() == ["Left 4 of 4 questions blank"]


def test_nobody_has_missed_a_quiz_that_few_took(quizzes, tmp_path):
    optional = simulated_papers(quizzes=4, students=3, first_student=10)[-1]
    quizzes.import_files([canvas_file(tmp_path, optional)])
    insights = quizzes.insights("Skills")
    assert insights.week().summary.startswith("3 of 30 students took it") and insights.week().students.empty
    assert insights.students().missed_quizzes.sum() == 2


def test_a_key_that_a_model_doubted_is_a_suspect(quizzes):
    item = quizzes.insights(None).week().unit.items[0]
    doubted_keys.save(quizzes.store, {quizzes.items().question[item]: "3000 is no multiple of 7."})
    first = quizzes.insights("Skills").findings()[0]
    assert first.title == "Check the key and wording of Week 3, question 1"
    assert "a language model's opinion" in first.evidence and "no multiple of 7" in first.evidence
    assert quizzes.question_checks.suspects()["flags"][item] == [DOUBTED]


def test_a_question_shows_the_key_of_the_term_in_use(course, tmp_path):
    [older], [newer] = simulated_papers(quizzes=1), simulated_papers(quizzes=1, first_student=100)
    newer.questions[0].options = ("no", "yes", "maybe")
    newer.sittings = [replace(one, time=one.time + timedelta(days=200)) for one in newer.sittings]
    for folder, paper in (("older", older), ("newer", newer)):
        course.import_files([canvas_file(tmp_path / folder, paper)])
    keys = []
    for term in (1, 2):
        course.choose_terms([term])
        keys.append(course.question_checks.question(course.insights(None).week().unit.items[0]).answer)
    assert keys == ["yes", "no"]
    course.choose_terms([1, 2])
    assert not course.insights(None).students().missed_quizzes.any()


def test_the_page_shows_a_lesson_without_names_and_another_quiz(quizzes):
    page = opened("insights", quizzes)
    assert "Reteach “Hard”" in text_of(page) and "Given0" in text_of(page)
    shown = text_of(press(page, quizzes, "Show to the class"))
    assert "22 of 28 got it wrong, and 11 chose “maybe”." in shown
    assert "Given" not in shown and "Answer:" not in shown
    labelled(page.toggle, "Show the right answers").set_value(True)
    assert "Answer:" in text_of(settled(page, quizzes))
    labelled(press(page, quizzes, "Back").selectbox, "Quiz or unit").select("Week 1")
    assert "30 students took it" in text_of(settled(page, quizzes)) and "Reteach" not in text_of(page)


@pytest.mark.parametrize("has_model", [False, True])
def test_a_quiz_without_kcs_still_shows_its_worst_questions(course, tmp_path, has_model):
    *earlier, newest = (canvas_file(tmp_path, paper) for paper in papers())
    course.import_files(earlier)
    if has_model:
        tag(course)
    course.import_files([newest])
    page = opened("insights", course)
    for words in (
        "29 of 30 students took it",
        "No skill (KC) is tagged on its questions",
        "Go over 3 questions",
        "Missed Week 2",
    ):
        assert words in text_of(page)
    assert ("6 questions have no KC yet" in text_of(page)) == has_model
    assert not opened("insights", course, view="Students").error


def test_the_command_is_about_one_quiz(quizzes):
    def run(*words):
        return (
            CliRunner().invoke(kcdash, ["insights", str(quizzes.path), *words], catch_exceptions=False).stdout
        )

    assert run().startswith("Week 3: 29 of 30") and "11 chose “maybe”" in run() and "Given" not in run()
    assert run("Skills", "--quiz", "Week 1").startswith("Week 1: 30 students took it")


def test_weeks_nine_and_ten_of_a_real_class(course, reference, tmp_path):
    databases = Course(tmp_path / "databases.duckdb", create=True)
    databases.import_files([reference / "databases" / "student_step.zip"])
    problems = databases.items().problem
    labels = {problems[item]: names for item, names in databases.model("Instructors").labels().items()}
    course.import_files([weekly.quiz_file(reference, week) for week in range(1, 10)])
    weekly.tag(course, reference, "Nine", labels)

    insights = course.insights("Nine")
    week, kcs, mastery, findings = (
        insights.week(),
        insights.kcs(),
        insights.mastery(),
        insights.findings(None),
    )
    assert opened("insights", course, "Nine").subheader[0].value.startswith("Week 9")
    assert all("Week 9" in finding.evidence for finding in findings if finding.when == "this week")
    assert (week.students.student.iloc[0], insights.students().student.iloc[0]) == ("1008", "1008")
    assert week.students.reason.iloc[0] == "Missed Week 7, Week 8 and Week 9"
    assert (
        "“Difference” (3% before, now 28%)" in week.changes[0]
        and "Errors fell on “Equivalent”" in week.changes[1]
    )
    assert insights.students().kcs_behind.astype(bool).sum() <= 45 / 4
    course.change_rules(blanks="skip")
    without_blanks = insights.mastery().set_index(["student", "kc"])
    behind = without_blanks.loc[pd.MultiIndex.from_frame(mastery[mastery.behind][["student", "kc"]])]
    assert len(behind) and (behind.answers - behind.right >= 2).all()
    course.change_rules(blanks="missing")

    course.import_files([weekly.quiz_file(reference, 10)])
    assert insights.week().untagged == len(insights.week().unit.items)
    # Canvas gives no options, but the answers show four. All 1,264 students make suspects of these two too.
    assert course.question_checks.suspects()["flags"].tolist() == [["below chance"]] * 2
    pd.testing.assert_frame_equal(insights.kcs().drop(columns="rank"), kcs.drop(columns="rank"))
    assert insights.after("Week 9").findings(None) == findings
    weekly.tag(course, reference, "Ten", labels)
    later = course.insights("Ten")
    untested = kcs[~kcs.kc.isin(later.week().kcs.kc)].drop(columns="rank")
    assert 50 < len(untested) < len(kcs)
    pd.testing.assert_frame_equal(later.kcs().loc[untested.index].drop(columns="rank"), untested)
    before, after = (
        rows[rows.kc.isin(untested.kc)].astype({"kc": str}) for rows in (mastery, later.mastery())
    )
    pd.testing.assert_frame_equal(after.reset_index(drop=True), before.reset_index(drop=True))


@pytest.mark.browser
def test_from_a_new_quiz_file_to_a_copied_message_in_six_clicks(app, page, course, tmp_path):
    *earlier, newest = (canvas_file(tmp_path, paper) for paper in papers())
    course.import_files(earlier)
    tag(course)
    page.context.grant_permissions(["clipboard-read"])
    app.open(page, "insights", app.add(course))
    page.evaluate("window.clicks = 0; addEventListener('click', event => clicks += event.isTrusted, true)")

    go_to(page, "Data")
    with page.expect_file_chooser() as chooser:
        page.get_by_test_id("stFileUploaderDropzone").first.locator("button").click()
    chooser.value.set_files(newest)
    page.locator("button[kind=primary]", has_text="Import").click()
    settle(page)
    go_to(page, "Insights")
    page.get_by_role("button", name="Write").first.click()
    message = page.get_by_role("textbox", name="Draft message")
    message.press("Control+End")
    page.keyboard.type(" See you soon.")
    page.get_by_role("button", name="Copy message").click()
    page.get_by_text("Copied").wait_for()

    copied = page.evaluate("navigator.clipboard.readText()")
    assert copied.startswith("Hello Given0 Family0,") and "Week 2 and Week 3" in copied
    assert copied.endswith(" See you soon.")
    assert page.evaluate("clicks") <= 6


def test_the_export_page_leads_with_an_instructors_files(quizzes):
    page = opened("export", quizzes)
    assert "Students to write to" in page.radio[0].options and "DataShop" not in str(page.radio[0].options)
    labelled(page.toggle, "Also show files for researchers").set_value(True)
    settled(page, quizzes).radio[0].set_value("parameters")
    assert "parameters of 4 KCs" in settled(page, quizzes).success[0].value
