"""Insights through the API, the command, the export, the report and the page."""

import csv
import json

import lxml.html
import pandas as pd
import pytest
from click.testing import CliRunner

from kcdash.cli import kcdash
from kcdash.curation import edits
from kcdash.domain.kc_model import KCModel
from kcdash.errors import KcdashError
from tests.support.browser import press, settle
from tests.support.pages import opened
from tests.support.simulate import simulate, write_student_step


@pytest.fixture
def small(course, tmp_path):
    """Each student answers a third of the questions, so some never meet a KC."""
    simulated = simulate(students=30, questions=24, kcs=8, answered=0.3)
    course.import_files([write_student_step(tmp_path / "steps.txt", simulated.responses, [simulated.model])])
    return course


def test_the_sample_shows_each_kind(sample):
    findings = sample.insights("Topics").findings(None)
    kinds = {
        "suspect question",
        "reteach",
        "missing work",
        "students",
        "term change",
        "add questions",
    }
    assert {finding.kind for finding in findings} >= kinds
    assert all((finding.items or finding.students) and finding.evidence for finding in findings)
    times = ["this week", "when you can", "next year"]
    assert [one.when for one in findings] == sorted((one.when for one in findings), key=times.index)
    assert sample.insights("Topics").findings() == findings[:5]


def test_the_csv_has_the_counts_of_the_responses_and_no_row_for_the_unknown(small, tmp_path):
    small.exports.write("Planted", "mastery", tmp_path / "mastery.csv")
    table = pd.read_csv(tmp_path / "mastery.csv")
    assert list(table) == ["Student", "KC", "Mastery", "Low", "High", "Answers"]
    labels, answers = small.model("Planted").labels(), small.responses()
    counted = answers.groupby(
        [answers.student.astype(str), answers.item.map(lambda item: labels[item][0])]
    ).size()
    assert table.set_index(["Student", "KC"]).Answers.to_dict() == counted.to_dict()
    assert len(table) < 30 * 8
    assert ((table.Low > 0) & (table.Low < table.Mastery) & (table.Mastery < table.High)).all()
    own = small.insights("Planted").mastery(["Stu_7"])
    assert own.mastery.tolist() == pytest.approx(table.Mastery[table.Student == "Stu_7"].tolist(), abs=1e-3)
    with pytest.raises(KcdashError, match='No student "Stu_99"'):
        small.insights("Planted").mastery(["Stu_99"])


def test_it_follows_edits_and_questions_left_out(small, tmp_path):
    studio, items = small.studio("Planted"), small.model("Planted").items_of[0]
    studio.apply(edits.Rename(0, "=1+1"))
    insights = small.insights(studio.model.name)
    assert insights.kcs().kc[0] == "=1+1"
    small.exports.write(studio.model.name, "mastery", tmp_path / "mastery.csv")
    with (tmp_path / "mastery.csv").open(encoding="utf-8-sig") as file:
        assert "'=1+1" in {row["KC"] for row in csv.DictReader(file)}
    before = insights.mastery()
    small.question_checks.leave_out(items)
    assert "=1+1" not in set(insights.mastery().kc)
    assert insights.kcs().loc[0, ["students", "advice", "evidence"]].tolist() == [
        0,
        "none",
        "You left out its questions.",
    ]
    page = opened("insights", small, studio.model.name, view="KCs")
    assert not page.error
    kcs = page.dataframe[0]
    page.session_state[kcs.key] = {"selection": {"rows": [len(kcs.value) - 1], "columns": [], "cells": []}}
    captions = [caption.value for caption in page.run().caption]
    assert sum(caption.endswith("**left out**") for caption in captions) == len(items)
    small.question_checks.bring_back(items)
    pd.testing.assert_frame_equal(insights.mastery(), before)


def test_the_command(sample):
    def run(*words):
        return (
            CliRunner().invoke(kcdash, ["insights", str(sample.path), *words], catch_exceptions=False).stdout
        )

    facts = json.loads(printed := run("Topics", "--json"), parse_constant=pytest.fail)
    assert {kc["advice"] for kc in facts["kcs"]} == {"reteach", "add questions", "none"}
    assert "spare practice" in {kc["diagnosis"] for kc in facts["kcs"]}
    assert all(
        0 <= kc["mastered"] <= 1 and 0 < kc["error_rate"] < 1 and kc["questions"] for kc in facts["kcs"]
    )
    assert len(facts["questions"]) == sample.info()["items"]
    assert {"problem", "step", "error_rate", "discrimination", "flags"} <= set(facts["questions"][0])
    assert "cats_dogs" in {question["problem"] for question in facts["questions"] if question["flags"]}
    assert f"1. {facts['findings'][0]['title']}" in run("Topics")
    assert not any(student in printed for student in sample.insights("Topics").students().student)


def test_the_report_opens_with_the_findings(sample):
    report = lxml.html.fromstring(sample.report("Topics"))
    assert report.xpath("//h2")[0].text == "What to do"
    titles = [title.text for title in report.xpath("//ol/li/strong")]
    assert titles == [finding.title for finding in sample.insights("Topics").findings()]


@pytest.mark.parametrize(
    "labels", [lambda item: ["All"], lambda item: [f"KC {item}"], lambda item: ["One"][item:]]
)
def test_trivial_models_have_every_tab(small, labels):
    small.add_model(KCModel.from_labels("Trivial", {item: labels(item) for item in small.items().index}))
    for tab in ("This week", "Students", "KCs", "Next year"):
        assert not opened("insights", small, "Trivial", view=tab).error
    assert not opened("insights", small, "Trivial", view="Students", **{"heat-map": True}).error


def test_a_model_without_answers_gives_no_advice_on_kcs(small, tmp_path):
    small.add_model(KCModel.from_labels("Narrow", {0: ["Only"]}))
    small.question_checks.leave_out([0])
    assert not any(finding.kcs for finding in small.insights("Narrow").findings(None))
    with pytest.raises(KcdashError, match="no question of Narrow has any"):
        small.exports.write("Narrow", "mastery", tmp_path / "mastery.csv")


def test_the_mastery_export_takes_kcs_from_another_model(small, tmp_path):
    small.add_model(
        KCModel.from_labels("Narrow", {item: ["Own"] for item in small.model("Planted").items_of[0]})
    )
    small.exports.write("Narrow", "mastery", tmp_path / "both.csv", inherit_from="Planted")
    small.exports.write("Planted", "mastery", tmp_path / "planted.csv")
    both, planted = (pd.read_csv(tmp_path / name) for name in ("both.csv", "planted.csv"))
    assert both.KC.nunique() == 8 and "Own" in set(both.KC)
    assert both.Mastery.tolist() == planted.Mastery.tolist()


def test_canvas_outcomes(sample, tmp_path):
    def outcomes(name):
        sample.exports.write(name, "canvas-outcomes", tmp_path / "outcomes.csv")
        return list(csv.reader((tmp_path / "outcomes.csv").read_text("utf-8").splitlines()))

    model, (header, *rows) = sample.model("Generated"), outcomes("Generated")
    assert header[:3] == ["vendor_guid", "object_type", "title"]
    ratings = header.index("ratings")
    assert not any(header[ratings + 1 :]) and {len(row) for row in rows} == {len(header)}
    groups, found = {}, {}
    for row in rows:
        cells = dict(zip(header, row, strict=True))
        if cells["object_type"] == "group":
            groups[cells["vendor_guid"]] = cells["title"]
            assert not any(row[header.index("calculation_method") :])
        else:
            found[cells["title"]] = groups[cells["parent_guids"]]
            points = list(map(int, row[ratings::2]))
            assert points == sorted(set(points), reverse=True) and int(cells["mastery_points"]) in points
    assert found == {kc.name: model.topics[kc.topic].name for kc in model.kcs.values()}
    assert len({row[0] for row in rows if " " not in row[0]}) == len(rows)

    studio, kc = sample.studio("Generated"), next(iter(model.kcs))
    studio.apply(edits.Rename(kc, "=1+1"), edits.Describe(kc, "a<b"))
    [changed] = [row for row in outcomes(studio.model.name)[1:] if row not in rows]
    assert changed[2:4] == [" =1+1", "a&lt;b"] and changed[0] not in {row[0] for row in rows}


def test_inherited_kcs_leave_their_topics_behind(sample, tmp_path):
    sample.add_model(KCModel.from_labels("Narrow", {0: ["Own"]}))
    report = sample.exports.write("Narrow", "canvas-outcomes", tmp_path / "out.csv", inherit_from="Generated")
    assert report.summary == f"{len(sample.model('Generated').kcs) + 1} outcomes."


def test_with_the_older_term_chosen_no_finding_is_about_terms(sample):
    sample.choose_terms([1])
    assert "term change" not in {finding.kind for finding in sample.insights("Topics").findings(None)}


@pytest.mark.browser
def test_from_a_finding_to_its_questions_and_the_csv(app, page, tmp_path):
    sample = app.add_sample()
    insights = sample.insights("Topics")
    add = next(finding for finding in insights.findings(None) if finding.kind == "add questions")
    app.open(page, "insights", sample, model="Topics")
    page.get_by_role("tab", name="Next year").click()
    card = page.get_by_test_id("stVerticalBlock").filter(has_text=add.title).last
    card.get_by_text("Its questions and curve").click()
    settle(page)
    assert sample.items().problem[add.items[0]] in card.inner_text()
    assert card.locator(".js-plotly-plot").count() == 1

    main = page.get_by_test_id("stMain")
    page.get_by_role("tab", name="This week").click()
    page.get_by_text("The question and its answers").first.click()
    settle(page)
    suspect = insights.findings()[0]
    press(page, "Leave out of scores and mastery")
    assert sample.question_checks.left_out() == list(suspect.items)
    assert suspect.title not in main.inner_text()

    page.get_by_role("tab", name="Students").click()
    with page.expect_download() as download:
        press(page, "Download mastery")
    sample.exports.write("Topics", "mastery", tmp_path / "expected.csv")
    assert download.value.path().read_bytes() == (tmp_path / "expected.csv").read_bytes()
