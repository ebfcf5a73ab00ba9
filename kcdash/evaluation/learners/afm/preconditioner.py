"""A block-diagonal approximation of AFM's Hessian, which preconditions conjugate gradients."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from kcdash.evaluation.learners.afm.design import Design, Mask, Vector
from kcdash.evaluation.learners.afm.kernels import Layout, kernel

# Up to here, overlapping KCs repay a dense factorisation at every step. A penalty makes it less needed.
MOST_JOINT_KCS = 800
MOST_JOINT_PENALISED_KCS = 250


def preconditioner(
    design: Design, weight: Vector, ridge: Vector, free: Mask, *, penalised: bool = False
) -> Callable[[Vector], Vector]:
    """A function that solves with the approximate Hessian, from and to shape (n_parameters,).

    `weight`, of shape (n_rows,), is each row's second derivative. `ridge` is added to the diagonal, and
    parameters that are not `free` are decoupled. The terms between students and KCs are dropped, and so are
    those between KCs if there are many.
    """
    students, size = design.n_students, design.n_parameters - design.n_students
    overlapping = np.diff(design.layout.starts).max(initial=0) > 1
    few = design.n_kcs <= (MOST_JOINT_PENALISED_KCS if penalised else MOST_JOINT_KCS)
    width = size if overlapping and few else 2
    diagonal, panels = ridge[:students].copy(), np.zeros((size // width, width, width))
    _add_curvature(design.layout, weight, diagonal, panels)
    _factorise(panels, ridge[students:], free[students:])
    return lambda right: _solve(diagonal, panels, right)


@kernel
def _add_curvature(layout: Layout, weight: NDArray, diagonal: NDArray, panels: NDArray) -> None:
    """Add the Hessian's diagonal for students, and its square panels along the diagonal for KCs."""
    student, bounds, starts, at, earlier = layout
    width = panels.shape[1]
    moments = np.empty(len(at))
    cursor = np.uint64(0)
    for block in range(len(bounds) - 1):
        low, size = bounds[block], bounds[block + 1] - bounds[block]
        total = 0.0
        for i in range(size):
            diagonal[student[low + i]] += weight[low + i]
        for i in range(size):
            total += weight[low + i]
        first = cursor
        for slot in range(starts[block], starts[block + 1] if size else 0):
            moment = 0.0
            for i in range(size):
                moment += weight[low + i] * earlier[cursor + i]
            moments[slot] = moment
            panel, a = divmod(at[slot] - len(diagonal), width)
            other_cursor = first
            for other in range(starts[block], slot + 1):
                b = at[other] - len(diagonal) - panel * width
                if 0 <= b < width:
                    cross = 0.0
                    for i in range(size):
                        cross += weight[low + i] * earlier[cursor + i] * earlier[other_cursor + i]
                    for down, across, value in (
                        (a, b, total),
                        (a + 1, b, moment),
                        (a, b + 1, moments[other]),
                        (a + 1, b + 1, cross),
                    ):
                        panels[panel, down, across] += value
                        if other != slot:
                            panels[panel, across, down] += value
                other_cursor += size
            cursor += size


@kernel
def _factorise(panels: NDArray, ridge: NDArray, free: NDArray) -> None:
    """Cholesky in place, with `ridge` added to the diagonal and the parameters that are not free left out.

    The diagonal is stored inverted. LAPACK would start threads of its own inside ours.
    """
    width = panels.shape[1]
    for panel in range(len(panels)):
        for i in range(width):
            for j in range(i + 1):
                value = 0.0
                if free[panel * width + i] and free[panel * width + j]:
                    for k in range(j):
                        value -= panels[panel, i, k] * panels[panel, j, k]
                    value += panels[panel, i, j]
                if j < i:
                    panels[panel, i, j] = value * panels[panel, j, j]
                else:
                    panels[panel, i, i] = 1 / np.sqrt(max(value, 0.0) + ridge[panel * width + i])


@kernel
def _solve(diagonal: NDArray, panels: NDArray, right: NDArray) -> NDArray:
    """Divide by the students' diagonal and by the factorised panels."""
    x = right.copy()
    for i in range(len(diagonal)):
        x[i] /= diagonal[i]
    width = panels.shape[1]
    for panel in range(len(panels)):
        part = x[len(diagonal) + panel * width :]
        for i in range(width):
            known = 0.0
            for k in range(i):
                known += panels[panel, i, k] * part[k]
            part[i] = (part[i] - known) * panels[panel, i, i]
        for i in range(width - 1, -1, -1):
            part[i] = found = part[i] * panels[panel, i, i]
            for k in range(i):
                part[k] -= panels[panel, i, k] * found
    return x
