from itertools import pairwise, product

import numpy as np
import pytest
from scipy.optimize import minimize

from kcdash.domain.responses import Responses
from kcdash.domain.tagging import Tagging
from kcdash.evaluation.learners import bkt
from kcdash.evaluation.learners.history import History
from tests.support.tracing import random_course, simulate_bkt


def one_student(correct, sets):
    item = np.arange(len(correct), dtype=np.int32)
    responses = Responses(np.zeros_like(item), item, np.array(correct, np.int8), 1, len(item))
    return History.of(responses, Tagging.from_sets(item, sets))


def log_likelihood(history, parameters, rows=slice(None)):
    chance = bkt.predict(history, np.atleast_2d(parameters))
    return np.log(np.where(history.correct, chance, 1 - chance))[rows].sum()


def test_three_tries_worked_by_hand():
    # Prior 0.5, learn 0.2, guess 0.2, slip 0.1. A right answer makes known 0.45 / 0.55 = 9/11, and learning
    # 9.4/11. A wrong one then makes it 0.94 / (0.94 + 1.28) = 47/111, and learning 59.8/111.
    chance = bkt.predict(one_student([1, 0, 1], [[0]] * 3), np.array([[0.5, 0.2, 0.2, 0.1, 0]]))
    assert chance == pytest.approx([0.55, 0.2 + 0.7 * 9.4 / 11, 0.2 + 0.7 * 59.8 / 111])


def test_the_likelihood_is_the_sum_over_all_paths_of_knowledge():
    correct, (prior, learn, guess, slip, forget) = [0, 1, 1, 0, 1], (0.3, 0.25, 0.15, 0.1, 0.05)
    move, right = [[1 - learn, learn], [forget, 1 - forget]], [guess, 1 - slip]
    total = sum(
        (prior if path[0] else 1 - prior)
        * np.prod([move[a][b] for a, b in pairwise(path)])
        * np.prod(
            [right[known] if one else 1 - right[known] for known, one in zip(path, correct, strict=True)]
        )
        for path in product((0, 1), repeat=5)
    )
    history = one_student(correct, [[0]] * 5)
    assert log_likelihood(history, [prior, learn, guess, slip, forget]) == pytest.approx(np.log(total))


def test_an_item_with_two_kcs_informs_both_and_is_predicted_by_their_mean():
    parameters = np.array([[0.5, 0, 0.2, 0.1, 0], [0.25, 0, 0.2, 0.2, 0]])
    chance = bkt.predict(one_student([1, 1, 1], [[0, 1], [0], [1]]), parameters)
    assert chance == pytest.approx([(0.55 + 0.35) / 2, 0.2 + 0.7 * 9 / 11, 0.2 + 0.6 * 4 / 7])


@pytest.mark.parametrize("forget", [0, 0.08])
def test_planted_parameters_are_recovered(forget):
    planted = np.array(
        [[0.3, 0.15, 0.2, 0.1, forget], [0.6, 0.3, 0.1, 0.05, forget], [0.1, 0.05, 0.25, 0.2, 0]]
    )
    fitted = bkt.fit(simulate_bkt(planted, students=6000, tries=15), forgetting=bool(forget))
    assert fitted.parameters == pytest.approx(planted, abs=0.03)


def test_guess_and_slip_are_bounded_unless_asked():
    history = simulate_bkt([[0.4, 0.1, 0.5, 0.05, 0], [0.4, 0.2, 0.05, 0.45, 0]], students=4000, tries=12)
    bounded, free = bkt.fit(history), bkt.fit(history, bounded=False)
    assert bounded.parameters[:, 2:4].max(axis=0) == pytest.approx([0.3, 0.3], abs=1e-5)
    assert free.parameters[:, 2:4].max(axis=0) == pytest.approx([0.5, 0.45], abs=0.03)
    assert free.log_likelihood > bounded.log_likelihood


def test_a_general_optimiser_finds_nothing_better_on_the_training_rows():
    history = simulate_bkt([[0.3, 0.2, 0.25, 0.1, 0.05]], students=200, tries=8)
    train = np.arange(len(history)) % 3 > 0
    fitted = bkt.fit(history, train, forgetting=True)
    assert fitted.log_likelihood == pytest.approx(log_likelihood(history, fitted.parameters, train))
    bounds = [(1e-6, high) for high in (0.999, 0.999, 0.3, 0.3, 0.999)]
    other = minimize(lambda x: -log_likelihood(history, x, train), [0.4, 0.3, 0.2, 0.2, 0.1], bounds=bounds)
    assert fitted.log_likelihood == pytest.approx(-other.fun, abs=0.01)


@pytest.mark.parametrize("outcome", [0, 1])
def test_a_kc_that_is_always_right_or_wrong_gets_finite_figures(outcome):
    responses, tagging = random_course(per_item=1)
    responses.correct[:] = outcome
    history = History.of(responses, tagging)
    chance = bkt.predict(history, bkt.fit(history, forgetting=True).parameters)
    assert chance == pytest.approx(np.full(len(chance), outcome), abs=0.01)
