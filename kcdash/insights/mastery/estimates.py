"""Estimates of mastery, with their intervals."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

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
    logit: Vector  # of a right answer to one more question of the KC's mean difficulty
    error: Vector  # the standard error of `logit`
    # By KC column:
    kc_ids: NDArray[np.int64]
    learning: Vector  # the rise in `logit` for each unit of ln(1 + answers)
    spread: Vector  # the standard deviation of its questions' difficulty, in logits

    @cached_property
    def chance(self) -> Vector:
        """Mastery itself: each pair's chance on a question drawn from those of the KC."""
        return self._over_questions(self.logit, self.column)

    @cached_property
    def low(self) -> Vector:
        """With `high`, the 95% interval of `chance`."""
        return self._over_questions(self.logit - Z_95 * self.error, self.column)

    @cached_property
    def high(self) -> Vector:
        return self._over_questions(self.logit + Z_95 * self.error, self.column)

    @cached_property
    def pairs_of_column(self) -> list[NDArray[np.int64]]:
        """For each KC column, the entries of the students who answered it."""
        ends = np.cumsum(np.bincount(self.column, minlength=len(self.kc_ids)))
        return np.split(np.argsort(self.column, kind="stable"), ends[:-1]) if len(ends) else []

    def after_practice(self, pairs: NDArray[np.int64], answers: Vector) -> Vector:
        """The chances of these entries had the students given so many answers; (n_answers, n_pairs)."""
        more = np.log1p(answers)[:, None] - np.log1p(self.answers[pairs])
        column = self.column[pairs]
        return self._over_questions(self.logit[pairs] + self.learning[column] * more, column)

    def _over_questions(self, logit: Vector, column: NDArray[np.int32]) -> Vector:
        """The mean chance over easy and hard questions lies nearer a half than that on a middling one."""
        return expit(logit / np.sqrt(1 + np.pi / 8 * self.spread**2)[column])
