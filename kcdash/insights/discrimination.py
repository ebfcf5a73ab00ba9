"""Each question's error rate, and how well it tells stronger students from weaker ones."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from kcdash.domain.responses import Responses

PRIOR_ANSWERS = 4  # average answers added to each rest score, so that two lucky ones make nobody the best
WEAKEST, MIDDLE, STRONGEST = range(3)
NO_SPREAD = 1e-12  # a variance below this is rounding

Floats = NDArray[np.float64]


class Thirds(NamedTuple):
    """The first answers to one item, by students who also answered others."""

    rows: NDArray[np.intp]  # of the responses
    third: NDArray[np.intp]  # WEAKEST, MIDDLE or STRONGEST, by rest score
    correct: NDArray[np.int8]
    rest: Floats

    def share(self, of: NDArray[np.bool_] | NDArray[np.int8], third: int) -> float:
        """The mean of a value for each row, in one third."""
        return float(of[self.third == third].mean())


@dataclass(frozen=True, eq=False)
class ItemStatistics:
    """From each student's first answer to each item. Arrays by item have the shape (n_items,)."""

    students: NDArray[np.intp]  # by item
    right: NDArray[np.intp]  # by item: how many of its students were right
    compared: NDArray[np.intp]  # by item: how many of its students have a rest score
    discrimination: Floats  # by item; NaN if the outcomes or the rest scores do not vary
    rows: NDArray[np.intp]  # the first answers that have a rest score, as rows of the responses
    item: NDArray[np.int32]  # for each of `rows`, as are the next two
    correct: NDArray[np.int8]
    rest: Floats

    @cached_property
    def error_rate(self) -> Floats:
        """By item; NaN without answers."""
        return 1 - self.right / np.where(self.students > 0, self.students, np.nan)

    @cached_property
    def _by_item(self) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """The places in `rows` sorted by item, and where each item's begin."""
        narrow = self.item.astype(np.min_scalar_type(len(self.students)))  # NumPy radix-sorts up to 16 bits
        return np.argsort(narrow, kind="stable"), np.cumsum([0, *self.compared])

    def thirds(self, item: int) -> Thirds:
        """An item's students in three groups of equal size."""
        order, starts = self._by_item
        places = order[starts[item] : starts[item + 1]]
        places = places[np.argsort(self.rest[places], kind="stable")]
        third = np.arange(len(places)) * 3 // max(len(places), 1)
        return Thirds(self.rows[places], third, self.correct[places], self.rest[places])


def item_statistics(responses: Responses, counted: NDArray[np.bool_] | None = None) -> ItemStatistics:
    """Each item's error rate, and the point-biserial correlation of its outcomes with the rest score.

    A rest score is the mean, over a student's other items, of the outcome less that item's share right. So
    choosing easy questions makes nobody strong, and if all answer everything the correlation is the one
    with the number right on the other items. Repeats count nowhere. Only the items in `counted`, a mask of
    shape (n_items,), go into rest scores; by default all do.
    """
    n_items = responses.n_items
    pairs = responses.student.astype(np.int64) * n_items + responses.item
    rows = np.flatnonzero(~pd.Index(pairs).duplicated())
    student, item, correct = responses.student[rows], responses.item[rows], responses.correct[rows]
    students, right = np.bincount(item, minlength=n_items), np.bincount(item[correct > 0], minlength=n_items)

    weight = np.ones(len(rows)) if counted is None else counted[item].astype(float)
    surprise = weight * (correct - (right / np.maximum(students, 1))[item])
    others = np.bincount(student, weight)[student] - weight
    rest = (np.bincount(student, surprise)[student] - surprise) / (others + PRIOR_ANSWERS)
    if not (has_rest := others > 0).all():
        rows, item, correct, rest = rows[has_rest], item[has_rest], correct[has_rest], rest[has_rest]
    compared = np.bincount(item, minlength=n_items)

    def mean(values: Floats | NDArray[np.int8]) -> Floats:
        return np.bincount(item, values, n_items) / np.maximum(compared, 1)

    rate, mean_rest = mean(correct), mean(rest)
    variances = rate * (1 - rate) * (mean(rest**2) - mean_rest**2)
    spread = np.sqrt(np.where(variances > NO_SPREAD, variances, np.nan))
    discrimination = np.clip((mean(rest * correct) - rate * mean_rest) / spread, -1, 1)
    return ItemStatistics(students, right, compared, discrimination, rows, item, correct, rest)
