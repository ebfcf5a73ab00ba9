"""Students' first attempts, as the arrays that learner models take."""

from dataclasses import dataclass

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

    def __len__(self) -> int:
        return len(self.correct)
