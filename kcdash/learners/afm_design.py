"""AFM's design matrix, never spelled out: time and memory follow the number of tags on rows."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from kcdash.domain.responses import Responses
from kcdash.domain.tagging import Tagging
from kcdash.learners import afm_kernels as kernels
from kcdash.learners.opportunities import opportunities

Vector = NDArray[np.float64]
Mask = NDArray[np.bool_]


@dataclass(frozen=True, eq=False)
class Design:
    """Rows sorted into blocks with the same KCs. `afm_kernels` describes the layout.

    With a trend, every row has one more KC, the last, whose opportunity is ln(1 + earlier responses).
    Its intercept is mu and its slope is delta.
    """

    rows: NDArray[np.int32]  # which response stands at each place
    correct: NDArray[np.int8]
    student: NDArray[np.uint32]
    bounds: NDArray[np.uint64]
    starts: NDArray[np.int32]
    at: NDArray[np.int64]
    earlier: NDArray[np.float32]
    place_of_earlier: NDArray[np.int32]
    n_students: int
    kc_ids: NDArray[np.int64]
    trend: bool

    @classmethod
    def of(cls, responses: Responses, tagging: Tagging, *, trend: bool = False) -> "Design":
        starts, columns = tagging.starts, tagging.columns
        if trend:
            columns = np.insert(columns, starts[1:], tagging.n_kcs)
            starts = starts + np.arange(len(starts), dtype=np.int32)
        extended = Tagging(tagging.row_set, starts, columns, np.arange(tagging.n_kcs + trend))
        counted = opportunities(responses, extended)
        values = counted.earlier.astype(np.float32)
        if trend:
            last = np.cumsum(np.diff(starts)[tagging.row_set]) - 1
            values[last] = np.log1p(values[last])
        bounds = _bounds(np.bincount(tagging.row_set, minlength=len(starts) - 1))
        rows, earlier, places = kernels.arrange(tagging.row_set, bounds, starts, values)
        return cls(
            rows,
            responses.correct.take(rows),
            responses.student.take(rows).astype(np.uint32),
            bounds,
            starts,
            responses.n_students + 2 * columns.astype(np.int64),
            earlier,
            places,
            responses.n_students,
            tagging.kc_ids,
            trend,
        )

    def only(self, rows: Mask) -> "Design":
        """The rows picked by a mask over all responses. Their opportunities stay as they were."""
        keep = rows.take(self.rows)
        kept_before = np.zeros(len(keep) + 1, np.int32)
        np.cumsum(keep, out=kept_before[1:])
        keep_earlier = keep.take(self.place_of_earlier)
        return replace(
            self,
            rows=self.rows[keep],
            correct=self.correct[keep],
            student=self.student[keep],
            bounds=kept_before[self.bounds].astype(np.uint64),
            earlier=self.earlier[keep_earlier],
            place_of_earlier=kept_before.take(self.place_of_earlier[keep_earlier]),
        )

    @property
    def n_parameters(self) -> int:
        return self.n_students + 2 * (len(self.kc_ids) + self.trend)

    def times(self, parameters: Vector) -> Vector:
        return kernels.multiply(*self._layout, parameters)

    def transposed_times(self, by_row: Vector) -> Vector:
        return kernels.multiply_transposed(*self._layout, by_row, self.n_parameters)

    def preconditioner(
        self, weight: Vector, ridge: Vector, free: Mask, *, joint: bool
    ) -> Callable[[Vector], Vector]:
        """Solves with the Hessian less the terms that tie students to KCs and, unless joint, KCs to KCs."""
        students, size = self.n_students, self.n_parameters - self.n_students
        width = size if joint else 2
        diagonal, panels = ridge[:students].copy(), np.zeros((size // width, width, width))
        kernels.add_curvature(*self._layout, weight, diagonal, panels)
        kernels.factorise(panels, ridge[students:], free[students:])
        return lambda right: kernels.solve(diagonal, panels, right)

    @property
    def _layout(self) -> tuple[NDArray, ...]:
        return self.student, self.bounds, self.starts, self.at, self.earlier


def _bounds(sizes: NDArray) -> NDArray[np.uint64]:
    return np.concatenate([[0], np.cumsum(sizes)]).astype(np.uint64)
