"""A KC model laid over responses."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from kcdash.domain.kc_model import KCModel
from kcdash.domain.responses import Responses


@dataclass(frozen=True, eq=False)
class Tagging:
    """Row r has the KC columns `columns[starts[s]:starts[s + 1]]`, where `s = row_set[r]`.

    A set is normally an item. In a logged model, where students can differ on one item, it is a
    combination of KCs.
    """

    row_set: NDArray[np.int32]
    starts: NDArray[np.int32]
    columns: NDArray[np.int32]
    kc_ids: NDArray[np.int64]  # the KC id of each column, ascending

    @classmethod
    def from_sets(cls, row_set: NDArray[np.int32], sets: Sequence[Sequence[int]]) -> "Tagging":
        kc_ids, columns = np.unique(np.fromiter(chain.from_iterable(sets), np.int64), return_inverse=True)
        starts = np.cumsum([0, *map(len, sets)], dtype=np.int32)
        return cls(row_set, starts, columns.astype(np.int32), kc_ids)

    @classmethod
    def of(cls, model: KCModel, responses: Responses) -> "Tagging":
        return cls.from_sets(responses.item, [model.tags.get(item, ()) for item in range(responses.n_items)])

    def only(self, rows: NDArray[np.bool_]) -> "Tagging":
        """Over the responses in a mask."""
        return self if rows.all() else Tagging(self.row_set[rows], self.starts, self.columns, self.kc_ids)

    @property
    def n_kcs(self) -> int:
        return len(self.kc_ids)

    @cached_property
    def covered(self) -> NDArray[np.bool_]:
        """Which rows have at least one KC."""
        return (np.diff(self.starts) > 0)[self.row_set]
