"""Rules for choosing k."""

from collections.abc import Mapping, Sequence

import numpy as np

Curve = Mapping[int, float]  # by k, ascending

UNSTABLE_UP_TO = 10  # the paper found the silhouette erratic up to this k
BINS = 10
FEWEST_RECOMMENDED = 10
QUESTIONS_A_KC = 3  # on average, in the finest model that is recommended
KCS_A_ROOT = 4  # times the square root of the questions, about as fine as experts go
CANDIDATES = 7


def stable(silhouette: Curve) -> Curve:
    """The part of the curve that the paper reads, or all of it in a course too small to have that part."""
    return {k: value for k, value in silhouette.items() if k > UNSTABLE_UP_TO} or silhouette


def maximum(curve: Curve) -> int:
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


def finest_teachable(n_questions: int, n_topics: int, max_k: int) -> int:
    """Past this, KCs are too many to teach. Shrinkage hides that from the error on unseen questions."""
    clusters = max(min(n_questions // QUESTIONS_A_KC, round(KCS_A_ROOT * n_questions**0.5)), 2)
    return min(clusters + min(n_topics, clusters), max_k)


def candidates(finest: int) -> list[int]:
    """The values of k that may be recommended."""
    return spread(min(FEWEST_RECOMMENDED, max(finest // 2, 1)), finest, CANDIDATES)


def spread(low: int, high: int, count: int) -> list[int]:
    return sorted({round(k) for k in np.geomspace(low, high, count).tolist()})


def coarse_to_fine(ks: Sequence[int]) -> list[int]:
    """An order that outlines a curve first and then fills its gaps."""
    last = len(ks) - 1
    return [ks[i] for i in sorted(range(len(ks)), key=lambda i: (0 < i < last, -(i & -i)))]
