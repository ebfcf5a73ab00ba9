"""Learning curves, sorted into DataShop's five categories."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from kcdash.domain.responses import Responses
from kcdash.domain.tagging import Tagging

FEWEST_STUDENTS = 10
FEWEST_POINTS = 3
LOW_ERROR = 0.2
HIGH_ERROR = 0.4
FLAT_SLOPE = 0.001

# What to do about each category, the most pressing first.
ADVICE = {
    "No learning": "Errors do not fall with practice. The KC may join questions that need different "
    "skills: read them, and split it if so.",
    "Still high": "Students improve, but many still get it wrong at the end. Add practice or instruction.",
    "Low and flat": "Students knew this from the start. You could spend less practice on it.",
    "Good": "Errors fall with practice, as they should. Nothing to do.",
    "Too little data": "Fewer than ten students practised this three times. Wait for more students, add "
    "questions, or merge it with a similar KC.",
}


@dataclass(frozen=True, eq=False)
class Curve:
    """One KC's error rate by opportunity. The arrays have shape (n_opportunities,)."""

    opportunity: NDArray[np.int64]  # 1, 2, 3 and so on
    students: NDArray[np.int64]
    observed: NDArray[np.float64]  # error rates, from 0 to 1
    predicted: NDArray[np.float64]
    slope: float  # AFM's gamma, in logits per opportunity

    @property
    def reliable(self) -> NDArray[np.bool_]:
        """Which points have enough students to count."""
        return self.students >= FEWEST_STUDENTS

    @property
    def category(self) -> str:
        """DataShop's category, a key of ADVICE, judged on the reliable points."""
        points = self.observed[self.reliable]
        if len(points) < FEWEST_POINTS:
            return "Too little data"
        if (points < LOW_ERROR).all():
            return "Low and flat"
        if self.slope <= FLAT_SLOPE:
            return "No learning"
        return "Still high" if points[-1] >= HIGH_ERROR else "Good"

    @property
    def advice(self) -> str:
        """What an instructor can do about a curve of this category."""
        return ADVICE[self.category]


def learning_curves(responses: Responses, tagging: Tagging) -> dict[int, Curve]:
    """Each KC's observed error rates and those that DataShop's AFM predicts, by KC id.

    A KC that nobody practised has no curve.
    """
    from kcdash.learners.afm import model as afm
    from kcdash.learners.opportunities import opportunities

    fit, error_rate = afm.fit_in_sample(responses, tagging)
    row, column, earlier = opportunities(responses, tagging)
    lengths = np.zeros(tagging.n_kcs, np.int32)
    np.maximum.at(lengths, column, earlier + 1)
    ends = np.cumsum(lengths)
    point = (ends - lengths)[column] + earlier
    students = np.bincount(point)
    observed = np.bincount(point, 1 - responses.correct[row]) / students
    predicted = np.bincount(point, error_rate[row]) / students
    curves = {}
    for kc in np.flatnonzero(lengths):
        own = slice(ends[kc] - lengths[kc], ends[kc])
        curves[int(tagging.kc_ids[kc])] = Curve(
            np.arange(1, lengths[kc] + 1), students[own], observed[own], predicted[own], float(fit.gamma[kc])
        )
    return curves
