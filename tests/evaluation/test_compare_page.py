import json
from dataclasses import replace

import numpy as np
import pytest

from kcdash.domain.kc_model import KC
from kcdash.ui.text import literal
from tests.support.pages import opened, settled
from tests.support.simulate import corrupt, simulate, simulate_skills, write_student_step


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


def test_the_page_gives_the_verdict_and_the_tables(course, open_page):
    simulated = simulate_skills()
    app = open_page(simulated.responses, simulated.model, corrupt(simulated, 0.8, seed=0))
    assert app.subheader[0].value == literal("Planted explains your students better than Corrupted.")
    transfer, afm, tracing, datashop, sizes = (table.value.set_index("model") for table in app.dataframe)
    assert list(afm.index) == ["Planted", "Corrupted", "Single-KC", "Shuffled", "Course-order"]
    assert afm.rmse_item["Planted"] == course.scores.verdict("Planted").rmse
    assert transfer.transfer["Planted"] == course.scores.verdict("Planted").transfer
    assert list(datashop.index) == ["Planted", "Corrupted"]
    assert list(tracing) == ["irt", "pfa", "das3h", "best-lr", "zero-shot"]
    assert sizes.kcs["Planted"] == 8
    assert any(
        literal("DAS3H and Zero-shot: This course has no times") in caption.value for caption in app.caption
    )

    app.selectbox(key="model-picker").select("Corrupted")
    assert "worse than Planted" in settled(app, course).subheader[0].value

    app.segmented_control(key="afm-kind").set_value("afm-slip")
    next(button for button in settled(app, course).button if "slips" in button.label).click()
    assert settled(app, course).dataframe[1].value.aic.notna().sum() == 5


def test_three_students_get_no_auc(open_page):
    simulated = simulate(students=3, questions=12, kcs=3)
    app = open_page(simulated.responses, simulated.model)
    assert "too few answers" in app.subheader[0].value
    assert not any("pfa" in table.value for table in app.dataframe)
    assert any("Too few answers to go by" in caption.value for caption in app.caption)


def test_a_course_that_cannot_be_scored_shows_the_reason_once(open_page):
    simulated = simulate()
    all_right = replace(simulated.responses, correct=np.ones(len(simulated.responses), np.int8))
    (error,) = open_page(all_right, simulated.model).error
    assert "Every response is right" in error.value


def test_names_stay_text_in_charts(course, open_page):
    simulated = simulate_skills(kcs=2)
    app = open_page(
        simulated.responses, replace(simulated.model, name="<i>$M$", kcs={0: KC("<b>$x$</b>"), 1: KC("y")})
    )
    app.session_state["compare-tab"] = "Learning curves"
    settled(app, course)
    bands, _, *curves = (json.loads(chart.proto.spec) for chart in app.get("plotly_chart"))
    assert bands["data"][0]["name"] == "&lt;i&gt;&#36;M&#36;"
    assert any(text.value == f"**{literal('<b>$x$</b>')}**" for text in app.markdown)
    drawn = [figure["data"][0]["y"] for figure in curves]
    for curve in course.scores.curves("<i>$M$").values():
        assert curve.observed[: curve.main_points].tolist() in drawn
