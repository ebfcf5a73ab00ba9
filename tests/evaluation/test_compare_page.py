import json
from dataclasses import replace
from itertools import combinations

import lxml.html
import numpy as np
import pytest

from kcdash.domain.kc_model import KC
from kcdash.ui.text import literal
from tests.support.pages import opened, settled
from tests.support.simulate import as_imported, corrupt, simulate, simulate_skills, write_student_step


@pytest.fixture
def open_page(course, tmp_path):
    def open_page(responses=None, *models):
        if responses is not None:
            course.import_files([write_student_step(tmp_path / "steps.txt", responses, models)])
        return opened("compare", course)

    return open_page


def test_an_empty_course_says_what_to_do_first(open_page):
    assert "this course has none" in open_page().info[0].value
    assert "no KC model" in open_page(simulate().responses).info[0].value


def test_the_page_gives_the_verdict_one_picture_and_one_table(course, open_page):
    simulated = simulate_skills()
    app = open_page(simulated.responses, simulated.model, corrupt(simulated, 0.8, seed=0))
    assert app.subheader[0].value == literal("Planted explains your students better than Corrupted.")
    (chart,), (table,) = app.get("plotly_chart"), app.dataframe
    verdict = course.scores.verdict("Planted")
    dots = [dot["x"][0] for dot in json.loads(chart.proto.spec)["data"]]
    assert dots == [verdict.difference, verdict.course_order.lead.difference]
    assert list(table.value["KC model"]) == ["Planted", "Corrupted", "Single-KC", "Shuffled", "Course-order"]

    app.multiselect(key="compare-learners").set_value(["afm-shrunk", "bkt", "das3h"])
    (table,) = settled(app, course).dataframe
    assert table.value["Shrunk AFM error"][0] == verdict.rmse
    assert table.value["BKT AUC"][0] == course.scores.compare(["Planted"], ["bkt"])[0]["auc"]
    assert any(literal("DAS3H: This course has no times") in caption.value for caption in app.caption)

    app.selectbox(key="model-picker").select("Corrupted")
    assert "worse than Planted" in settled(app, course).subheader[0].value


def test_each_model_has_one_figure_on_the_screen_and_in_the_report(course, tmp_path):
    simulated = simulate_skills(students=160, questions=48, skill_spread=1.2)
    human = replace(corrupt(simulated, 0.4, seed=0), name="Human")
    partial = replace(human, name="Partial", tags={item: human.tags[item] for item in range(8, 48)})
    course.import_files([write_student_step(tmp_path / "steps.txt", simulated.responses, [human, partial])])
    course.add_model(
        replace(as_imported(corrupt(simulated, 0.2, seed=1), course), name="Draft", origin="generated")
    )
    course.add_model(
        replace(as_imported(simulated.model, course), name="Refined", origin="generated", shaped=True)
    )
    app = opened("compare", course)
    for model, rival in [
        *combinations(["Refined", "Human", "Draft", "Partial"], 2),
        ("Human", "Course-order"),
    ]:
        app.query_params.update(model=model, rival=rival)
        table = settled(app, course).dataframe[0].value.set_index("KC model")
        shown = {name: f"{value:.2f}" for name, value in table.Transfer.items()}
        assert list(shown)[:2] == [model, rival]
        assert float(shown[model]) > 0 and shown[model] != shown[rival]
        figures = f"Transfer is {shown[model]} for {model} and {shown[rival]} for {rival}."
        assert any(literal(figures) in text.value for text in app.markdown)
        assert ("test student" in app.caption[0].value) == ("Refined" in shown) == (model == "Refined")
        assert ("Partial" in shown) == ("Partial" in (model, rival))
        report = lxml.html.fromstring(course.report(model, rival=rival))
        rows = [[cell.text for cell in row] for row in report.xpath("//table[@class='scores']/tr[td]")]
        assert {row[0]: row[2] for row in rows} == shown
        assert [row[4] for row in rows] == [f"{aic:,.0f}" for aic in table.AIC]
        assert figures in report.text_content()


def test_a_small_class_gets_two_sentences(open_page):
    simulated = simulate(students=3, questions=12, kcs=3)
    app = open_page(simulated.responses, simulated.model)
    assert "too few answers" in app.subheader[0].value
    assert any(text.value.startswith("It would take about") for text in app.markdown)
    assert not app.dataframe and not app.get("plotly_chart")


def test_a_course_that_cannot_be_scored_shows_the_reason_once(open_page):
    simulated = simulate()
    all_right = replace(simulated.responses, correct=np.ones(len(simulated.responses), np.int8))
    (error,) = open_page(all_right, simulated.model).error
    assert "Every response is right" in error.value


def test_names_stay_text_in_charts(course, open_page):
    simulated = simulate_skills(kcs=2, skill_spread=1.5)
    app = open_page(
        simulated.responses, replace(simulated.model, name="<i>$M$", kcs={0: KC("<b>$x$</b>"), 1: KC("y")})
    )
    layout = json.loads(app.get("plotly_chart")[0].proto.spec)["layout"]
    assert "&lt;i&gt;&#36;M&#36;" in layout["xaxis"]["title"]["text"]
    app = opened("compare", course, view="Learning curves")
    curves = [json.loads(chart.proto.spec) for chart in app.get("plotly_chart")]
    assert any(text.value == f"**{literal('<b>$x$</b>')}**" for text in app.markdown)
    drawn = [figure["data"][0]["y"] for figure in curves]
    for curve in course.scores.curves("<i>$M$").values():
        assert curve.observed[: curve.main_points].tolist() in drawn
