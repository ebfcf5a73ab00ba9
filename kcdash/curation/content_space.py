"""Items and KCs as directions, so that edits can be proposed from what the questions say."""

from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np

from kcdash.domain.kc_model import KCModel
from kcdash.embeddings.vectors import unit

RESTARTS = 5  # a single start of two-means often splits off one outlier


class ContentSpace:
    """`vectors` has a row for each item id, of zeros for an item without content.

    `names`, if given, has the vector of each KC's name, in the model's order.
    """

    def __init__(self, model: KCModel, vectors: np.ndarray, names: np.ndarray | None = None) -> None:
        self.model, self._names, self._plain = model, names, vectors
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

    def nearest_kcs(self, kc: int, most: int) -> list[int]:
        """The other KCs with the most similar questions."""
        if kc not in self._row:
            return []
        return [other for other, _ in self._nearest(self._centres[self._row[kc]], most, but={kc})]

    def with_content(self, items: Iterable[int]) -> list[int]:
        return sorted(item for item in items if self.known[item])

    def cosine_of(self, items: Sequence[int], others: Sequence[int]) -> float:
        """Between the centres of two sets of items. 0 if either is empty."""
        first, second = unit(np.stack([self.vectors[list(part)].sum(axis=0) for part in (items, others)]))
        return float(first @ second)

    def kcs_by_name(self, item: int) -> list[int]:
        """The KCs in the order in which their names suit the item. Empty without names."""
        if self._names is None:
            return []
        return np.array(list(self.model.kcs))[np.argsort(-self._names @ self._plain[item])].tolist()

    def kcs_near_item(self, item: int, most: int) -> list[tuple[int, float]]:
        """The most similar KCs that the item does not have, with their cosines."""
        own = {*self.model.tags.get(item, ())}
        return self._nearest(self.vectors[item], most, but=own) if self.known[item] else []

    def fit_of(self, item: int, kc: int) -> float:
        """The item's cosine with the rest of its KC."""
        rest = self._sums[self._row[kc]] - self.vectors[item]
        return float(self.vectors[item] @ rest / max(np.linalg.norm(rest), 1e-6))

    def smaller_half(self, kc: int) -> tuple[int, ...]:
        """The items that leave if the KC is cut in two by content. Empty if its questions do not differ."""
        items = np.array(self.model.items_of[kc], dtype=int)
        known = items[self.known[items]]
        points = self.vectors[known]
        if len(points) < 2 or np.allclose(points, points[0], atol=1e-5):
            return ()
        from sklearn.cluster import KMeans

        leaving = KMeans(2, n_init=RESTARTS, random_state=0).fit_predict(points) == 1
        return tuple(sorted(known[leaving if 2 * leaving.sum() <= len(known) else ~leaving].tolist()))

    def _nearest(self, direction: np.ndarray, most: int, *, but: set[int]) -> list[tuple[int, float]]:
        cosines = self._centres @ direction
        best = np.argsort(-cosines)[: most + len(but)]
        return [(self.kcs[row], float(cosines[row])) for row in best if self.kcs[row] not in but][:most]
