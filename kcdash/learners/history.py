"""Responses as knowledge tracing sees them: forward in time, with the past cut off at each submission."""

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
    """Rows grouped by student and then in first-attempt order."""

    source_row: NDArray[np.int32]  # where each row stands in `Responses`
    student: NDArray[np.int32]
    item: NDArray[np.int32]
    correct: NDArray[np.int8]
    time: NDArray[np.float64]  # all zero for a course without times
    skill: NDArray[np.int32]  # the joint skill: one id for each combination of KCs
    kcs_of_skill: list[tuple[int, ...]]  # columns of the tagging

    @classmethod
    def of(cls, responses: Responses, tagging: Tagging) -> "History":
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
        """As if the other rows had never happened."""
        by_row = ("source_row", "student", "item", "correct", "time", "skill")
        return replace(self, **{name: getattr(self, name)[rows] for name in by_row})

    @property
    def n_items(self) -> int:
        return int(self.item.max()) + 1

    @property
    def n_kcs(self) -> int:
        return max((kcs[-1] + 1 for kcs in self.kcs_of_skill if kcs), default=0)

    @cached_property
    def timed(self) -> bool:
        return bool(np.ptp(self.time) > 0)

    @cached_property
    def first_rows(self) -> NDArray[np.int64]:
        """Where each student's rows begin."""
        return np.flatnonzero(np.diff(self.student, prepend=-1))

    @cached_property
    def known_until(self) -> NDArray[np.int64]:
        """A row's prediction may use the student's answers before this row.

        Answers submitted together, as on a quiz page, were not known to each other.
        """
        rows = np.arange(len(self))
        if self.timed:
            starts_submission = np.diff(self.time, prepend=np.nan) != 0
            starts_submission[self.first_rows] = True
            return np.maximum.accumulate(rows * starts_submission)
        return rows

    def hold_out_students(self, rows: Mask, seed: int) -> Mask:
        """Those of the rows that belong to a seeded fifth of their students, or to one student at least."""
        present = np.flatnonzero(np.bincount(self.student[rows]))
        count = max(1, round(HELD_OUT_SHARE * len(present)))
        return rows & np.isin(self.student, np.random.default_rng(seed).permutation(present)[:count])
