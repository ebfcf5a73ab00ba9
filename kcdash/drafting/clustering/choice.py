"""Rules for choosing k."""

from collections.abc import Mapping

import numpy as np

Curve = Mapping[int, float]  # by k, ascending

UNSTABLE_UP_TO = 10  # the paper found the silhouette erratic up to this k
BINS = 10
NEAR_PEAK = 0.9
FEWEST_RECOMMENDED = 10
QUESTIONS_A_KC = 3  # on average, in the finest model that is recommended
KCS_A_ROOT = 4  # times the square root of the questions, about as fine as experts go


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
    return min(max(min(n_questions // QUESTIONS_A_KC, round(KCS_A_ROOT * n_questions**0.5)), 2), max_k)


def fewest_recommended(finest: int) -> int:
    """The smallest k to recommend. Below it, KCs are units of the course more than skills."""
    return min(FEWEST_RECOMMENDED, max(finest // 2, 2), finest)


def finest_near_peak(curve: Curve) -> int:
    """The largest k whose value is within a tenth of the highest. Finer KCs say more about what to teach.

    Each value is first averaged with its two neighbours', since a lone spike is mostly noise.
    """
    smoothed = np.convolve(np.pad(list(curve.values()), 1, mode="edge"), [1, 2, 1], "valid")
    return list(curve)[np.flatnonzero(smoothed >= NEAR_PEAK * smoothed.max())[-1]]


def spread(low: int, high: int, count: int) -> list[int]:
    """Up to `count` whole numbers from `low` to `high`, evenly spaced on a log scale."""
    return sorted({round(k) for k in np.geomspace(low, high, count).tolist()})
