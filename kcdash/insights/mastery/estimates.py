"""Estimates of mastery, with their intervals."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, logit

Vector = NDArray[np.floating]

MASTERED = 0.8  # the chance of a right answer from which a KC counts as mastered
Z_95 = 1.96


@dataclass(frozen=True, eq=False)
class Mastery:
    """A pair is a student with a KC that they answered. For any other KC, their mastery is unknown."""

    # By pair, student after student:
    student: NDArray[np.int32]
    column: NDArray[np.int32]  # the KC's place in `kc_ids`
    answers: NDArray[np.int32]
    right: NDArray[np.int32]
    logit: Vector  # of a right answer to one more question of the KC's mean difficulty
    error: Vector  # the standard error of `logit`
    # By KC column:
    kc_ids: NDArray[np.int64]
    learning: Vector  # the rise in `logit` for each unit of ln(1 + answers)
    spread: Vector  # the standard deviation of its questions' difficulty, in logits

    @cached_property
    def chance(self) -> Vector:
        """Mastery itself: each pair's chance on a question drawn from those of the KC."""
        return self._over_questions(self.logit)

    @cached_property
    def low(self) -> Vector:
        """With `high`, the 95% interval of `chance`."""
        return self._over_questions(self.logit - Z_95 * self.error)

    @cached_property
    def high(self) -> Vector:
        return self._over_questions(self.logit + Z_95 * self.error)

    @cached_property
    def pairs_of_column(self) -> list[NDArray[np.int64]]:
        """For each KC column, the entries of the students who answered it."""
        ends = np.cumsum(np.bincount(self.column, minlength=len(self.kc_ids)))
        return np.split(np.argsort(self.column, kind="stable"), ends[:-1]) if len(ends) else []

    @cached_property
    def class_median(self) -> Vector:
        """Of `chance`, by KC column. NaN for a KC that nobody answered."""
        return np.array([np.median(self.chance[own]) if len(own) else np.nan for own in self.pairs_of_column])

    def error_rate(self, pairs: NDArray) -> float:
        """The share of wrong answers in some pairs, given by their numbers or by a mask."""
        return 1 - float(self.right[pairs].sum() / max(self.answers[pairs].sum(), 1))

    def answers_to_master(self, column: int, share: float) -> float:
        """After how many answers that share of a KC's students have mastered it. It may be infinite."""
        pairs, learning = self.pairs_of_column[column], float(self.learning[column])
        needed = logit(MASTERED) * self._flattening[column]
        if learning <= 0:
            return 0.0 if np.quantile(self.logit[pairs], 1 - share) >= needed else np.inf
        at_first = np.quantile(self.logit[pairs] - learning * np.log1p(self.answers[pairs]), 1 - share)
        with np.errstate(over="ignore"):
            return float(np.expm1(max(needed - at_first, 0) / learning))

    @cached_property
    def _flattening(self) -> Vector:
        """The mean chance over easy and hard questions lies nearer a half than that on a middling one."""
        return np.sqrt(1 + np.pi / 8 * self.spread**2)

    def _over_questions(self, logits: Vector) -> Vector:
        return expit(logits / self._flattening[self.column])
