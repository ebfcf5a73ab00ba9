"""The compiled loops of AFM.

Rows lie in blocks that share a set of KCs, and a block's opportunities lie KC after KC. So every inner
loop runs over neighbouring numbers and compiles to vector instructions, and a block is finished while it
is in the cache. Indices are unsigned because numba would otherwise test each one for being negative.

A parameter vector holds the students' thetas and then an intercept and a slope for each KC.
"""

from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

_OPTIONS = {"nogil": True, "fastmath": {"reassoc", "contract", "nsz", "arcp"}, "error_model": "numpy"}
kernel = njit(cache=True, **_OPTIONS)
inlined = njit(inline="always", **_OPTIONS)


class Layout(NamedTuple):
    student: NDArray[np.uint32]  # of each row
    bounds: NDArray[np.uint64]  # block b has the rows bounds[b]:bounds[b + 1]
    starts: NDArray[np.int32]  # and the KCs at[starts[b]:starts[b + 1]]
    at: NDArray[np.int64]  # where a KC's intercept is in the parameter vector
    earlier: NDArray[np.float32]


@kernel
def arrange(row_set: NDArray, starts: NDArray, values: NDArray) -> tuple[NDArray, NDArray, NDArray]:
    """Sort rows into blocks. Gives the row at each place, the bounds, and the rows' values in block order."""
    sizes = np.zeros(len(starts), np.int64)
    for block in row_set:
        sizes[block] += 1
    bounds, next_value = np.zeros(len(starts), np.uint64), np.zeros(len(starts), np.int64)
    for block in range(len(starts) - 1):
        bounds[block + 1] = bounds[block] + np.uint64(sizes[block])
        next_value[block + 1] = next_value[block] + sizes[block] * (starts[block + 1] - starts[block])
    order, arranged = np.empty(len(row_set), np.int32), np.empty(len(values), np.float32)
    next_place, entry = bounds.copy(), 0
    for row, block in enumerate(row_set):
        order[next_place[block]] = row
        for slot in range(starts[block + 1] - starts[block]):
            arranged[next_value[block] + slot * sizes[block]] = values[entry]
            entry += 1
        next_place[block] += np.uint64(1)
        next_value[block] += 1
    return order, bounds, arranged


@kernel
def select(layout: Layout, rows: NDArray, keep: NDArray) -> tuple[NDArray, NDArray, NDArray]:
    """The places whose rows are kept, with their blocks' bounds and their opportunities."""
    _, bounds, starts, _, earlier = layout
    places, kept_bounds = np.empty(len(rows) + 1, np.int32), np.zeros(len(bounds), np.uint64)
    found = n_values = np.uint64(0)
    for block in range(len(bounds) - 1):
        for place in range(bounds[block], bounds[block + 1]):
            places[found] = place
            found += np.uint64(keep[rows[place]])
        kept_bounds[block + 1] = found
        n_values += (found - kept_bounds[block]) * np.uint64(starts[block + 1] - starts[block])
    values = np.empty(n_values, np.float32)
    cursor = filled = np.uint64(0)
    for block in range(len(bounds) - 1):
        low, size = kept_bounds[block], kept_bounds[block + 1] - kept_bounds[block]
        for _ in range(starts[block], starts[block + 1]):
            for i in range(size):
                values[filled + i] = earlier[cursor + np.uint64(places[low + i]) - bounds[block]]
            filled += size
            cursor += bounds[block + 1] - bounds[block]
    return places[:found], kept_bounds, values


@kernel
def gather(values: NDArray, places: NDArray) -> NDArray:
    """values[places], without the wider copy of `places` that NumPy would make."""
    gathered = np.empty(len(places), values.dtype)
    for i, place in enumerate(places):
        gathered[i] = values[place]
    return gathered


@inlined
def _forward(
    layout: Layout, block: int, cursor: np.uint64, x: NDArray, out: NDArray, first: np.uint64
) -> np.uint64:
    """Write one block of the design matrix times x to out[first:]. Gives the next block's cursor."""
    student, bounds, starts, at, earlier = layout
    low, size = bounds[block], bounds[block + 1] - bounds[block]
    for i in range(size):
        out[first + i] = x[student[low + i]]
    for slot in range(starts[block], starts[block + 1]):
        intercept, slope = x[at[slot]], x[at[slot] + 1]
        for i in range(size):
            out[first + i] += intercept + slope * earlier[cursor + i]
        cursor += size
    return cursor


@inlined
def _back(
    layout: Layout, block: int, cursor: np.uint64, y: NDArray, first: np.uint64, out: NDArray
) -> np.uint64:
    """Add one block's transpose times y[first:] to out. Gives the next block's cursor."""
    student, bounds, starts, at, earlier = layout
    low, size = bounds[block], bounds[block + 1] - bounds[block]
    total = 0.0
    for i in range(size):
        total += y[first + i]
    for i in range(size):
        out[student[low + i]] += y[first + i]
    for slot in range(starts[block], starts[block + 1]):
        moment = 0.0
        for i in range(size):
            moment += y[first + i] * earlier[cursor + i]
        out[at[slot]] += total
        out[at[slot] + 1] += moment
        cursor += size
    return cursor


@inlined
def _exp(x: float) -> float:
    """exp for x <= 0, to ten digits down to exp(-40). Unlike the library's, it is vectorised."""
    y = max(x, -40.0) / 256
    y = 1 + y * (
        1 + y / 2 * (1 + y / 3 * (1 + y / 4 * (1 + y / 5 * (1 + y / 6 * (1 + y / 7 * (1 + y / 8))))))
    )
    for _ in range(8):
        y *= y
    return y


@kernel
def sigmoid(logit: NDArray) -> NDArray:
    """SciPy's `expit` for shape (n_rows,), to ten digits and several times as fast."""
    chance = np.empty(len(logit))
    for i in range(np.uint64(len(logit))):
        odds = _exp(-abs(logit[i]))
        chance[i] = (1.0 if logit[i] > 0 else odds) / (1 + odds)
    return chance


@kernel
def multiply(layout: Layout, x: NDArray) -> NDArray:
    """The design matrix times x: from shape (n_parameters,) to (n_rows,)."""
    product, cursor = np.empty(len(layout.student)), np.uint64(0)
    for block in range(len(layout.bounds) - 1):
        cursor = _forward(layout, block, cursor, x, product, layout.bounds[block])
    return product


@kernel
def multiply_transposed(layout: Layout, y: NDArray, n_parameters: int) -> NDArray:
    """The transposed design matrix times y: from shape (n_rows,) to (n_parameters,)."""
    product, cursor = np.zeros(n_parameters), np.uint64(0)
    for block in range(len(layout.bounds) - 1):
        cursor = _back(layout, block, cursor, y, layout.bounds[block], product)
    return product


@kernel
def hessian_times(layout: Layout, weight: NDArray, x: NDArray, scratch: NDArray) -> NDArray:
    """X.T @ (weight * (X @ x)), of shape (n_parameters,). `scratch` has room for the largest block."""
    product, bounds = np.zeros(len(x)), layout.bounds
    cursor = zero = np.uint64(0)
    for block in range(len(bounds) - 1):
        low = bounds[block]
        _forward(layout, block, cursor, x, scratch, zero)
        for i in range(bounds[block + 1] - low):
            scratch[i] *= weight[low + i]
        cursor = _back(layout, block, cursor, scratch, zero, product)
    return product


@kernel
def logistic_loss(
    layout: Layout, correct: NDArray, x: NDArray, weight: NDArray, scratch: NDArray
) -> tuple[float, NDArray]:
    """The negative log likelihood and its gradient. Each row's second derivative goes into `weight`."""
    loss, gradient, bounds = 0.0, np.zeros(len(x)), layout.bounds
    cursor = zero = np.uint64(0)
    for block in range(len(bounds) - 1):
        low, size = bounds[block], bounds[block + 1] - bounds[block]
        _forward(layout, block, cursor, x, scratch, zero)
        loss += logistic_terms(scratch[:size], weight[low:], correct[low:])
        cursor = _back(layout, block, cursor, scratch, zero, gradient)
    return loss, gradient


@kernel
def logistic_terms(logit: NDArray, weight: NDArray, correct: NDArray) -> float:
    """The negative log likelihood. Writes its first derivative over `logit` and its second into `weight`."""
    loss = 0.0
    # One logarithm serves many rows. Each factor is at most 2, so their product cannot overflow.
    for low in range(0, len(logit), 1000):
        product = 1.0
        for i in range(np.uint64(low), np.uint64(min(low + 1000, len(logit)))):
            odds = _exp(-abs(logit[i]))
            likelier = 1 / (1 + odds)
            product *= 1 + odds
            loss += max(logit[i], 0.0) - correct[i] * logit[i]
            logit[i] = (likelier if logit[i] > 0 else odds * likelier) - correct[i]
            weight[i] = odds * likelier * likelier
        loss += np.log(product)
    return loss
