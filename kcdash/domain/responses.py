"""Students' first attempts, as the arrays that learner models take."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True, eq=False)
class Responses:
    """Responses with a known outcome, grouped by student and then in DataShop's step-time order."""

    student: NDArray[np.int32]  # 0 .. n_students - 1, never decreasing
    item: NDArray[np.int32]  # item ids, all below n_items; some ids may not occur
    correct: NDArray[np.int8]
    n_students: int
    n_items: int
    # Row numbers that put each student's rows in first-attempt order; None if they are so already.
    attempt_order: NDArray[np.int32] | None = None
    # Seconds at the first attempt; None for a course without times.
    time: NDArray[np.float64] | None = None
    # By student: whether their id puts them in the drafting half.
    drafting: NDArray[np.bool_] | None = None

    def __len__(self) -> int:
        return len(self.correct)

    @cached_property
    def is_drafting(self) -> NDArray[np.bool_]:
        """By student. Responses that came with no ids, as simulated ones do, take turns."""
        return np.arange(self.n_students) % 2 == 0 if self.drafting is None else self.drafting

    def drafting_students(self) -> "Responses":
        """The half whose outcomes may shape a KC model."""
        return self.only_students(self.is_drafting)

    def test_students(self) -> "Responses":
        """The half that judges such a model."""
        return self.only_students(~self.is_drafting)

    def only_students(self, chosen: NDArray[np.bool_]) -> "Responses":
        """Those of the students in a mask of shape (n_students,), who are numbered afresh."""
        return self._only(chosen, chosen[self.student])

    def only_rows(self, rows: NDArray[np.bool_]) -> "Responses":
        """Those in a mask over the responses. The students who still have any are numbered afresh."""
        if rows.all():
            return self
        return self._only(np.bincount(self.student[rows], minlength=self.n_students) > 0, rows)

    def _only(self, chosen: NDArray[np.bool_], rows: NDArray[np.bool_]) -> "Responses":
        order = self.attempt_order
        return Responses(
            student=(np.cumsum(chosen, dtype=np.int32) - 1)[self.student[rows]],
            item=self.item[rows],
            correct=self.correct[rows],
            n_students=int(chosen.sum()),
            n_items=self.n_items,
            attempt_order=None
            if order is None
            else (np.cumsum(rows, dtype=np.int32) - 1)[order[rows[order]]],
            time=None if self.time is None else self.time[rows],
            drafting=self.is_drafting[chosen],
        )
