"""The compiled loops of AFM.

Rows lie in blocks that share a set of KCs, and a block's opportunities lie KC after KC. So every inner
loop runs over neighbouring numbers and compiles to vector instructions. Indices are unsigned because
numba would otherwise test each one for being negative.

A parameter vector holds the students' thetas and then an intercept and a slope for each KC.
"""

import numpy as np
from numba import njit
from numpy.typing import NDArray

kernel = njit(cache=True, nogil=True, fastmath={"reassoc", "contract", "nsz", "arcp"}, error_model="numpy")


@kernel
def arrange(row_set: NDArray, bounds: NDArray, starts: NDArray, values: NDArray) -> tuple[NDArray, ...]:
    """Sort rows into blocks. Gives each place's row, the values rearranged, and the place of each."""
    first_value = np.zeros(len(bounds), np.int64)
    for block in range(len(bounds) - 1):
        size = np.int64(bounds[block + 1] - bounds[block])
        first_value[block + 1] = first_value[block] + size * (starts[block + 1] - starts[block])
    order, filled = np.empty(len(row_set), np.int32), np.zeros(len(bounds), np.int64)
    arranged, place_of = np.empty(len(values), np.float32), np.empty(len(values), np.int32)
    entry = 0
    for row, block in enumerate(row_set):
        size, place = np.int64(bounds[block + 1] - bounds[block]), np.int64(bounds[block]) + filled[block]
        order[place] = row
        for slot in range(starts[block + 1] - starts[block]):
            target = first_value[block] + slot * size + filled[block]
            arranged[target], place_of[target] = values[entry], place
            entry += 1
        filled[block] += 1
    return order, arranged, place_of


@kernel
def multiply(
    student: NDArray, bounds: NDArray, starts: NDArray, at: NDArray, earlier: NDArray, x: NDArray
) -> NDArray:
    """The design matrix times x. `at` is the index in x of each KC's intercept."""
    product = np.empty(len(student))
    cursor = np.uint64(0)
    for block in range(len(bounds) - 1):
        low, size = bounds[block], bounds[block + 1] - bounds[block]
        for i in range(size):
            product[low + i] = x[student[low + i]]
        for slot in range(starts[block], starts[block + 1]):
            intercept, slope = x[at[slot]], x[at[slot] + 1]
            for i in range(size):
                product[low + i] += intercept + slope * earlier[cursor + i]
            cursor += size
    return product


@kernel
def multiply_transposed(
    student: NDArray, bounds: NDArray, starts: NDArray, at: NDArray, earlier: NDArray, y: NDArray, n: int
) -> NDArray:
    """The design matrix's transpose times y."""
    product = np.zeros(n)
    cursor = np.uint64(0)
    for block in range(len(bounds) - 1):
        low, size = bounds[block], bounds[block + 1] - bounds[block]
        total = 0.0
        for i in range(size):
            product[student[low + i]] += y[low + i]
            total += y[low + i]
        for slot in range(starts[block], starts[block + 1]):
            moment = 0.0
            for i in range(size):
                moment += y[low + i] * earlier[cursor + i]
            product[at[slot]] += total
            product[at[slot] + 1] += moment
            cursor += size
    return product


@kernel
def add_curvature(
    student: NDArray,
    bounds: NDArray,
    starts: NDArray,
    at: NDArray,
    earlier: NDArray,
    weight: NDArray,
    diagonal: NDArray,
    panels: NDArray,
) -> None:
    """Add the Hessian's diagonal for students, and its square panels along the diagonal for KCs."""
    width = panels.shape[1]
    moments = np.empty(len(at))
    cursor = np.uint64(0)
    for block in range(len(bounds) - 1):
        low, size = bounds[block], bounds[block + 1] - bounds[block]
        total = 0.0
        for i in range(size):
            diagonal[student[low + i]] += weight[low + i]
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
def factorise(panels: NDArray, ridge: NDArray, free: NDArray) -> None:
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
def solve(diagonal: NDArray, panels: NDArray, right: NDArray) -> NDArray:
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


@kernel
def logistic_terms(logit: NDArray, odds: NDArray, correct: NDArray) -> float:
    """The negative log likelihood, given the odds of the less likely outcome.

    Overwrites `logit` with its first derivative and `odds` with its second.
    """
    loss = 0.0
    # One logarithm serves many rows. Each factor is at most 2, so their product cannot overflow.
    for low in range(0, len(logit), 1000):
        product = 1.0
        for i in range(np.uint64(low), np.uint64(min(low + 1000, len(logit)))):
            likelier = 1 / (1 + odds[i])
            product *= 1 + odds[i]
            loss += max(logit[i], 0.0) - correct[i] * logit[i]
            logit[i] = (likelier if logit[i] > 0 else odds[i] * likelier) - correct[i]
            odds[i] *= likelier * likelier
        loss += np.log(product)
    return loss
