"""Points in clusters, kept up to date through Lloyd steps and merges."""

import numpy as np
from numpy.typing import NDArray

from kcdash.embeddings.vectors import Indices, Vectors, dots, group_sums

LLOYD_STEPS = 10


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
