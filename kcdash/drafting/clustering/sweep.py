"""k-means for every k in one pass.

Ward's method gives the finest partition. Each coarser one merges the cheapest pair of clusters and
takes Lloyd steps from there.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kcdash.embeddings.vectors import Indices, Vectors, distances, dots, first_of_each, group_sums
from kcdash.progress import Progress, portion, silent

# Ward's method and the silhouette need every pair of points, so above this they use a sample.
SAMPLE_SIZE = 4000
LLOYD_STEPS = 10


class Sweep(NamedTuple):
    """Row k - 1 is for k clusters, labelled 0 to k - 1. A cluster keeps its label as k changes."""

    labels: NDArray[np.int16]  # (max_k, n)
    silhouette: NDArray[np.float64]  # (max_k,), the mean over points, from -1 to 1; NaN for one cluster
    inertia: NDArray[np.float64]  # (max_k,), the sum of squared distances from points to their centres


def sweep(vectors: Vectors, max_k: int, *, seed: int = 0, progress: Progress = silent) -> Sweep:
    """Cluster the rows of (n, d) into 1 to `max_k` groups, or as many as there are distinct rows."""
    sample, between = _sampled_distances(vectors, seed)
    labels, inertia = _coarsen(vectors, sample, between, max_k, portion(progress, 0, 0.8))
    return Sweep(labels, _silhouettes(between, labels[:, sample], portion(progress, 0.8, 1)), inertia)


def sweep_labels(vectors: Vectors, max_k: int) -> NDArray[np.int16]:
    """The `labels` of `sweep`, without the cost of its silhouettes."""
    return _coarsen(vectors, *_sampled_distances(vectors, 0), max_k, silent)[0]


def measured(vectors: Vectors, labels: NDArray[np.int16], progress: Progress = silent) -> Sweep:
    """A sweep of labels (max_k, n) that were found another way, each below max_k."""
    sample, between = _sampled_distances(vectors, 0)
    total, inertia = np.einsum("ij,ij->", vectors, vectors, dtype=np.float64), []
    for row in labels:
        sums, sizes = group_sums(vectors, row, len(labels)), np.bincount(row, minlength=len(labels))
        inertia.append(max(total - (dots(sums, sums) / np.maximum(sizes, 1)).sum(), 0))
    return Sweep(labels, _silhouettes(between, labels[:, sample], progress), np.array(inertia))


def _sampled_distances(vectors: Vectors, seed: int) -> tuple[Indices, Vectors]:
    sample = np.sort(np.random.default_rng(seed).permutation(len(vectors))[:SAMPLE_SIZE])
    return sample, distances(vectors[sample])


def _coarsen(
    vectors: Vectors, sample: Indices, between: Vectors, max_k: int, progress: Progress
) -> tuple[NDArray[np.int16], NDArray[np.float64]]:
    """The labels and the inertia at each k."""
    progress(0, "Grouping raw KCs")
    max_k = min(max_k, len(np.unique(first_of_each(vectors[sample]))))
    partition = Partition(vectors, sample, _ward_cut(between, max_k))
    labels = np.empty((max_k, len(vectors)), np.int16)
    inertia = np.empty(max_k)
    label_of = np.zeros(max_k, np.int16)
    for k in range(max_k, 0, -1):
        progress(1 - k / max_k, "Grouping raw KCs")
        partition.settle()
        labels[k - 1], inertia[k - 1] = partition.labels, partition.inertia()
        if k > 1:
            label_of[partition.merge_cheapest()] = k - 1
    return label_of[labels], inertia


def _ward_cut(between: Vectors, k: int) -> Indices:
    """Exactly k clusters, which SciPy's `fcluster` does not promise when distances tie."""
    from scipy.cluster.hierarchy import ward
    from scipy.spatial.distance import squareform

    n = len(between)
    root = np.arange(2 * n - k)
    if k < n:
        merges = ward(squareform(between, checks=False))[: n - k, :2].astype(int)
        for step in reversed(range(n - k)):
            root[merges[step]] = root[n + step]
    return np.unique(root[:n], return_inverse=True)[1]


def _silhouettes(between: Vectors, labels: Indices, progress: Progress) -> NDArray[np.float64]:
    """Mean silhouettes, from each point's summed distance to each cluster, updated as points move."""
    max_k, n = labels.shape
    points = np.arange(n)
    sums = np.zeros((max_k, n))
    sums[0] = between.sum(axis=1, dtype=np.float64)
    to_others = np.full((max_k, n), np.inf)  # mean distances, but not to a point's own cluster
    means = np.full(max_k, np.nan)
    for k in range(2, max_k + 1):
        progress(k / max_k, "Measuring the groups")
        before, now = labels[k - 2], labels[k - 1]
        moved = np.flatnonzero(before != now)
        touched, change = membership_changes(before[moved], now[moved])
        sums[touched] += change @ between[moved]
        sizes = np.bincount(now, minlength=k)
        within = sums[now, points] / np.maximum(sizes[now] - 1, 1)
        counted = (now != touched[:, None]) & (sizes[touched, None] > 0)
        to_others[touched] = np.where(counted, sums[touched] / np.maximum(sizes[touched, None], 1), np.inf)
        nearest = to_others[:k].min(axis=0)
        scored = (sizes[now] > 1) & np.isfinite(nearest) & (nearest > 0)
        means[k - 1] = ((nearest - within)[scored] / np.maximum(nearest, within)[scored]).sum() / n
    return means


class Partition:
    """`labels` (n,) starts from those of a sample of the rows of `vectors` (n, d)."""

    def __init__(self, vectors: Vectors, sample: Indices, sample_labels: Indices) -> None:
        n, k = len(vectors), sample_labels.max() + 1
        self._vectors, self._columns, self._points = vectors, np.ascontiguousarray(vectors.T), np.arange(n)
        self._total = np.einsum("ij,ij->", vectors, vectors, dtype=np.float64)
        centres = group_sums(vectors, sample_labels, k, sample) / np.bincount(sample_labels)[:, None]
        self._closeness = self._closeness_to(centres)
        self.labels = self._closeness.argmax(axis=0)
        self.labels[sample] = sample_labels
        self._sums = group_sums(vectors, self.labels, k).astype(np.float64)
        self._sizes = np.bincount(self.labels)
        self._centres = self._sums / self._sizes[:, None]
        # The clusters that changed since points last chose among them, and since the last merge.
        self._moved, self._unpriced = np.ones(k, bool), np.ones(k, bool)
        self._ward = np.full((k, k), np.inf, np.float32)  # the inertia that merging each pair adds

    def settle(self) -> None:
        """Take Lloyd steps until no point moves."""
        for _ in range(LLOYD_STEPS):
            rows, targets = self._wanted_moves()
            if not len(rows):
                return
            self._move(rows, targets)

    def merge_cheapest(self) -> int:
        """Join the two clusters that cost least, and return the smaller one's label."""
        self._price_merges()
        smaller, larger = sorted(divmod(self._ward.argmin(), len(self._ward)), key=self._sizes.__getitem__)
        rows = np.flatnonzero(self.labels == smaller)
        self._move(rows, np.full(len(rows), larger))
        self._ward[smaller] = self._ward[:, smaller] = np.inf
        return int(smaller)

    def inertia(self) -> float:
        """The sum of squared distances from points to their centres."""
        return max(self._total - np.vdot(self._sums, self._centres), 0.0)

    def _price_merges(self) -> None:
        """Bring `_ward` up to date for the clusters that have changed."""
        changed = np.flatnonzero(self._unpriced & (self._sizes > 0))
        self._unpriced[:] = False
        lengths, inverse = np.vecdot(self._centres, self._centres), 1 / np.maximum(self._sizes, 1)
        squared = lengths[changed, None] + lengths - 2 * self._centres[changed] @ self._centres.T
        ward = squared / (inverse[changed, None] + inverse)
        ward[:, self._sizes == 0] = ward[np.arange(len(changed)), changed] = np.inf
        self._ward[changed], self._ward[:, changed] = ward, ward.T

    def _wanted_moves(self) -> tuple[Indices, Indices]:
        k, changed = len(self._sizes), np.flatnonzero(self._moved & (self._sizes > 0))
        self._moved[:] = False
        fresh = self._closeness_to(self._centres[changed])
        self._closeness[changed] = fresh
        # Any other point was already at its nearest centre, and none has come nearer.
        own = self._closeness[self.labels, self._points]
        rows = np.flatnonzero(fresh.max(axis=0, initial=-np.inf) >= own)
        alive = np.flatnonzero(self._sizes)
        sources, targets = self.labels[rows], alive[self._closeness[alive[:, None], rows].argmax(axis=0)]
        moves = sources != targets
        rows, sources, targets = rows[moves], sources[moves], targets[moves]
        while True:  # no cluster may lose all its points
            after = self._sizes + np.bincount(targets, minlength=k) - np.bincount(sources, minlength=k)
            if (moves := after[sources] > 0).all():
                return rows, targets
            rows, sources, targets = rows[moves], sources[moves], targets[moves]

    def _move(self, rows: Indices, targets: Indices) -> None:
        sources = self.labels[rows]
        touched, change = membership_changes(sources, targets)
        self._sums[touched] += change @ self._vectors[rows]
        self._sizes[touched] += change.sum(axis=1).astype(int)
        sizes = self._sizes[touched, None]
        self._centres[touched] = np.where(sizes, self._sums[touched] / np.maximum(sizes, 1), 0)
        self._moved[touched] = self._unpriced[touched] = True
        self.labels[rows] = targets

    def _closeness_to(self, centres: NDArray[np.floating]) -> Vectors:
        """x·c - |c|² / 2 for each centre c and point x, as (centres, n). It is largest for the nearest."""
        centres = centres.astype(np.float32)
        return centres @ self._columns - dots(centres, centres)[:, None] / 2


def membership_changes(sources: Indices, targets: Indices) -> tuple[Indices, Vectors]:
    """The clusters that some moves touch, and what each gains (1) or loses (-1) by each move."""
    touched = np.union1d(sources, targets)
    return touched, (targets == touched[:, None]).astype(np.float32) - (sources == touched[:, None])
