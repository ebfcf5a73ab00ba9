"""Newton's method for a loss with a ridge penalty, where some parameters may not be negative.

Steps come from conjugate gradients, so no Hessian is ever formed.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from kcdash.learners.afm.design import Mask, Vector

Operator = Callable[[Vector], Vector]

# Keeps steps finite along directions that the data leaves open, such as two KCs that always occur together.
DAMPING = 1e-6
MOST_STEPS = 200
MOST_INNER_STEPS = 200
MOST_HALVINGS = 40
INNER_REDUCTION = 1e-2  # of the squared residual; a rough step is enough far from the minimum


class Expansion(NamedTuple):
    """A loss near one point. Its operators need only work until the next point is expanded."""

    value: float
    gradient: Callable[[], Vector]
    curvature: Operator
    preconditioner: Callable[[Vector, Mask], Operator]  # given the ridge and the free parameters


def minimise(
    expand: Callable[[Vector], Expansion], x: Vector, *, penalty: Vector, bounded: Mask, tolerance: float
) -> tuple[Vector, float]:
    """The minimum of loss + sum(penalty * x^2) / 2, and its value.

    It stops after a step that promised to gain less than `tolerance`.
    """

    def visit(point: Vector) -> tuple[Vector, Expansion, float]:
        point = np.where(bounded, np.maximum(point, 0), point)
        loss = expand(point)
        return point, loss, float(loss.value + penalty @ point**2 / 2)

    x, loss, value = visit(x)
    for _ in range(MOST_STEPS):
        gradient = loss.gradient() + penalty * x
        free = ~(bounded & (x <= 0) & (gradient >= 0))
        step = _step(loss, gradient, penalty + DAMPING, free, tolerance)
        promised = -(gradient @ step) / 2
        for _ in range(MOST_HALVINGS):
            trial, loss, trial_value = visit(x + step)
            if trial_value <= value:
                break
            step /= 2
        else:
            break
        x, value = trial, trial_value
        if promised < tolerance:
            break
    return x, value


def _step(loss: Expansion, gradient: Vector, ridge: Vector, free: Mask, tolerance: float) -> Vector:
    precondition = loss.preconditioner(ridge, free)
    step, residual = np.zeros_like(gradient), -gradient * free
    direction = precondition(residual)
    size = float(residual @ direction)
    enough = max(size * min(INNER_REDUCTION, size), tolerance * 1e-4)
    for _ in range(MOST_INNER_STEPS):
        if size <= 0:
            break
        bent = (loss.curvature(direction) + ridge * direction) * free
        length = size / (direction @ bent)
        step += length * direction
        residual -= length * bent
        towards = precondition(residual)
        previous, size = size, float(residual @ towards)
        if size < enough:
            break
        direction = towards + size / previous * direction
    return step
