"""AFM's design matrix, stored sparsely: time and memory follow the number of tags on rows."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from kcdash.domain.responses import Responses
from kcdash.domain.tagging import Tagging
from kcdash.evaluation.learners.afm import kernels
from kcdash.evaluation.learners.opportunities import earlier_opportunities

Vector = NDArray[np.float64]
Mask = NDArray[np.bool_]


@dataclass(frozen=True, eq=False)
class Design:
    """A matrix of shape (n_rows, n_parameters), in blocks of rows with the same KCs. See `kernels`.

    With a trend, every row has one more KC, the last, whose opportunity is ln(1 + earlier responses).
    Its intercept is mu and its slope is delta.
    """

    rows: NDArray[np.int32]  # (n_rows,), each row's index in the responses
    correct: NDArray[np.int8]  # (n_rows,), 1 or 0
    layout: kernels.Layout
    n_students: int
    n_kcs: int
    trend: bool

    @classmethod
    def of(cls, responses: Responses, tagging: Tagging, *, trend: bool = False) -> "Design":
        """The design of all responses, in block order. `trend` adds afm-shrunk's mu and delta."""
        starts, columns = tagging.starts, tagging.columns
        if trend:
            columns = np.insert(columns, starts[1:], tagging.n_kcs)
            starts = (starts + np.arange(len(starts))).astype(np.int32)
        extended = Tagging(tagging.row_set, starts, columns, np.arange(tagging.n_kcs + int(trend)))
        values = earlier_opportunities(responses, extended)
        if trend:
            last = np.cumsum(np.diff(starts)[tagging.row_set]) - 1
            values[last] = np.log1p(values[last])
        rows, bounds, earlier = kernels.arrange(tagging.row_set, starts, values)
        student, correct = kernels.gather(responses.student, rows), kernels.gather(responses.correct, rows)
        at = responses.n_students + 2 * columns.astype(np.int64)
        layout = kernels.Layout(student.astype(np.uint32), bounds, starts, at, earlier)
        return cls(rows, correct, layout, responses.n_students, tagging.n_kcs, trend)

    def only(self, rows: Mask) -> "Design":
        """The design of the responses where `rows`, of shape (n_responses,), is true.

        Opportunities still count the responses that are left out.
        """
        places, bounds, earlier = kernels.select(self.layout, self.rows, rows)
        kept, correct, student = (
            kernels.gather(values, places)
            for values in (self.rows, self.correct, self.layout.student.view(np.int32))
        )
        layout = self.layout._replace(student=student.view(np.uint32), bounds=bounds, earlier=earlier)
        return replace(self, rows=kept, correct=correct, layout=layout)

    @property
    def n_pairs(self) -> int:
        """The number of (intercept, slope) pairs: one for each KC, and one for the trend."""
        return self.n_kcs + int(self.trend)

    @property
    def n_parameters(self) -> int:
        """The number of columns: the students' thetas, and then the pairs."""
        return self.n_students + 2 * self.n_pairs

    def times(self, parameters: Vector) -> Vector:
        """X @ parameters: from shape (n_parameters,) to logits of shape (n_rows,)."""
        return kernels.multiply(self.layout, parameters)

    def transposed_times(self, by_row: Vector) -> Vector:
        """X.T @ by_row: from shape (n_rows,) to (n_parameters,)."""
        return kernels.multiply_transposed(self.layout, by_row, self.n_parameters)
