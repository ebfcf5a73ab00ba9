"""Whether one model's error on unseen questions is really lower than another's."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

import numpy as np

if TYPE_CHECKING:
    from kcdash.evaluation.unseen import HeldOutErrors

Outcome = Literal["better", "worse", "too close to tell"]

CONFIDENCE = 0.95
RESAMPLES = 1000
# Resampling takes questions as independent. But two questions of a KC each train the other's prediction,
# so a lucky pairing counts twice, and the true variance is up to twice the resampled one.
VARIANCE_INFLATION = 2
SOLVER_PRECISION = 2e-6


@dataclass(frozen=True)
class Verdict:
    difference: float  # in RMSE; below zero, the first model predicts better
    low: float
    high: float
    outcome: Outcome


def compare(a: "HeldOutErrors", b: "HeldOutErrors") -> Verdict:
    """How `a` does against `b`. Both must have been scored on the same rows."""
    if not np.array_equal(a.counts, b.counts):
        raise ValueError("A verdict needs errors on the same rows.")
    difference = a.rmse - b.rmse
    margin = _margin(np.stack([a.squared, b.squared, a.counts], axis=1)[a.counts > 0])
    low, high = difference - margin, difference + margin
    return Verdict(
        difference, low, high, "better" if high < 0 else "worse" if low > 0 else "too close to tell"
    )


def _margin(questions: np.ndarray) -> float:
    """Half the interval's width, from each question's two squared errors and its number of responses."""
    from scipy.special import stdtrit

    if len(questions) < 3:
        return 1.0  # no RMSE can differ by more
    random = np.random.default_rng(0)
    totals = np.array(
        [
            np.bincount(random.integers(len(questions), size=len(questions)), minlength=len(questions))
            @ questions
            for _ in range(RESAMPLES)
        ]
    )
    rmse = np.sqrt(totals[:, :2] / totals[:, 2:])
    # A few questions with most of the responses are worth little more than those few.
    worth = questions[:, 2].sum() ** 2 / np.square(questions[:, 2]).sum()
    freedom = max(worth - 1, 1)
    variance = np.var(rmse[:, 0] - rmse[:, 1]) * VARIANCE_INFLATION * (freedom + 1) / freedom
    return min(float(stdtrit(freedom, (1 + CONFIDENCE) / 2) * np.sqrt(variance)) + SOLVER_PRECISION, 1.0)
