"""Rules for choosing k."""

from collections.abc import Mapping

import numpy as np

Curve = Mapping[int, float]  # by k, ascending

UNSTABLE_UP_TO = 10  # the paper found the silhouette erratic up to this k
BINS = 10
QUESTIONS_PER_KC = 3  # on average, in the finest model that is recommended
# Times the square root of the number of questions, about as coarse and as fine as experts go.
FEWEST_PER_ROOT, MOST_PER_ROOT = 0.9, 4


def stable(silhouette: Curve) -> Curve:
    """The part of the curve that the paper reads, or all of it in a course too small to have that part."""
    return {k: value for k, value in silhouette.items() if k > UNSTABLE_UP_TO} or silhouette


def maximum(curve: Curve) -> int:
    """The k with the highest value."""
    return max(curve, key=curve.__getitem__)


def knee(curve: Curve) -> int:
    """Kneedle: the point that stands highest above the line between the curve's ends. Never past the peak."""
    ks, values = list(curve), list(curve.values())
    above = values - np.interp(ks, [ks[0], ks[-1]], [values[0], values[-1]])
    peak = maximum(curve)
    return min(ks[int(above.argmax())], peak) if above.max() > 0 else peak


def best_of_bins(curve: Curve) -> list[int]:
    """The maximum in each of ten equal ranges of k."""
    ranges = [ks.tolist() for ks in np.array_split(list(curve), BINS)]
    return [maximum({k: curve[k] for k in ks}) for ks in ranges if ks]


def finest_teachable(n_questions: int, max_k: int) -> int:
    """The largest k to recommend. Past it, KCs are too many to teach."""
    return min(max(min(n_questions // QUESTIONS_PER_KC, round(MOST_PER_ROOT * n_questions**0.5)), 2), max_k)


def recommended(silhouette: Curve, n_questions: int) -> int:
    """The silhouette's knee, among the sizes at which KCs are skills: neither whole units nor too many."""
    finest = finest_teachable(n_questions, max(silhouette))
    fewest = min(max(round(FEWEST_PER_ROOT * n_questions**0.5), 2), finest)
    return knee({k: value for k, value in silhouette.items() if fewest <= k <= finest})


def spread(low: int, high: int, count: int) -> list[int]:
    """Up to `count` whole numbers from `low` to `high`, evenly spaced on a log scale."""
    return sorted({round(k) for k in np.geomspace(low, high, count).tolist()})
