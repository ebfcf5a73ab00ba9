"""k-means for every k in one pass.

Ward's method gives the finest partition. Each coarser one merges the cheapest pair of clusters and
takes Lloyd steps from there.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kcdash.drafting.clustering.partition import Partition, membership_changes
from kcdash.embeddings.vectors import Indices, Vectors, distances, dots, first_of_each, group_sums
from kcdash.progress import Progress, portion, silent

# Ward's method and the silhouette need every pair of points, so above this they use a sample.
SAMPLE_SIZE = 4000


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
