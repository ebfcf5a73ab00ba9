from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from kcdash.domain.responses import Responses
from kcdash.domain.tagging import Tagging
from kcdash.evaluation import baselines
from kcdash.evaluation.curves import Curve, learning_curves
from tests.support.simulate import simulate


def test_shuffled_keeps_the_tagged_items_and_their_sets_of_kcs():
    course = simulate(kcs_per_item=2)
    partial = replace(course.model, tags={item: kcs for item, kcs in course.model.tags.items() if item % 3})
    shuffled = baselines.shuffled(partial, course.responses)
    assert shuffled.tags.keys() == partial.tags.keys()
    assert Counter(shuffled.tags.values()) == Counter(partial.tags.values())
    assert shuffled.tags != partial.tags


def test_course_order_follows_practice_and_not_item_ids():
    item = np.tile(np.arange(19, -1, -1, dtype=np.int32), 2)
    responses = Responses(np.repeat(np.arange(2, dtype=np.int32), 20), item, np.zeros(40, np.int8), 2, 21)
    labels = baselines.course_order(responses).labels()
    assert labels == {item: (f"Part {10 - item // 2}",) for item in range(20)}


def test_curves_worked_by_hand():
    item = np.array([0, 1, 2, 1, 0], np.int32)
    responses = Responses(np.array([0, 0, 0, 1, 1], np.int32), item, np.array([0, 1, 1, 0, 0], np.int8), 2, 4)
    curves = learning_curves(responses, Tagging.from_sets(item, [[5], [5, 8], [5], [9]]))
    assert curves.keys() == {5, 8}
    assert curves[5].opportunity.tolist() == [1, 2, 3]
    assert curves[5].students.tolist() == [2, 2, 1]
    assert curves[5].observed.tolist() == [1, 0.5, 0]
    assert curves[8].observed.tolist() == [0.5]


def test_a_predicted_curve_has_the_observed_mean():
    course = simulate()
    for curve in learning_curves(course.responses, course.tagging()).values():
        assert curve.predicted @ curve.students == pytest.approx(curve.observed @ curve.students, abs=1e-3)


@pytest.mark.parametrize(
    ("observed", "students", "slope", "category"),
    [
        ([0.6, 0.4, 0.2], [10, 10, 9], 0.5, "Too little data"),
        ([0.1, 0.19, 0.1, 0.9], [10, 10, 10, 9], 0, "Low and flat"),
        ([0.1, 0.2, 0.5], [10, 10, 10], 0.001, "No learning"),
        ([0.7, 0.5, 0.4, 0.0], [10, 10, 10, 2], 0.1, "Still high"),
        ([0.7, 0.5, 0.39], [10, 10, 10], 0.1, "Good"),
    ],
)
def test_datashops_categories(observed, students, slope, category):
    rates = np.array(observed)
    curve = Curve(np.arange(len(rates)) + 1, np.array(students), rates, rates, slope, rates, 1)
    assert curve.category == category
