"""What lies behind one KC's curve: the items at each point, and the curve with their difficulty taken out."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from kcdash.domain.responses import Responses
from kcdash.domain.tagging import Tagging
from kcdash.evaluation.curves import Curve, Trend, count_tries, read_trend, rows_of

# Ridge penalties on logits: priors with a spread of 2 for an item's difficulty, and of 10 for a point.
ITEM_PENALTY, POINT_PENALTY = 0.25, 0.01
NOTABLE_DROP_OUT = 0.1


@dataclass(frozen=True, eq=False)
class CurveDetail:
    curve: Curve
    # A row for each `opportunity` and `item`: its `students` and their `errors`, and the same for those who
    # reached the last main point, as `stayers` and `stayers_errors`.
    cells: pd.DataFrame

    @classmethod
    def of(cls, curve: Curve, responses: Responses, tagging: Tagging, kc_id: int) -> "CurveDetail":
        rows = rows_of(tagging, kc_id)
        earlier, totals = count_tries(responses.student[rows])
        wrong, stayed = responses.correct[rows] == 0, totals >= curve.main_points
        answers = pd.DataFrame(
            {"students": 1, "errors": wrong, "stayers": stayed, "stayers_errors": wrong & stayed}
        )
        cells = answers.groupby([earlier + 1, responses.item[rows]]).sum()
        return cls(curve, cells.rename_axis(["opportunity", "item"]).reset_index())

    def behind(self, *, stayers: bool = False) -> pd.DataFrame:
        """`opportunity`, `item`, `students` and `error_rate`, with each point's commonest item first."""
        cells = self.cells
        students, errors = (
            (cells.stayers, cells.stayers_errors) if stayers else (cells.students, cells.errors)
        )
        table = cells[["opportunity", "item"]].assign(students=students, error_rate=errors / students)
        return table[students > 0].sort_values(["opportunity", "students"], ascending=[True, False])

    @property
    def can_adjust(self) -> bool:
        """Whether several items come in orders that vary enough to tell their difficulty from practice."""
        return self.curve.main_points > 1 and not self.curve.one_order and self._main.item.nunique() > 1

    @property
    def has_drop_out(self) -> bool:
        students = self.curve.students
        return bool(students[self.curve.main_points - 1] <= (1 - NOTABLE_DROP_OUT) * students[0])

    @cached_property
    def adjusted(self) -> NDArray[np.float64]:
        """The error rate at each main point if every point had the same mix of items.

        It comes from a logistic model with a term for each point and each item. Shape (main_points,).
        """
        from scipy.special import expit

        point, item = self._main.opportunity.to_numpy() - 1, pd.factorize(self._main.item)[0]
        answers, errors = self._main.students.to_numpy(), self._main.errors.to_numpy()
        of_point, of_item = _fit_logits(point, item, answers, errors)
        return expit(of_point[:, None] + of_item) @ np.bincount(item, answers) / answers.sum()

    @property
    def adjusted_trend(self) -> Trend:
        """Only the variety in order informs it, so it needs more students than the observed trend does."""
        students = self.curve.students[: self.curve.main_points]
        return read_trend(self.adjusted, students, information=self.curve.order_variety)

    @cached_property
    def _main(self) -> pd.DataFrame:
        return self.cells[self.cells.opportunity <= self.curve.main_points]


def _fit_logits(point: NDArray, item: NDArray, answers: NDArray, errors: NDArray) -> tuple[NDArray, NDArray]:
    """Logits of an error by point and by item. The arguments have shape (n_cells,)."""
    from scipy.optimize import minimize
    from scipy.special import expit

    def totals(values: NDArray) -> NDArray:
        return np.concatenate([np.bincount(point, values), np.bincount(item, values)])

    points = point.max() + 1
    penalty = np.repeat([POINT_PENALTY, ITEM_PENALTY], [points, item.max() + 1])
    scale = 1 / np.sqrt(totals(answers) / 4 + penalty)

    def loss(scaled: NDArray) -> tuple[float, NDArray]:
        terms = scaled * scale
        logit = terms[point] + terms[points + item]
        value = answers @ np.logaddexp(0, logit) - errors @ logit + penalty @ terms**2 / 2
        return value, (totals(answers * expit(logit) - errors) + penalty * terms) * scale

    terms = minimize(loss, np.zeros(len(scale)), jac=True, method="L-BFGS-B").x * scale
    return terms[:points], terms[points:]
