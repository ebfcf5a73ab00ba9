import json
from dataclasses import replace

import numpy as np
import pytest
from streamlit.testing.v1 import AppTest

from kcdash import jobs
from kcdash.domain.kc_model import KC
from kcdash.locations import APP_FOLDER
from kcdash.ui.text import literal
from kcdash.ui.widgets.curves import curve_figure
from tests.support.simulate import corrupt, simulate, write_student_step


@pytest.fixture
def open_page(course, tmp_path):
    def open_page(responses=None, *models):
        if responses is not None:
            course.import_files([write_student_step(tmp_path / "steps.txt", responses, models)])
        app = AppTest.from_file(APP_FOLDER / "app.py", default_timeout=60).switch_page("pages/compare.py")
        return settled(app, course)

    return open_page


def settled(app, course):
    app.run()
    while app.get("progress") or jobs.running(course.path):
        for job in jobs.running(course.path):
            job.wait()
        app.run()
    assert not app.exception
    return app


def test_an_empty_course_says_what_to_do_first(open_page):
    assert "this course has none" in open_page().info[0].value
    assert "no KC model" in open_page(simulate().responses).info[0].value


def test_the_page_gives_the_verdict_and_the_tables(course, open_page):
    simulated = simulate(questions=120)
    app = open_page(simulated.responses, simulated.model, corrupt(simulated, 0.8, seed=0))
    assert app.subheader[0].value == literal(
        "On questions it has not seen, Planted predicts better than Corrupted."
    )
    afm, tracing, sizes = (table.value.set_index("model") for table in app.dataframe)
    assert list(afm.index) == ["Planted", "Corrupted", "Single-KC", "Shuffled", "Course-order"]
    assert afm.rmse_item["Planted"] == course.scores.verdict("Planted").rmse
    assert list(tracing) == ["irt", "pfa", "das3h", "best-lr", "zero-shot"]
    assert sizes.kcs["Planted"] == 8
    assert any("time windows cannot be used" in caption.value for caption in app.caption)

    app.selectbox(key="model-picker").select("Corrupted")
    assert "worse than Planted" in settled(app, course).subheader[0].value

    app.segmented_control(key="afm-kind").set_value("afm-slip")
    next(button for button in settled(app, course).button if "slips" in button.label).click()
    assert settled(app, course).dataframe[0].value.aic.notna().sum() == 5


def test_a_course_that_cannot_be_scored_shows_the_reason_once(open_page):
    simulated = simulate()
    all_right = replace(simulated.responses, correct=np.ones(len(simulated.responses), np.int8))
    (error,) = open_page(all_right, simulated.model).error
    assert "Every response is right" in error.value


def test_names_stay_text_in_charts(course, open_page):
    simulated = simulate(kcs=1)
    app = open_page(simulated.responses, replace(simulated.model, name="<i>$M$", kcs={0: KC("<b>$x$</b>")}))
    app.session_state["compare-tab"] = "Learning curves"
    settled(app, course)
    verdict, curves = (json.loads(chart.proto.spec)["layout"] for chart in app.get("plotly_chart"))
    assert verdict["annotations"][1]["text"] == "&lt;i&gt;&#36;M&#36; is better →"
    assert curves["annotations"][0]["text"] == "&lt;b&gt;&#36;x&#36;&lt;/b&gt;"
    (curve,) = course.scores.curves("<i>$M$").values()
    assert list(curve_figure(curve).data[0].y) == list(curve.observed[curve.students >= 10])
