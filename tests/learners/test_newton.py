import numpy as np
import pytest

from kcdash.evaluation.learners import newton
from kcdash.evaluation.learners.afm import model as afm
from kcdash.evaluation.learners.afm.design import Design
from tests.support.simulate import simulate


def minimise_distance_to(centre, *, gradient_sign=1):
    def expand(x):
        return newton.Expansion(
            ((x - centre) ** 2).sum() / 2,
            lambda: gradient_sign * (x - centre),
            lambda direction: direction,
            lambda ridge, free: lambda vector: vector,
        )

    penalty, bounded = np.array([1.0, 0]), np.array([False, True])
    return newton.minimise(expand, np.ones(2), penalty=penalty, bounded=bounded, tolerance=1e-9)


def test_a_penalised_and_a_bounded_parameter_worked_by_hand():
    # (x - 4)^2 / 2 + x^2 / 2 is 4 at x = 2, and (y + 3)^2 / 2 is 4.5 at its bound.
    x, minimum = minimise_distance_to(np.array([4.0, -3]))
    assert x == pytest.approx([2, 0], abs=1e-5)
    assert minimum == pytest.approx(8.5)


def test_a_fit_that_runs_out_of_steps_says_so(monkeypatch):
    course = simulate()
    monkeypatch.setattr(newton, "MAX_STEPS", 2)
    with pytest.raises(newton.NotConverged, match=r"did not converge.*After step 2"):
        afm.fit(Design.of(course.responses, course.tagging()))


def test_a_solver_that_finds_no_way_down_says_so():
    with pytest.raises(newton.NotConverged, match="After step 1,"):
        minimise_distance_to(np.array([4.0, 3]), gradient_sign=-1)
