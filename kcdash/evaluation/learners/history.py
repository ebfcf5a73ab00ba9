"""Responses in time order, for knowledge tracing, which predicts each from the student's earlier ones."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from kcdash.domain.responses import Responses
from kcdash.domain.tagging import Tagging

Mask = NDArray[np.bool_]
HELD_OUT_SHARE = 0.2


@dataclass(frozen=True, eq=False)
class History:
    """Rows grouped by student and then in first-attempt order. The arrays have shape (n_rows,)."""

    source_row: NDArray[np.int32]  # where each row stands in `Responses`
    student: NDArray[np.int32]
    item: NDArray[np.int32]
    correct: NDArray[np.int8]
    time: NDArray[np.float64]  # in seconds; all zero for a course without times
    skill: NDArray[np.int32]  # the joint skill: one id for each combination of KCs
    kcs_of_skill: list[tuple[int, ...]]  # columns of the tagging

    @classmethod
    def of(cls, responses: Responses, tagging: Tagging) -> "History":
        """All responses, each with the joint skill that the tagging gives it."""
        order = responses.attempt_order
        order = np.arange(len(responses), dtype=np.int32) if order is None else order
        starts, columns = tagging.starts.tolist(), tagging.columns.tolist()
        skills: dict[tuple[int, ...], int] = {}
        sets = (tuple(sorted(columns[low:high])) for low, high in pairwise(starts))
        skill_of_set = np.array([skills.setdefault(kcs, len(skills)) for kcs in sets], np.int32)
        return cls(
            order,
            responses.student.take(order),
            responses.item.take(order),
            responses.correct.take(order),
            np.zeros(len(order)) if responses.time is None else responses.time.take(order),
            skill_of_set.take(tagging.row_set.take(order)),
            list(skills),
        )

    def __len__(self) -> int:
        return len(self.correct)

    def only(self, rows: Mask) -> "History":
        """The history of the rows where the mask is true. The others no longer count as practice."""
        by_row = ("source_row", "student", "item", "correct", "time", "skill")
        return replace(self, **{name: getattr(self, name)[rows] for name in by_row})

    @property
    def n_items(self) -> int:
        """One more than the largest item id."""
        return int(self.item.max()) + 1

    @property
    def n_kcs(self) -> int:
        """One more than the largest KC column."""
        return max((kcs[-1] + 1 for kcs in self.kcs_of_skill if kcs), default=0)

    @cached_property
    def timed(self) -> bool:
        """Whether the responses have times that differ."""
        return bool(np.ptp(self.time) > 0)

    @cached_property
    def first_rows(self) -> NDArray[np.int64]:
        """The index of each student's first row, ascending."""
        return np.flatnonzero(np.diff(self.student, prepend=-1))

    @cached_property
    def known_until(self) -> NDArray[np.int64]:
        """For each row, the index of the first row of its submission. Only rows before that may predict it.

        Answers with the same time, as on a quiz page, are one submission.
        """
        rows = np.arange(len(self))
        if self.timed:
            starts_submission = np.diff(self.time, prepend=np.nan) != 0
            starts_submission[self.first_rows] = True
            return np.maximum.accumulate(np.where(starts_submission, rows, 0))
        return rows

    def hold_out_students(self, rows: Mask, seed: int) -> Mask:
        """Narrow a mask of shape (n_rows,) to a seeded fifth of its students, and at least one."""
        present = np.flatnonzero(np.bincount(self.student[rows]))
        count = max(1, round(HELD_OUT_SHARE * len(present)))
        return rows & np.isin(self.student, np.random.default_rng(seed).permutation(present)[:count])
