"""Projected Newton's method for a loss with a ridge penalty, where some parameters may not be negative.

Steps come from preconditioned conjugate gradients (CG), so no Hessian is ever formed.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kcdash.errors import KcdashError

Vector = NDArray[np.float64]
Mask = NDArray[np.bool_]
Operator = Callable[[Vector], Vector]

# Keeps steps finite along directions that the data leaves open, such as two KCs that always occur together.
DAMPING = 1e-6
MAX_STEPS = 200
MAX_CG_STEPS = 200
MAX_HALVINGS = 40
CG_REDUCTION = 1e-2  # of the squared residual; a rough step is enough far from the minimum


class NotConverged(KcdashError):
    """The solver stopped short of the minimum, so any score from the fit would be wrong."""

    def __init__(self, steps: int, remaining_gain: float, tolerance: float) -> None:
        super().__init__(
            f"The fit did not converge, so it gives no score. After step {steps}, its log likelihood could "
            f"still rise by about {remaining_gain:.2g}, and the tolerance is {tolerance:.2g}."
        )


class Expansion(NamedTuple):
    """The second-order expansion of a loss at one point. Its callables are valid until the next is made."""

    value: float
    gradient: Callable[[], Vector]
    hessian_times: Operator
    preconditioner: Callable[[Vector, Mask], Operator]  # given the ridge and the free parameters


def minimise(
    expand: Callable[[Vector], Expansion], x: Vector, *, penalty: Vector, bounded: Mask, tolerance: float
) -> tuple[Vector, float]:
    """Minimise loss(x) + sum(penalty * x^2) / 2 subject to x[bounded] >= 0. Gives x and the minimum.

    `expand` gives the loss at a point. The start `x`, `penalty` and `bounded` have shape (n_parameters,).
    The solver has converged once a step's predicted decrease, in units of the loss, is below `tolerance`.
    It raises NotConverged if it runs out of steps before that, or finds no step that lowers the objective.
    """

    def project_and_expand(point: Vector) -> tuple[Vector, Expansion, float]:
        point = np.where(bounded, np.maximum(point, 0), point)
        loss = expand(point)
        return point, loss, float(loss.value + penalty @ point**2 / 2)

    x, loss, objective = project_and_expand(x)
    for number in range(1, MAX_STEPS + 1):
        gradient = loss.gradient() + penalty * x
        free = ~(bounded & (x <= 0) & (gradient >= 0))
        step = _newton_step(loss, gradient, penalty + DAMPING, free, tolerance)
        predicted_decrease = -float(gradient @ step) / 2
        descended = False
        for _ in range(MAX_HALVINGS):
            trial, loss, trial_objective = project_and_expand(x + step)
            if trial_objective <= objective:
                x, objective, descended = trial, trial_objective, True
                break
            step /= 2
        if predicted_decrease < tolerance:
            return x, objective
        if not descended:
            raise NotConverged(number, predicted_decrease, tolerance)
    raise NotConverged(MAX_STEPS, predicted_decrease, tolerance)


def _newton_step(loss: Expansion, gradient: Vector, ridge: Vector, free: Mask, tolerance: float) -> Vector:
    """Solve (Hessian + diag(ridge)) @ step = -gradient approximately, over the free parameters."""
    precondition = loss.preconditioner(ridge, free)
    step, residual = np.zeros_like(gradient), -gradient * free
    direction = precondition(residual)
    squared_norm = float(residual @ direction)
    target = max(squared_norm * min(CG_REDUCTION, squared_norm), tolerance * 1e-4)
    for _ in range(MAX_CG_STEPS):
        if squared_norm <= 0:
            break
        product = (loss.hessian_times(direction) + ridge * direction) * free
        length = squared_norm / (direction @ product)
        step += length * direction
        residual -= length * product
        preconditioned = precondition(residual)
        previous, squared_norm = squared_norm, float(residual @ preconditioned)
        if squared_norm < target:
            break
        direction = preconditioned + squared_norm / previous * direction
    return step
