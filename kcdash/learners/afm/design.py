"""AFM's design matrix, never spelled out: time and memory follow the number of tags on rows."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from kcdash.domain.responses import Responses
from kcdash.domain.tagging import Tagging
from kcdash.learners.afm import kernels
from kcdash.learners.opportunities import earlier_opportunities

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
    layout: kernels.Layout
    n_students: int
    kc_ids: NDArray[np.int64]
    trend: bool

    @classmethod
    def of(cls, responses: Responses, tagging: Tagging, *, trend: bool = False) -> "Design":
        starts, columns = tagging.starts, tagging.columns
        if trend:
            columns = np.insert(columns, starts[1:], tagging.n_kcs)
            starts = (starts + np.arange(len(starts))).astype(np.int32)
        extended = Tagging(tagging.row_set, starts, columns, np.arange(tagging.n_kcs + trend))
        values = earlier_opportunities(responses, extended)
        if trend:
            last = np.cumsum(np.diff(starts)[tagging.row_set]) - 1
            values[last] = np.log1p(values[last])
        rows, bounds, earlier = kernels.arrange(tagging.row_set, starts, values)
        student, correct = kernels.gather(responses.student, rows), kernels.gather(responses.correct, rows)
        at = responses.n_students + 2 * columns.astype(np.int64)
        layout = kernels.Layout(student.astype(np.uint32), bounds, starts, at, earlier)
        return cls(rows, correct, layout, responses.n_students, tagging.kc_ids, trend)

    def only(self, rows: Mask) -> "Design":
        """The rows picked by a mask over all responses. Their opportunities stay as they were."""
        places, bounds, earlier = kernels.select(self.layout, self.rows, rows)
        kept, correct, student = (
            kernels.gather(values, places)
            for values in (self.rows, self.correct, self.layout.student.view(np.int32))
        )
        layout = self.layout._replace(student=student.view(np.uint32), bounds=bounds, earlier=earlier)
        return replace(self, rows=kept, correct=correct, layout=layout)

    @property
    def n_parameters(self) -> int:
        return self.n_students + 2 * (len(self.kc_ids) + self.trend)

    def times(self, parameters: Vector) -> Vector:
        return kernels.multiply(self.layout, parameters)

    def transposed_times(self, by_row: Vector) -> Vector:
        return kernels.multiply_transposed(self.layout, by_row, self.n_parameters)
