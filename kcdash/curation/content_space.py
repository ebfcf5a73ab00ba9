"""Items and KCs as directions, so that edits can be proposed from what the questions say."""

from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np

from kcdash.clustering.vectors import unit
from kcdash.domain.kc_model import KCModel

Halves = tuple[tuple[int, ...], tuple[int, ...]]

# Sets are distinct when their items are under this share as alike across the sets as within them.
DISTINCT = 0.4


class ContentSpace:
    """`vectors` has a row for each item id, of zeros for an item without content."""

    def __init__(self, model: KCModel, vectors: np.ndarray) -> None:
        self.model = model
        self.known = np.count_nonzero(vectors, axis=1) > 0
        # What all of a course's questions have in common says nothing about their KCs.
        common = vectors[self.known].mean(axis=0) if self.known.any() else 0
        self.vectors = unit((vectors - common) * self.known[:, None])
        self.kcs = [kc for kc, items in model.items_of.items() if self.known[list(items)].any()]
        self._row = {kc: row for row, kc in enumerate(self.kcs)}
        self._sums = np.zeros((len(self.kcs), vectors.shape[1]), np.float32)
        for kc, row in self._row.items():
            self._sums[row] = self.vectors[list(model.items_of[kc])].sum(axis=0)

    @cached_property
    def _centres(self) -> np.ndarray:
        return unit(self._sums)

    def nearest_kcs(self, kc: int, most: int) -> list[tuple[int, float]]:
        """The most similar other KCs, with their cosines."""
        if kc not in self._row:
            return []
        return self._nearest(self._centres[self._row[kc]], most, but={kc})

    def nearest_to_item(self, item: int) -> tuple[int, float] | None:
        """The most similar KC that the item does not have."""
        found = self._nearest(self.vectors[item], 1, but=set(self.model.tags.get(item, ())))
        return found[0] if found and self.known[item] else None

    def fit_of(self, item: int, kc: int) -> float:
        """The item's cosine with the rest of its KC."""
        rest = self._sums[self._row[kc]] - self.vectors[item]
        return float(self.vectors[item] @ rest / max(np.linalg.norm(rest), 1e-6))

    def halves(self, kc: int) -> Halves | None:
        """The KC's items in two by content, the larger part first. Items without content stay in that."""
        items = np.array(self.model.items_of[kc], dtype=int)
        known = items[self.known[items]]
        points = self.vectors[known]
        if len(points) < 2 or np.allclose(points, points[0], atol=1e-5):
            return None
        leaving = _two_means(points)
        gone = set(known[leaving if 2 * leaving.sum() <= len(known) else ~leaving].tolist())
        return tuple(item for item in items.tolist() if item not in gone), tuple(sorted(gone))

    def apartness(self, first: Sequence[int], second: Sequence[int]) -> float | None:
        """From 0, when two sets are as alike as each one's own items, to 1, when they are distinct."""
        a, b = (self.vectors[[item for item in items if self.known[item]]] for items in (first, second))
        pairs = len(a) * (len(a) - 1) + len(b) * (len(b) - 1)
        if not (len(a) and len(b) and pairs):
            return None
        sum_a, sum_b = a.sum(axis=0), b.sum(axis=0)
        within = (sum_a @ sum_a + sum_b @ sum_b - len(a) - len(b)) / pairs
        between = sum_a @ sum_b / (len(a) * len(b))
        return float(np.clip((1 - between / max(within, 1e-6)) / (1 - DISTINCT), 0, 1))

    def _nearest(self, direction: np.ndarray, most: int, *, but: set[int]) -> list[tuple[int, float]]:
        cosines = self._centres @ direction
        best = np.argsort(-cosines)[: most + len(but)]
        return [(self.kcs[row], float(cosines[row])) for row in best if self.kcs[row] not in but][:most]


def item_vectors(by_item: Mapping[int, np.ndarray], n_items: int) -> np.ndarray:
    width = len(next(iter(by_item.values()), [0]))
    vectors = np.zeros((n_items, width), np.float32)
    for item, vector in by_item.items():
        vectors[item] = vector
    return vectors


def _two_means(points: np.ndarray, steps: int = 10) -> np.ndarray:
    """Start from the widest direction, which needs no seed and seldom ends in a lone outlier."""
    centred = points - points.mean(axis=0)
    direction = centred[np.square(centred).sum(axis=1).argmax()]
    for _ in range(steps):
        direction = centred.T @ (centred @ direction)
        direction /= np.linalg.norm(direction)
    side = centred @ direction > 0
    for _ in range(steps):
        first, second = centred[side].mean(axis=0), centred[~side].mean(axis=0)
        side = (centred - (first + second) / 2) @ (first - second) > 0
    return side
