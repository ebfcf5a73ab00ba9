"""Whether one model's error on unseen questions is really lower than another's."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

Outcome = Literal["better", "worse", "too close to tell"]

CONFIDENCE = 0.95
RESAMPLES = 1000
# Resampling takes questions as independent. But two questions of a KC each train the other's prediction,
# so a lucky pairing counts twice, and the true variance is up to twice the resampled one.
VARIANCE_INFLATION = 2
SOLVER_PRECISION = 2e-6


@dataclass(frozen=True, eq=False)
class HeldOutErrors:
    """Squared errors of held-out predictions. The arrays have an entry for each group of items."""

    squared: NDArray[np.float64]  # summed over the group's responses, and averaged over the repeats
    counts: NDArray[np.int64]  # the group's responses
    kc_penalties: tuple[float, ...] = ()  # lambda in each split

    @property
    def rmse(self) -> float:
        return float(np.sqrt(self.squared.sum() / self.counts.sum()))

    @property
    def kc_penalty(self) -> float:
        """The lambda that most splits used."""
        return max(self.kc_penalties, key=self.kc_penalties.count)


@dataclass(frozen=True)
class ErrorDifference:
    difference: float  # in RMSE; below zero, the first model predicts better
    low: float
    high: float
    outcome: Outcome


def compare(a: HeldOutErrors, b: HeldOutErrors) -> ErrorDifference:
    """The RMSE of `a` less that of `b`, with a 95% interval over questions. Both must have the same rows."""
    if not np.array_equal(a.counts, b.counts):
        raise ValueError("A verdict needs errors on the same rows.")
    difference = a.rmse - b.rmse
    margin = _margin(np.stack([a.squared, b.squared, a.counts], axis=1)[a.counts > 0])
    low, high = difference - margin, difference + margin
    return ErrorDifference(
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
    # A few questions with most of the responses count for little more than those few.
    effective_n = questions[:, 2].sum() ** 2 / np.square(questions[:, 2]).sum()
    degrees_of_freedom = max(effective_n - 1, 1)
    variance = (
        np.var(rmse[:, 0] - rmse[:, 1]) * VARIANCE_INFLATION * (degrees_of_freedom + 1) / degrees_of_freedom
    )
    return min(
        float(stdtrit(degrees_of_freedom, (1 + CONFIDENCE) / 2) * np.sqrt(variance)) + SOLVER_PRECISION, 1.0
    )
