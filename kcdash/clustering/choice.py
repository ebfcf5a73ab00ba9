"""Rules for choosing k. A curve's entry k - 1 is its value for k clusters."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

Curve = NDArray[np.float64]

# The paper found the silhouette unstable up to this k.
UNSTABLE_UP_TO = 10
BINS = 10


def silhouette_maximum(silhouette: Curve) -> int:
    return _best(silhouette, _stable_ks(silhouette))


def silhouette_knee(silhouette: Curve) -> int:
    """Kneedle: where the curve stands highest above its chord, once both axes run from 0 to 1."""
    ks = _stable_ks(silhouette)
    values = np.nan_to_num(silhouette[ks - 1])
    values = values[: values.argmax() + 1]
    return int(ks[(values - np.linspace(values[0], values[-1], len(values))).argmax()])


def best_of_bins(silhouette: Curve) -> list[int]:
    """The k with the highest silhouette in each of ten equal ranges."""
    return [_best(silhouette, ks) for ks in np.array_split(_stable_ks(silhouette), BINS) if len(ks)]


def finest_near_best(errors: Mapping[int, float], tolerance: float) -> int:
    """Among near-ties the finer model wins, since instructors need KCs that they can teach."""
    best = min(errors.values())
    return max(k for k, error in errors.items() if error <= best + tolerance)


def _stable_ks(silhouette: Curve) -> NDArray[np.int64]:
    max_k = len(silhouette)
    return np.arange(UNSTABLE_UP_TO + 1 if max_k > UNSTABLE_UP_TO else min(2, max_k), max_k + 1)


def _best(silhouette: Curve, ks: NDArray[np.int64]) -> int:
    return int(ks[np.nan_to_num(silhouette[ks - 1]).argmax()])
