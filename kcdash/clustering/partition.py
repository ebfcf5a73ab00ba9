"""Clusters that can be merged and refined, at a cost that follows what changed.

They minimise inertia less the weighted evidence between the pairs of points that share a cluster.
"""

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from kcdash.clustering.vectors import Indices, Vectors, distances, group_sums

if TYPE_CHECKING:
    from scipy.sparse import csr_array

LLOYD_STEPS = 10
# A nat of evidence is worth this many times a point's mean squared distance from its centre, so answers
# decide between clusters that content hardly tells apart and cannot break up tight ones. It is divided by the
# root of the mean cluster size, since each further question of a KC tells less about a student's skill.
NAT = 3.5
REWEIGH = 1.1  # the factor of change in that weight at which every point is judged again


class Partition:
    """`labels` (n,) starts from those of a sample of the rows of `vectors` (n, d)."""

    def __init__(
        self, vectors: Vectors, sample: Indices, sample_labels: Indices, evidence: "csr_array | None"
    ) -> None:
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
        self._evidence, self._weight = evidence, 0.0
        if evidence is not None:
            from scipy.sparse import csr_array

            members = csr_array((np.ones(len(vectors), np.float32), (self.labels, np.arange(len(vectors)))))
            self._to_points = (members @ evidence).toarray()  # (k, n): summed over each cluster's members
            self._between = members @ self._to_points.T  # (k, k)

    def settle(self) -> None:
        """Take Lloyd steps until no point moves."""
        if self._evidence is not None:
            n, k = len(self.labels), np.count_nonzero(self._sizes)
            weight = NAT * self.inertia() / n / np.sqrt(n / k)
            if not self._weight / REWEIGH <= weight <= self._weight * REWEIGH:
                self._weight, self._moved_centres = weight, np.arange(len(self._sizes))
        for _ in range(LLOYD_STEPS):
            rows, targets = self._wanted_moves()
            self._move(rows, targets)
            if not len(rows):
                return

    def merge_cheapest(self) -> int:
        """Join the two clusters that cost least, and return the smaller one's label."""
        alive = np.flatnonzero(self._sizes)
        inverse = 1 / self._sizes[alive]
        cost = distances(self._centres(alive).astype(np.float32)) ** 2 / (inverse + inverse[:, None])
        if self._weight:
            cost -= self._weight * self._between[np.ix_(alive, alive)]
        np.fill_diagonal(cost, np.inf)
        smaller, larger = sorted(alive[list(divmod(cost.argmin(), len(alive)))], key=self._sizes.__getitem__)
        rows = np.flatnonzero(self.labels == smaller)
        self._move(rows, np.full(len(rows), larger))
        self._closeness[:, smaller] = -np.inf
        return smaller

    def inertia(self) -> float:
        """The sum of squared distances from points to their centres."""
        alive = np.flatnonzero(self._sizes)
        return max(self._total - np.vdot(self._sums[alive], self._centres(alive)), 0.0)

    def _wanted_moves(self) -> tuple[Indices, Indices]:
        changed = self._moved_centres[self._sizes[self._moved_centres] > 0]
        self._moved_centres = changed[:0]
        fresh = self._closeness_to(self._centres(changed))
        if self._weight:
            fresh += self._weight / 2 * self._to_points[changed].T
        self._closeness[:, changed] = fresh
        own = self._closeness[np.arange(len(self.labels)), self.labels]
        # Any other point was already at its nearest centre, and none has come nearer.
        rows = np.flatnonzero(fresh.max(axis=1, initial=-np.inf) >= own)
        wanted = self.labels.copy()
        wanted[rows] = self._closeness[rows].argmax(axis=1)
        if self._weight:
            # Two points that each want the other's company would swap for ever, so only one of them goes.
            k, sources, targets = len(self._sizes), self.labels[rows], wanted[rows]
            waits = (sources < targets) & np.isin(targets * k + sources, sources * k + targets)
            wanted[rows[waits]] = sources[waits]
        while (emptied := (np.bincount(wanted, minlength=len(self._sizes)) == 0)[self.labels]).any():
            wanted[emptied] = self.labels[emptied]
        rows = np.flatnonzero(wanted != self.labels)
        return rows, wanted[rows]

    def _move(self, rows: Indices, targets: Indices) -> None:
        touched, change = membership_changes(self.labels[rows], targets)
        self._sums[touched] += change @ self._vectors[rows]
        self._sizes[touched] += change.sum(axis=1).astype(int)
        self._moved_centres = np.union1d(self._moved_centres, touched)
        self.labels[rows] = targets
        if self._evidence is not None and len(rows):
            self._to_points[touched] += change @ self._evidence[rows]
            with_touched = group_sums(self._to_points[touched].T, self.labels, len(self._sizes))
            self._between[:, touched], self._between[touched] = with_touched, with_touched.T

    def _centres(self, clusters: Indices) -> NDArray[np.float64]:
        return self._sums[clusters] / self._sizes[clusters, None]

    def _closeness_to(self, centres: NDArray[np.floating]) -> Vectors:
        """x·c - |c|² / 2 for each point x and centre c, as (n, centres). It is largest for the nearest."""
        centres = centres.astype(np.float32)
        return (centres @ self._vectors.T).T - (centres**2).sum(axis=1) / 2


def membership_changes(sources: Indices, targets: Indices) -> tuple[Indices, Vectors]:
    """The clusters that some moves touch, and what each gains (1) or loses (-1) by each move."""
    touched = np.union1d(sources, targets)
    return touched, (targets == touched[:, None]).astype(np.float32) - (sources == touched[:, None])
