"""How strongly students' surprises on one set of items go with their surprises on another.

It takes a fraction of the time that scoring a KC model does, so it can pick the edits that are worth scoring.
"""

from collections import defaultdict
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.special import expit

from kcdash.evaluation.transfer.cohesion import TYPICAL_COVARIANCE
from kcdash.evaluation.transfer.results import BaseModel, Vector

Items = tuple[int, ...]
SUMS_KEPT = 512


class PairSums(NamedTuple):
    """Over one student's pairs of responses, with residuals r and variances w, and then over students."""

    products: float  # sum(r1 * r2)
    information: float  # sum(w1 * w2)

    @property
    def log_odds(self) -> float:
        """Roughly the log of the evidence that the two sets share a KC rather than none."""
        return TYPICAL_COVARIANCE * self.products - TYPICAL_COVARIANCE**2 * self.information / 2

    @property
    def standard_errors(self) -> float:
        """How far `products` lies above zero."""
        return self.products / np.sqrt(max(self.information, 1.0))


class Affinity:
    def __init__(self, base: BaseModel) -> None:
        chance, cells = expit(base.logit), (base.item, base.student)
        shape = base.n_items, base.n_students
        self._residuals = csr_array((base.correct - chance, cells), shape)
        self._variances = csr_array((chance * (1 - chance), cells), shape)
        problems, questions = base.problems.tolist(), base.questions.tolist()
        self._scopes = [(problems, -1), (questions, -1), (list(zip(problems, questions, strict=True)), 1)]
        self._sums = lru_cache(SUMS_KEPT)(self._sums_by_student)

    def between(self, first: Items, second: Items) -> PairSums:
        """Pairs with an item from each set, but for those that share a problem or a question."""
        total = self._all_pairs(first, second)
        for scope, sign in self._scopes:
            ours, theirs = defaultdict(list), defaultdict(list)
            for item in first:
                ours[scope[item]].append(item)
            for item in second:
                if scope[item] in ours:
                    theirs[scope[item]].append(item)
            for key, items in theirs.items():
                total += sign * self._all_pairs(tuple(ours[key]), tuple(items))
        return PairSums(*total.tolist())

    def _all_pairs(self, first: Items, second: Items) -> Vector:
        return np.einsum("as,as->a", self._sums(first), self._sums(second))

    def _sums_by_student(self, items: Items) -> Vector:
        """Each student's total residual and variance on the items; (2, n_students)."""
        sums = np.zeros((2, self._residuals.shape[1]))
        for total, matrix in zip(sums, (self._residuals, self._variances), strict=True):
            for item in items:
                cells = slice(matrix.indptr[item], matrix.indptr[item + 1])
                total[matrix.indices[cells]] += matrix.data[cells]
        return sums
