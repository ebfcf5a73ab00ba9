"""k-means for every k in one pass.

Ward's method gives the finest partition. Each coarser one merges the cheapest pair of clusters and
takes Lloyd steps from there, which touch only the centres that moved.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kcdash.clustering.vectors import Indices, Vectors, distances, first_of_each, group_sums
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
    progress(0, "Grouping raw KCs")
    sample = np.sort(np.random.default_rng(seed).permutation(len(vectors))[:SAMPLE_SIZE])
    max_k = min(max_k, len(np.unique(first_of_each(vectors[sample]))))
    between = distances(vectors[sample])
    partition = _Partition(vectors, sample, _ward_cut(between, max_k))
    labels = np.empty((max_k, len(vectors)), np.int16)
    inertia = np.empty(max_k)
    label_of = np.zeros(max_k, np.int16)
    for k in range(max_k, 0, -1):
        progress(0.8 * (1 - k / max_k), "Grouping raw KCs")
        partition.settle()
        labels[k - 1], inertia[k - 1] = partition.labels, partition.inertia()
        if k > 1:
            label_of[partition.merge_cheapest()] = k - 1
    labels = label_of[labels]
    return Sweep(labels, _silhouettes(between, labels[:, sample], portion(progress, 0.8, 1)), inertia)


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


class _Partition:
    def __init__(self, vectors: Vectors, sample: Indices, sample_labels: Indices) -> None:
        k = sample_labels.max() + 1
        self._vectors = vectors
        self._total = np.einsum("ij,ij->", vectors, vectors, dtype=np.float64)
        centres = group_sums(vectors, sample_labels, k, sample) / np.bincount(sample_labels)[:, None]
        self._closeness = self._closeness_to(centres)
        self.labels = self._closeness.argmax(axis=1)
        self.labels[sample] = sample_labels
        self._sums = group_sums(vectors, self.labels, k).astype(np.float64)
        self._sizes = np.bincount(self.labels)
        self._moved_centres = np.arange(k)

    def settle(self) -> None:
        """Take Lloyd steps until no point moves."""
        for _ in range(LLOYD_STEPS):
            rows, targets = self._wanted_moves()
            self._move(rows, targets)
            if not len(rows):
                return

    def merge_cheapest(self) -> int:
        """Join the two clusters that add the least inertia, and return the smaller one's label."""
        alive = np.flatnonzero(self._sizes)
        inverse = 1 / self._sizes[alive]
        cost = distances(self._centres(alive).astype(np.float32)) ** 2 / (inverse + inverse[:, None])
        np.fill_diagonal(cost, np.inf)
        smaller, larger = sorted(alive[list(divmod(cost.argmin(), len(alive)))], key=self._sizes.__getitem__)
        rows = np.flatnonzero(self.labels == smaller)
        self._move(rows, np.full(len(rows), larger))
        self._closeness[:, smaller] = -np.inf
        return smaller

    def inertia(self) -> float:
        alive = np.flatnonzero(self._sizes)
        return max(self._total - np.vdot(self._sums[alive], self._centres(alive)), 0.0)

    def _wanted_moves(self) -> tuple[Indices, Indices]:
        changed = self._moved_centres[self._sizes[self._moved_centres] > 0]
        self._moved_centres = changed[:0]
        fresh = self._closeness[:, changed] = self._closeness_to(self._centres(changed))
        own = self._closeness[np.arange(len(self.labels)), self.labels]
        # Any other point was already at its nearest centre, and none has come nearer.
        rows = np.flatnonzero(fresh.max(axis=1, initial=-np.inf) >= own)
        wanted = self.labels.copy()
        wanted[rows] = self._closeness[rows].argmax(axis=1)
        while (emptied := (np.bincount(wanted, minlength=len(self._sizes)) == 0)[self.labels]).any():
            wanted[emptied] = self.labels[emptied]
        rows = np.flatnonzero(wanted != self.labels)
        return rows, wanted[rows]

    def _move(self, rows: Indices, targets: Indices) -> None:
        touched, change = _membership_changes(self.labels[rows], targets)
        self._sums[touched] += change @ self._vectors[rows]
        self._sizes[touched] += change.sum(axis=1).astype(int)
        self._moved_centres = np.union1d(self._moved_centres, touched)
        self.labels[rows] = targets

    def _centres(self, clusters: Indices) -> NDArray[np.float64]:
        return self._sums[clusters] / self._sizes[clusters, None]

    def _closeness_to(self, centres: NDArray[np.floating]) -> Vectors:
        """x·c - |c|² / 2 for each point x and centre c, as (n, centres). It is largest for the nearest."""
        centres = centres.astype(np.float32)
        return (centres @ self._vectors.T).T - (centres**2).sum(axis=1) / 2


def _membership_changes(sources: Indices, targets: Indices) -> tuple[Indices, Vectors]:
    """The clusters that some moves touch, and what each gains (1) or loses (-1) by each move."""
    touched = np.union1d(sources, targets)
    return touched, (targets == touched[:, None]).astype(np.float32) - (sources == touched[:, None])


def _silhouettes(between: Vectors, labels: Indices, progress: Progress) -> NDArray[np.float64]:
    """Mean silhouettes, from each point's summed distance to each cluster, updated as points move."""
    max_k, n = labels.shape
    points = np.arange(n)
    sums = np.zeros((max_k, n))
    sums[0] = between.sum(axis=1, dtype=np.float64)
    means = np.full(max_k, np.nan)
    for k in range(2, max_k + 1):
        progress(k / max_k, "Measuring the groups")
        before, now = labels[k - 2], labels[k - 1]
        moved = np.flatnonzero(before != now)
        touched, change = _membership_changes(before[moved], now[moved])
        sums[touched] += change @ between[moved]
        sizes = np.bincount(now, minlength=k)
        within = sums[now, points] / np.maximum(sizes[now] - 1, 1)
        to_cluster = sums[:k] / np.maximum(sizes, 1)[:, None]
        to_cluster[sizes == 0] = to_cluster[now, points] = np.inf
        nearest = to_cluster.min(axis=0)
        scored = (sizes[now] > 1) & np.isfinite(nearest) & (nearest > 0)
        means[k - 1] = ((nearest - within)[scored] / np.maximum(nearest, within)[scored]).sum() / n
    return means
