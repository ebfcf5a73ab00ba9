import json
import re

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from streamlit.testing.v1 import AppTest

from kcdash.domain.responses import Responses
from kcdash.domain.tagging import Tagging
from kcdash.evaluation.curve_detail import CurveDetail
from kcdash.evaluation.curves import ONE_ORDER, learning_curves, read_trend
from kcdash.ui.widgets.curves import curve_figure
from tests.support.simulate import simulate, write_student_step

STRETCH = re.compile(r"(\d+)% on tr(?:y|ies) (\d+)(?: (?:to|and) (\d+)\b(?!%))?")


@pytest.mark.parametrize(
    ("rates", "students", "direction", "sentence"),
    [
        ([0.55, 0.7], 800, "rises", "Errors rise from 55% on try 1 to 70% on try 2."),
        (
            [0.8, 0.7, 0.6, 0.5, 0.4],
            99,
            "falls",
            "Errors fall from 75% on tries 1 and 2 to 45% on tries 4 and 5.",
        ),
        ([0.6] + [0.2] * 29, 200, "falls", "Errors fall from 28% on tries 1 to 5 to 20% on tries 21 to 30."),
        ([0.41, 0.39, 0.4], 800, "flat", "Errors stay near 40% from try 1 to try 3."),
        (
            [0.3, 0.7, 0.3],
            800,
            "flat",
            "30% on try 1 and 30% on try 3, but move unevenly between 30% and 70%.",
        ),
        ([0.75, 0.19, 0.83, 0.42], 800, "unknown", "move unevenly"),
        ([0.5, 0.4, 0.3], 10, "unknown", "With 10 students, it is not clear whether they change."),
        ([0.4, 0.4, 0.4], 10, "unknown", "not clear"),
        ([1.0, 0.5, 0.0], 8, "unknown", "50% of answers were wrong. With only 8 students"),
        ([0.62], 800, "unknown", "62% of 800 students were wrong on try 1."),
    ],
)
def test_trends_worked_by_hand(rates, students, direction, sentence):
    trend = read_trend(np.array(rates), np.full(len(rates), students))
    assert trend.direction == direction
    assert sentence in trend.sentence


def detail_of(items, wrong, given=None):
    """One KC. The arguments have shape (n_students, n_tries)."""
    given = np.ones(items.shape, bool) if given is None else given
    student, item = np.nonzero(given)[0].astype(np.int32), items[given].astype(np.int32)
    responses = Responses(student, item, (~wrong[given]).astype(np.int8), len(items), items.max() + 1)
    tagging = Tagging.from_sets(item, [[7]] * responses.n_items)
    return CurveDetail.of(learning_curves(responses, tagging)[7], responses, tagging, 7)


def harder_and_harder(*, disorder, learning=0.0, students=1500):
    random = np.random.default_rng(0)
    items = np.argsort(np.arange(6) + random.normal(0, disorder, (students, 6)), axis=1)
    return items, random.random(items.shape) < expit(0.6 * items - 1.2 - learning * np.arange(6))


def test_one_order_cannot_be_adjusted():
    detail = detail_of(*harder_and_harder(disorder=0))
    assert (detail.curve.trend, detail.curve.caveat, detail.can_adjust) == ("rises", ONE_ORDER, False)
    assert detail.curve.order_variety == pytest.approx(0)
    assert detail_of(*harder_and_harder(disorder=100)).curve.order_variety == pytest.approx(1, abs=0.02)


@pytest.mark.parametrize(("learning", "direction"), [(0, "flat"), (0.2, "falls")])
def test_adjusting_finds_the_learning_under_harder_questions(learning, direction):
    items, wrong = harder_and_harder(disorder=1.5, learning=learning)
    detail = detail_of(items, wrong)
    assert (detail.curve.trend, detail.can_adjust, detail.adjusted_trend.direction) == (
        "rises",
        True,
        direction,
    )

    def design(tries):
        return np.hstack([np.eye(6)[items.ravel()], np.eye(6)[np.broadcast_to(tries, items.shape).ravel()]])

    peer = LogisticRegression(C=1000, solver="newton-cholesky").fit(design(np.arange(6)), wrong.ravel())
    expected = [peer.predict_proba(design(one))[:, 1].mean() for one in range(6)]
    assert detail.adjusted == pytest.approx(expected, abs=0.003)


@pytest.mark.parametrize(("leavers_are_wrong", "drawn"), [(True, "Errors fall"), (False, "Errors rise")])
def test_drop_out_is_not_taken_for_a_trend(leavers_are_wrong, drawn):
    stays = np.arange(800)[:, None] < 400
    wrong = np.where(stays, (np.arange(800)[:, None] + np.arange(4)) % 2 == 0, leavers_are_wrong)
    detail = detail_of(np.tile(np.arange(4), (800, 1)), wrong, stays | (np.arange(4) < 2))
    assert (detail.curve.trend, detail.has_drop_out) == ("unknown", True)
    assert detail.curve.sentence.startswith(drawn)
    assert (
        "400 of 800 students who reached try 4, errors start at 50% and end at 50%" in detail.curve.sentence
    )
    assert detail.behind(stayers=True).students.tolist() == [400] * 4


def test_two_points_with_many_answers_do_not_read_as_lacking_data():
    curve = detail_of(np.tile([0, 1], (800, 1)), np.arange(800)[:, None] < [440, 560]).curve
    assert curve.sentence == "Errors rise from 55% on try 1 to 70% on try 2."
    assert curve.category_sentence.endswith(
        "Too little data, which only means a curve of under three points."
    )


def test_the_items_behind_each_point():
    detail = detail_of(np.array([[0, 1], [1, 0], [1, 0]]), np.array([[1, 0], [1, 1], [0, 1]], bool))
    assert detail.behind().to_numpy().tolist() == [[1, 1, 2, 0.5], [1, 0, 1, 1], [2, 0, 2, 1], [2, 1, 1, 0]]


@pytest.mark.parametrize("name", ["databases", "java"])
def test_no_sentence_contradicts_its_curve(reference, course, name):
    course.import_files([reference / name / "student_step.zip"])
    model = course.model(course.models()[0].name)
    answers = course.responses().assign(kc=lambda rows: rows["item"].map(model.tags)).explode("kc")
    answers["number"] = answers.groupby(["student", "kc"], observed=True).cumcount() + 1
    points = (~answers.correct).groupby([answers.kc, answers.number]).agg(["mean", "size"])
    curves = course.scores.curves(model.name)
    assert curves.keys() == model.kcs.keys()
    for kc, curve in curves.items():
        line = curve_figure(curve).data[0]
        drawn = pd.Series(line.y, line.x)
        assert drawn.tolist() == pytest.approx(points["mean"][kc][drawn.index].tolist())
        check_sentence(curve.sentence, curve.trend, drawn, points["size"][kc][drawn.index])
    assert {"falls", "flat", "unknown"} <= {curve.trend for curve in curves.values()}


def check_sentence(sentence, trend, drawn, students):
    """From the words and the plotted points alone."""
    words = sentence.partition(" Drop-out")[0]
    stretches = STRETCH.findall(words)
    for percent, first, last in stretches:
        tries = list(range(int(first), int(last or first) + 1))
        assert int(percent) == pytest.approx(
            100 * np.average(drawn[tries], weights=students[tries]), abs=0.51
        )
    if len(drawn) == 1:
        assert words.startswith(f"{drawn[1]:.0%} of {students[1]:,} students were wrong")
        return
    steps = drawn.diff().dropna()
    slope, ends = np.polyfit(drawn.index, drawn, 1)[0], steps.sum()
    if words.startswith(("Errors fall", "Errors rise")):
        way = -1 if "fall" in words else 1
        assert min(way * slope, way * ends, way * (int(stretches[1][0]) - int(stretches[0][0]))) > 0, words
        assert trend in ("falls" if way < 0 else "rises", "unknown")
        return
    assert trend in ("flat", "unknown")
    if near := re.match(r"Errors stay near (\d+)%", words):
        assert (drawn - int(near[1]) / 100).abs().max() < 0.1, words
    else:
        assert f"move unevenly between {drawn.min():.0%} and {drawn.max():.0%}" in words
        assert steps.min() < 0 < steps.max(), words


def curve_page(path):
    from kcdash import Course
    from kcdash.ui.widgets.curves import show_curve

    show_curve(Course(path), "Planted", 0, key="test")


def test_a_curve_can_be_questioned(course, tmp_path):
    simulated = simulate(students=80, questions=24, kcs=2)
    course.import_files([write_student_step(tmp_path / "steps.txt", simulated.responses, [simulated.model])])
    app = AppTest.from_function(curve_page, args=(course.path,), default_timeout=60).run()
    curve = course.scores.curves("Planted")[0]
    assert app.markdown[0].value == curve.sentence
    assert app.caption[0].value == f"DataShop's category: {curve.category}."
    hover = json.loads(app.get("plotly_chart")[0].proto.spec)["data"][0]["hovertext"][1]
    assert hover.startswith(f"<b>Try 2: {curve.observed[1]:.0%} wrong, 80 students</b><br>")

    table = app.selectbox[0].set_value(2).run().dataframe[0].value
    assert table.students.sum() == 80
    assert table.students @ table.wrong / 8000 == pytest.approx(curve.observed[1])

    assert curve.drawn_points > curve.main_points
    app.selectbox[0].set_value(curve.drawn_points).run()  # a point that the next view lacks
    app.session_state["test-0-view"] = "Adjusted for difficulty"
    detail = course.review("Planted").curve_detail(0)
    assert app.run().markdown[0].value.startswith(detail.adjusted_trend.sentence)
    assert json.loads(app.get("plotly_chart")[0].proto.spec)["data"][0]["y"] == detail.adjusted.tolist()
    assert (len(app.exception), len(app.dataframe)) == (0, 0)
