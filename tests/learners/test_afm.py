from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import minimize
from scipy.special import expit, log_expit

from kcdash.domain.kc_model import KCModel
from kcdash.domain.responses import Responses
from kcdash.domain.tagging import Tagging
from kcdash.evaluation.learners.afm import kernels
from kcdash.evaluation.learners.afm import model as afm
from kcdash.evaluation.learners.afm import preconditioner as afm_preconditioner
from kcdash.evaluation.learners.afm import slip as afm_slip
from kcdash.evaluation.learners.afm.design import Design
from kcdash.evaluation.learners.opportunities import opportunities
from tests.support.simulate import simulate


def dense(course):
    """The design spelled out, by a plain loop: students, KCs, opportunities and earlier responses."""
    responses, n_kcs = course.responses, len(course.model.kcs)
    has, practice = np.zeros((2, len(responses), n_kcs))
    earlier = np.zeros(len(responses))
    for row, (student, item) in enumerate(zip(responses.student, responses.item, strict=True)):
        before = (responses.student[:row] == student).nonzero()[0]
        has[row, list(course.model.tags[item])] = 1
        practice[row], earlier[row] = has[row] * has[before].sum(axis=0), len(before)
    return np.eye(responses.n_students)[responses.student], has, practice, earlier


def scipy_optimum(objective, start, bounded):
    bounds = [(0 if is_bounded else None, None) for is_bounded in bounded]
    options = {"ftol": 1e-14, "gtol": 1e-8, "maxiter": 5000, "maxfun": 10**6}
    return -minimize(objective, start, method="L-BFGS-B", bounds=bounds, options=options).fun


def test_opportunities_worked_by_hand():
    item = np.array([0, 1, 2, 0, 1], np.int32)
    responses = Responses(np.array([0, 0, 0, 0, 1], np.int32), item, np.zeros(5, np.int8), 2, 3)
    counted = opportunities(responses, Tagging.from_sets(item, [[7], [9, 7], []]))
    assert counted.row.tolist() == [0, 1, 1, 3, 4, 4]
    assert counted.column.tolist() == [0, 1, 0, 0, 1, 0]
    assert counted.earlier.tolist() == [0, 0, 1, 2, 0, 0]


@pytest.mark.parametrize("kc_penalty", [0, 10])
@pytest.mark.parametrize("kcs_per_item", [1, 2])
def test_a_fit_on_some_rows_reaches_the_optimum_that_scipy_finds(kc_penalty, kcs_per_item):
    course = simulate(students=15, questions=20, kcs=4, kcs_per_item=kcs_per_item, seed=1)
    students, has, practice, earlier = dense(course)
    rows = np.random.default_rng(0).random(len(earlier)) < 0.8
    trend = np.column_stack([np.ones(len(earlier)), np.log1p(earlier)]) * (kc_penalty > 0)
    matrix, sign = np.hstack([students, has, practice, trend])[rows], 2 * course.responses.correct[rows] - 1
    penalty = np.repeat([1, kc_penalty, 30 * kc_penalty, 0], [15, 4, 4, 2])
    best = scipy_optimum(
        lambda x: penalty @ x**2 / 2 - log_expit(sign * (matrix @ x)).sum(),
        np.zeros(25),
        np.repeat([False, True, False], [19, 4, 2]),
    )

    design = Design.of(course.responses, course.tagging(), trend=kc_penalty > 0)
    fit = afm.fit(design.only(rows), kc_penalty=kc_penalty)

    assert fit.log_likelihood == pytest.approx(best, abs=1e-4)
    by_formula = students @ fit.theta + has @ fit.beta + practice @ fit.gamma + trend @ [fit.mu, fit.delta]
    assert design.times(fit.parameters) == pytest.approx(by_formula[design.rows], abs=1e-6)


def test_afm_slip_reaches_an_optimum_of_pyafms_objective():
    course = simulate(students=25, questions=30, kcs=3, kcs_per_item=2, kc_spread=2, seed=3)
    steady = np.random.default_rng(0).random(len(course.responses)) > 0.15
    course.responses = replace(course.responses, correct=(course.responses.correct & steady).astype(np.int8))
    students, has, practice, _ = dense(course)
    matrix, correct = np.hstack([students, has, practice]), course.responses.correct == 1

    def objective(x):
        chance = (expit(matrix @ x[:31] + x[34]) * expit(has @ x[31:34] + x[35])).clip(1e-12, 1 - 1e-12)
        return (x[:25] @ x[:25] + x[31:34] @ x[31:34]) / 2 - np.log(
            np.where(correct, chance, 1 - chance)
        ).sum()

    bounded = np.repeat([False, True, False], [28, 3, 5])
    fit = afm_slip.fit(Design.of(course.responses, course.tagging(), trend=True), tolerance=1e-6)
    ours = fit.parameters[[*range(25), 25, 27, 29, 26, 28, 30, 33, 34, 35, 31, 36]]
    assert fit.log_likelihood == pytest.approx(-objective(ours), abs=1e-4)
    # There are several optima. SciPy can neither improve on ours nor find a better one from pyAFM's start.
    for start in (ours, np.zeros(36)):
        assert scipy_optimum(objective, start, bounded) < fit.log_likelihood + 0.01


def test_many_overlapping_kcs_converge_without_the_dense_factorisation(monkeypatch):
    course = simulate(students=80, questions=150, kcs=100, kcs_per_item=3)
    design = Design.of(course.responses, course.tagging())
    joint = afm.fit(design).log_likelihood
    monkeypatch.setattr(afm_preconditioner, "MOST_JOINT_KCS", 0)
    assert afm.fit(design).log_likelihood == pytest.approx(joint, abs=0.05)


def test_a_kc_for_each_of_thousands_of_items_predicts_each_item_its_own_error_rate():
    course = simulate(students=12, questions=5000, answered=0.5)
    unique = KCModel.from_labels("Unique-step", {item: [str(item)] for item in range(5000)})
    _, predicted = afm.fit_in_sample(course.responses, course.tagging(unique))
    item, wrong = course.responses.item, 1 - course.responses.correct
    assert np.bincount(item, predicted) == pytest.approx(np.bincount(item, wrong), abs=1e-3)


def test_a_start_from_another_fit_changes_nothing():
    course = simulate()
    design = Design.of(course.responses, course.tagging(), trend=True)
    before = afm.fit(design, kc_penalty=1000)
    warm, cold = afm.fit(design, kc_penalty=10, start=before), afm.fit(design, kc_penalty=10)
    assert design.times(warm.parameters) == pytest.approx(design.times(cold.parameters), abs=1e-4)


@given(
    st.lists(st.tuples(st.integers(0, 2), st.integers(0, 3), st.booleans()), min_size=1, max_size=25),
    st.lists(st.sets(st.integers(0, 3)), min_size=4, max_size=4),
)
def test_any_tiny_course_gives_finite_predictions_that_beat_a_coin(rows, sets):
    student, item, correct = np.array(sorted(rows, key=lambda row: row[0]), np.int32).T.copy()
    responses = Responses(student, item, correct.astype(np.int8), 3, 4)
    tagging = Tagging.from_sets(item, [sorted(kcs) for kcs in sets])
    fit, error_rate = afm.fit_in_sample(responses, tagging)
    assert (np.isnan(error_rate) == ~tagging.covered).all()
    assert (fit.gamma >= 0).all()
    coin = tagging.covered.sum() * np.log(0.5) - 1e-9
    assert coin <= fit.log_likelihood <= 0
    slip = afm_slip.fit(Design.of(responses, tagging, trend=True).only(tagging.covered))
    assert coin - 0.01 <= slip.log_likelihood <= 0


def test_the_compiled_sigmoid_is_scipys():
    logits = np.append(np.linspace(-39, 39, 1001), [0, 800])
    assert kernels.sigmoid(logits) == pytest.approx(expit(logits), rel=1e-9)
