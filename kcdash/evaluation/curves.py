"""Learning curves: what each one shows, and which of DataShop's five categories it falls in."""

from dataclasses import dataclass
from functools import cached_property
from math import ceil, isqrt, sqrt
from typing import TYPE_CHECKING, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from kcdash.domain.responses import Responses
from kcdash.domain.tagging import Tagging
from kcdash.words import count

Direction = Literal["falls", "rises", "flat", "unknown"]

STUDENTS_A_POINT = 10
VISIBLE_CHANGE = 0.05
LARGE_CHANGE = 0.15  # a curve is flat only if the answers rule out a change of this size
LEAST_CORRELATION = 0.4  # of the points with ln(try), for a curve to have a direction
Z_95 = 1.96

if TYPE_CHECKING:
    from scipy.sparse import csc_array, csr_array

# A trend is read from the points that this share of a KC's students reached. The few who go on are unusual.
LEAST_SHARE = 0.25
LEAST_ORDER_VARIETY = 0.15
ONE_ORDER = (
    "Students met these questions in much the same order, so learning cannot be separated from their "
    "difficulty."
)

# DataShop's thresholds, and its categories with their tests in the order that they are tried.
FEWEST_POINTS = 3
LOW_ERROR = 0.2
HIGH_ERROR = 0.4
FLAT_SLOPE = 0.001
CATEGORIES = {
    "Too little data": "The curve has under three points, however many students are behind each.",
    "Low and flat": "Every point is below 20%.",
    "No learning": "AFM, which shares out learning among a question's KCs, gives this one no slope.",
    "Still high": "AFM gives it a slope, and the last point is 40% or more.",
    "Good": "AFM gives it a slope, and the last point is below 40%.",
}


class Trend(NamedTuple):
    direction: Direction
    sentence: str
    start: float  # error rates over the first tries and the last third, from 0 to 1
    end: float

    @property
    def change(self) -> float:
        return self.end - self.start


def read_trend(rates: NDArray[np.float64], students: NDArray[np.int64], *, information: float = 1) -> Trend:
    """Compare the first tries with the last third. Both arrays have shape (n_tries,), from try 1.

    `information` is what one answer is worth, from 0 to 1. It is below 1 for rates that a model adjusted.
    """
    overall, size = float(np.average(rates, weights=students)), len(rates)
    who = count(int(students[0]), "student")
    if students[0] < STUDENTS_A_POINT:
        sentence = f"{overall:.0%} of answers were wrong. With only {who}, no trend can be read."
        return Trend("unknown", sentence, overall, overall)
    if size == 1:
        sentence = f"{overall:.0%} of {who} were wrong on try 1. A trend needs a second try by more of them."
        return Trend("unknown", sentence, overall, overall)

    # Learning is quickest at first, so the early stretch grows only as the root of the length.
    early, late = slice(0, isqrt(size - 1)), slice(size - ceil(size / 3), size)
    start, start_variance = _pooled(rates[early], students[early])
    end, end_variance = _pooled(rates[late], students[late])
    change, margin = end - start, Z_95 * sqrt((start_variance + end_variance) / information)
    first, last = f"{start:.0%} on {_tries(early)}", f"{end:.0%} on {_tries(late)}"

    is_clear = abs(change) >= max(VISIBLE_CHANGE, margin)
    if is_clear and _runs_one_way(rates, students, change):
        if change < 0:
            return Trend("falls", f"Errors fall from {first} to {last}.", start, end)
        return Trend("rises", f"Errors rise from {first} to {last}.", start, end)
    if not is_clear and abs(change) + margin >= LARGE_CHANGE:
        sentence = f"Errors are {first} and {last}. With {who}, it is not clear whether they change."
        return Trend("unknown", sentence, start, end)
    if is_clear or np.ptp(rates) >= 2 * VISIBLE_CHANGE:
        sentence = (
            f"Errors are {rates[0]:.0%} on try 1 and {rates[-1]:.0%} on try {size}, but move unevenly "
            f"between {rates.min():.0%} and {rates.max():.0%}."
        )
        return Trend("unknown" if is_clear else "flat", sentence, start, end)
    return Trend("flat", f"Errors stay near {overall:.0%} from try 1 to try {size}.", start, end)


def _pooled(rates: NDArray[np.float64], students: NDArray[np.int64]) -> tuple[float, float]:
    """The error rate of these points together, and its variance by Agresti and Caffo's rule."""
    errors, answers = float(rates @ students), int(students.sum())
    smoothed = (errors + 1) / (answers + 2)
    return errors / answers, smoothed * (1 - smoothed) / (answers + 2)


def _runs_one_way(rates: NDArray[np.float64], students: NDArray[np.int64], change: float) -> bool:
    """Whether the curve's two ends, and the run of all its points, go the way of `change`."""
    tries, way = np.arange(1, len(rates) + 1), np.sign(change)
    covariance = np.cov([rates, tries, np.log(tries)], aweights=students)
    correlation = covariance[0, 2] / sqrt(covariance[0, 0] * covariance[2, 2])
    return bool(
        way * (rates[-1] - rates[0]) > 0
        and way * covariance[0, 1] > 0
        and way * correlation >= LEAST_CORRELATION
    )


def _tries(points: slice) -> str:
    first, last = points.start + 1, points.stop
    if first == last:
        return f"try {first}"
    return f"tries {first} {'and' if last == first + 1 else 'to'} {last}"


@dataclass(frozen=True, eq=False)
class Curve:
    """One KC's error rate by opportunity. The arrays have shape (n_opportunities,)."""

    opportunity: NDArray[np.int64]  # 1, 2, 3 and so on
    students: NDArray[np.int64]
    observed: NDArray[np.float64]  # error rates, from 0 to 1
    predicted: NDArray[np.float64] | None  # by AFM, if it was fitted
    slope: float  # AFM's gamma, in logits per opportunity, or NaN
    # The error rates of the students who reached the last main point, of shape (main_points,).
    stayers: NDArray[np.float64]
    # The share of the variance in opportunity that lies within items: 0 in one order, 1 in random orders.
    order_variety: float

    @property
    def reliable(self) -> NDArray[np.bool_]:
        """Which points have enough students to count."""
        return self.students >= STUDENTS_A_POINT

    @property
    def main_points(self) -> int:
        """How many points, from the first, the trend is read from."""
        return len(self.stayers)

    @property
    def drawn_points(self) -> int:
        """How many points a figure shows. Those after the main ones are drawn faintly."""
        return max(int(self.reliable.sum()), self.main_points)

    @property
    def one_order(self) -> bool:
        """Whether the item all but fixes the opportunity, so that practice and difficulty go together."""
        return self.main_points > 1 and self.order_variety < LEAST_ORDER_VARIETY

    @property
    def trend(self) -> Direction:
        """Which way the main points run. It is unknown where drop-out explains that."""
        return "unknown" if self._bent_by_drop_out else self._of_everyone.direction

    @property
    def sentence(self) -> str:
        """What the main points show, with their figures."""
        if not self._bent_by_drop_out:
            return self._of_everyone.sentence
        stayed, own = self.students[self.main_points - 1], self.stayers_trend
        return (
            f"{self._of_everyone.sentence} Drop-out bends this curve: for the {stayed:,} of "
            f"{self.students[0]:,} students who reached try {self.main_points}, errors start at "
            f"{own.start:.0%} and end at {own.end:.0%}."
        )

    @property
    def caveat(self) -> str:
        """Why the trend need not be learning, or an empty string."""
        return ONE_ORDER if self.one_order else ""

    @cached_property
    def stayers_trend(self) -> Trend:
        """The trend of `stayers`, who are the same students at every point."""
        return read_trend(self.stayers, np.full(self.main_points, self.students[self.main_points - 1]))

    @property
    def category(self) -> str:
        """DataShop's category, a key of CATEGORIES, judged on the reliable points."""
        points = self.observed[self.reliable]
        if len(points) < FEWEST_POINTS:
            return "Too little data"
        if (points < LOW_ERROR).all():
            return "Low and flat"
        if self.slope <= FLAT_SLOPE:
            return "No learning"
        return "Still high" if points[-1] >= HIGH_ERROR else "Good"

    @property
    def category_sentence(self) -> str:
        """The category under DataShop's name, so that it is not taken for a judgement of ours."""
        if self.category == "Too little data" and self.reliable.any():
            return "DataShop's category: Too little data, which only means a curve of under three points."
        return f"DataShop's category: {self.category}."

    @cached_property
    def _of_everyone(self) -> Trend:
        return read_trend(self.observed[: self.main_points], self.students[: self.main_points])

    @property
    def _bent_by_drop_out(self) -> bool:
        everyone, stayers = self._of_everyone, self.stayers_trend
        return (
            everyone.direction != stayers.direction
            and abs(everyone.change - stayers.change) >= VISIBLE_CHANGE
        )


def learning_curves(responses: Responses, tagging: Tagging) -> dict[int, Curve]:
    """Each KC's observed error rates and those that DataShop's AFM predicts, by KC id.

    A KC that nobody practised has no curve.
    """
    from kcdash.evaluation.learners.afm import model as afm

    fit, error_rate = afm.fit_in_sample(responses, tagging)
    return _curves(responses, tagging, error_rate, fit.gamma)


def observed_curves(responses: Responses, tagging: Tagging) -> dict[int, Curve]:
    """`learning_curves` without AFM, so that each curve rests on its own KC's answers alone."""
    return _curves(responses, tagging, None, np.full(tagging.n_kcs, np.nan))


def _curves(
    responses: Responses, tagging: Tagging, error_rate: NDArray[np.float64] | None, slopes: NDArray
) -> dict[int, Curve]:
    """`error_rate` is predicted, of shape (n_responses,), and `slopes` are by KC column."""
    members, curves = rows_by_kc(tagging), {}
    for column in np.flatnonzero(np.diff(members.indptr)).tolist():
        rows = members.indices[members.indptr[column] : members.indptr[column + 1]]
        earlier, totals = count_tries(responses.student[rows])
        wrong, students = 1 - responses.correct[rows], np.bincount(earlier)
        least = max(LEAST_SHARE * students[0], STUDENTS_A_POINT if students[0] >= STUDENTS_A_POINT else 0)
        main_points = int((students >= least).sum())
        main = earlier < main_points
        stayed = main & (totals >= main_points)
        curves[int(tagging.kc_ids[column])] = Curve(
            opportunity=np.arange(1, len(students) + 1),
            students=students,
            observed=np.bincount(earlier, wrong) / students,
            predicted=None if error_rate is None else np.bincount(earlier, error_rate[rows]) / students,
            slope=float(slopes[column]),
            stayers=np.bincount(earlier[stayed], wrong[stayed]) / students[main_points - 1],
            order_variety=_order_variety(responses.item[rows[main]], earlier[main]),
        )
    return curves


def rows_by_kc(tagging: Tagging) -> "csc_array":
    """Which response has which KC column. Its `indices` are each KC's responses in turn, ascending."""
    return _members(tagging)[tagging.row_set].tocsc()


def rows_of(tagging: Tagging, kc_id: int) -> NDArray[np.intp]:
    """The numbers of the responses that have a KC, ascending."""
    has_kc = _members(tagging) @ (tagging.kc_ids == kc_id)
    return np.flatnonzero(has_kc[tagging.row_set])


def count_tries(student: NDArray[np.int32]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """For rows grouped by student: how many of that student's come earlier, and how many there are in all."""
    firsts = np.flatnonzero(np.diff(student, prepend=-1))
    sizes = np.diff(firsts, append=len(student))
    return np.arange(len(student)) - np.repeat(firsts, sizes), np.repeat(sizes, sizes)


def _members(tagging: Tagging) -> "csr_array":
    """Which set has which KC column."""
    from scipy.sparse import csr_array

    marks = np.ones(len(tagging.columns), bool)
    return csr_array((marks, tagging.columns, tagging.starts), (len(tagging.starts) - 1, tagging.n_kcs))


def _order_variety(item: NDArray[np.int32], earlier: NDArray[np.intp]) -> float:
    """The variance of `earlier` within items over its whole variance, each by its degrees of freedom."""
    answers = np.bincount(item)
    met = answers > 0
    freedom, whole = len(item) - int(met.sum()), float(earlier.var()) * len(item)
    if not freedom or not whole:
        return 1.0
    between = float((np.bincount(item, earlier - earlier.mean())[met] ** 2 / answers[met]).sum())
    return float(np.clip((1 - between / whole) * (len(item) - 1) / freedom, 0, 1))
