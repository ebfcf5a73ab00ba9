"""Which way a series of error rates runs, and a sentence that says so."""

from math import ceil, isqrt, sqrt
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from kcdash.words import count

Direction = Literal["falls", "rises", "flat", "unknown"]

FEWEST_STUDENTS = 10
VISIBLE_CHANGE = 0.05
LARGE_CHANGE = 0.15  # a curve is flat only if the answers rule out a change of this size
LEAST_CORRELATION = 0.4  # of the points with ln(try), for a curve to have a direction
Z_95 = 1.96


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
    if students[0] < FEWEST_STUDENTS:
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
