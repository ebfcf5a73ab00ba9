"""The compiled loops of the logistic learners.

The rows of one item and joint skill form a block, and use the same few columns. A block's values are
a dense matrix stored column after column, so the inner loops compile to vector instructions.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kcdash.evaluation.learners.afm.kernels import kernel


class Blocks(NamedTuple):
    """Block b has the places `bounds[b]:bounds[b + 1]` and the columns `columns[starts[b]:starts[b + 1]]`."""

    bounds: NDArray[np.int64]
    starts: NDArray[np.int64]
    columns: NDArray[np.int64]
    first_values: NDArray[np.int64]
    values: NDArray[np.float32]


@kernel
def places(block_of_row: NDArray, bounds: NDArray) -> NDArray:
    """Each row's index once the rows are sorted into blocks, of shape (n_rows,)."""
    place, free = np.empty(len(block_of_row), np.int64), bounds.copy()
    for row, block in enumerate(block_of_row):
        place[row] = free[block]
        free[block] += 1
    return place


@kernel
def write_counts(
    blocks: Blocks,
    block_of_row: NDArray,
    place: NDArray,
    scope_starts: NDArray,
    scopes: NDArray,
    student: NDArray,
    time: NDArray,
    known_until: NDArray,
    correct: NDArray,
    windows: NDArray,
    logarithms: NDArray,
) -> None:
    """Fill each block's first columns: by window and then by scope, ln(1 + attempts) and ln(1 + wins)."""
    for number, window in enumerate(windows):
        attempts, wins = np.zeros(scopes.max() + 1, np.int64), np.zeros(scopes.max() + 1, np.int64)
        oldest = newest = 0  # the counts cover the rows oldest:newest
        for row, block in enumerate(block_of_row):
            while newest < known_until[row]:
                for slot in range(scope_starts[block_of_row[newest]], scope_starts[block_of_row[newest] + 1]):
                    attempts[scopes[slot]] += 1
                    wins[scopes[slot]] += correct[newest]
                newest += 1
            while student[oldest] != student[row] or time[row] - time[oldest] >= window:
                for slot in range(scope_starts[block_of_row[oldest]], scope_starts[block_of_row[oldest] + 1]):
                    attempts[scopes[slot]] -= 1
                    wins[scopes[slot]] -= correct[oldest]
                oldest += 1
            low, high = scope_starts[block], scope_starts[block + 1]
            size = blocks.bounds[block + 1] - blocks.bounds[block]
            at = (
                blocks.first_values[block]
                + 2 * number * (high - low) * size
                + place[row]
                - blocks.bounds[block]
            )
            for slot in range(low, high):
                blocks.values[at] = logarithms[attempts[scopes[slot]]]
                blocks.values[at + size] = logarithms[wins[scopes[slot]]]
                at += 2 * size


@kernel
def multiply(blocks: Blocks, weights: NDArray) -> NDArray:
    """The feature matrix times the weights: logits of shape (n_rows,), in block order."""
    product = np.zeros(blocks.bounds[-1])
    cursor = np.uint64(0)
    for block in range(len(blocks.bounds) - 1):
        low, size = (
            np.uint64(blocks.bounds[block]),
            np.uint64(blocks.bounds[block + 1] - blocks.bounds[block]),
        )
        for slot in range(blocks.starts[block], blocks.starts[block + 1]):
            weight = weights[blocks.columns[slot]]
            for i in range(size):
                product[low + i] += weight * blocks.values[cursor + i]
            cursor += size
    return product


@kernel
def derivatives(
    blocks: Blocks, first: NDArray, second: NDArray, n_panels: int, panel_width: int
) -> tuple[NDArray, ...]:
    """The gradient, the Hessian's panels along its diagonal, and each block's own Hessian, flattened.

    `first` and `second` are the loss's derivatives by each row's logit, in block order.
    """
    widths = blocks.starts[1:] - blocks.starts[:-1]
    gradient, squares = np.zeros(n_panels * panel_width), np.empty((widths * widths).sum())
    panels = np.zeros((n_panels, panel_width, panel_width))
    corner = 0
    for block, width in enumerate(widths):
        low, size = (
            np.uint64(blocks.bounds[block]),
            np.uint64(blocks.bounds[block + 1] - blocks.bounds[block]),
        )
        columns = blocks.columns[blocks.starts[block] :]
        for a in range(width):
            one = np.uint64(blocks.first_values[block]) + np.uint64(a) * size
            total = 0.0
            for i in range(size):
                total += first[low + i] * blocks.values[one + i]
            gradient[columns[a]] += total
            panel, down = divmod(columns[a], panel_width)
            for b in range(a + 1):
                other = np.uint64(blocks.first_values[block]) + np.uint64(b) * size
                total = 0.0
                for i in range(size):
                    total += second[low + i] * blocks.values[one + i] * blocks.values[other + i]
                squares[corner + a * width + b] = squares[corner + b * width + a] = total
                across = columns[b] - panel * panel_width
                if 0 <= across < panel_width:
                    panels[panel, down, across] += total
                    panels[panel, across, down] = panels[panel, down, across]
        corner += width * width
    return gradient, panels, squares


@kernel
def hessian_times(blocks: Blocks, squares: NDArray, direction: NDArray) -> NDArray:
    """The Hessian times a direction, from the blocks' own Hessians. Its cost does not depend on n_rows."""
    product, gathered = np.zeros(len(direction)), np.empty(len(direction))
    cursor = np.uint64(0)
    for block in range(len(blocks.starts) - 1):
        low, width = (
            np.uint64(blocks.starts[block]),
            np.uint64(blocks.starts[block + 1] - blocks.starts[block]),
        )
        for b in range(width):
            gathered[b] = direction[blocks.columns[low + b]]
        for a in range(width):
            total = 0.0
            for b in range(width):
                total += squares[cursor + b] * gathered[b]
            product[blocks.columns[low + a]] += total
            cursor += width
    return product
