"""IRT, PFA, DAS3H and Best-LR as in Gervet et al. (2020): logistic regression with a penalty of C = 1.

A count is a pair of columns, ln(1 + earlier attempts) and ln(1 + earlier wins), for each time window.
Columns come in panels: an indicator, and then one count. The first panel has the intercept and the count on
all items, the second the count on this item, and each further one a KC. The items' indicators come last.

The rows of one item and joint skill form a block, and use the same few columns. A block's values are
a dense matrix stored column after column, so the inner loops compile to vector instructions.
"""

from dataclasses import dataclass
from functools import partial
from itertools import chain, count
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import expit

from kcdash.evaluation.learners.afm.kernels import kernel, logistic_terms
from kcdash.evaluation.learners.history import History, Mask
from kcdash.evaluation.learners.newton import Expansion, Operator, Vector, minimise
from kcdash.progress import Progress, silent

HOUR, DAY = 3600.0, 86400.0
WINDOWS = (np.inf, 30 * DAY, 7 * DAY, DAY, HOUR)
INTERCEPT = 0  # its column
TOTAL_PANEL, ITEM_PANEL, FIRST_KC_PANEL = range(3)

TOLERANCE = 1e-2  # in log likelihood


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


@dataclass(frozen=True)
class Features:
    """Which groups of columns a model has."""

    items: bool = False  # a difficulty for each item
    kcs: bool = False  # for each KC, a difficulty and a count of its own
    item_count: bool = False  # on this item, with weights that all items share
    total_count: bool = False  # on anything
    windows: bool = False


FEATURES = {
    "irt": Features(items=True),
    "pfa": Features(kcs=True),
    "das3h": Features(items=True, kcs=True, windows=True),
    "best-lr": Features(items=True, kcs=True, item_count=True, total_count=True),
    "zero-shot": Features(kcs=True, total_count=True, windows=True),
}


@dataclass(frozen=True, eq=False)
class Encoding:
    """A sparse feature matrix with n_panels * panel_width columns, its rows sorted into blocks."""

    blocks: Blocks
    training: Blocks  # the first of those blocks, which hold the training rows
    place: NDArray[np.int64]  # (n_rows,), where each row of the history stands in the blocks
    n_panels: int
    panel_width: int


def encode(history: History, features: Features, train: Mask) -> Encoding:
    """Build the feature matrix of every row of the history. `train` is a mask of shape (n_rows,)."""
    windows = WINDOWS if features.windows and history.timed else WINDOWS[:1]
    n_skills = len(history.kcs_of_skill)
    block_of_row, pairs = pd.factorize(history.item.astype(np.int64) * n_skills + history.skill)
    width, first_item_panel = 1 + 2 * len(windows), FIRST_KC_PANEL + history.n_kcs
    shared_panels = []
    if features.total_count:
        shared_panels.append(TOTAL_PANEL)
    if features.item_count:
        shared_panels.append(ITEM_PANEL)
    scopes, columns = [], []
    for pair in pairs.tolist():
        item, skill = divmod(pair, n_skills)
        kc_panels = [FIRST_KC_PANEL + kc for kc in history.kcs_of_skill[skill]] if features.kcs else []
        panels = shared_panels + kc_panels
        # A count's scope is the rows that it counts. The item panel has a different one for each item.
        scopes.append([first_item_panel + item if panel == ITEM_PANEL else panel for panel in panels])
        counts = [
            panel * width + at + wins for at in range(1, width, 2) for panel in panels for wins in (0, 1)
        ]
        item_indicator = [first_item_panel * width + item] if features.items else []
        columns.append([*counts, INTERCEPT, *(panel * width for panel in kc_panels), *item_indicator])

    # Every block comes twice: first with its training rows, then with its others.
    block_of_row[~train] += len(pairs)
    sizes = np.bincount(block_of_row, minlength=2 * len(pairs))
    starts, flat_columns = _flatten(columns + columns)
    first_values = _offsets(sizes * np.diff(starts))
    ones = np.ones(first_values[-1], np.float32)
    blocks = Blocks(_offsets(sizes), starts, flat_columns, first_values, ones)
    place = places(block_of_row, blocks.bounds)
    if any(scopes):
        logarithms = np.log1p(np.arange(np.bincount(history.student).max(), dtype=np.float32))
        past = history.student, history.time, history.known_until, history.correct
        write_counts(
            blocks, block_of_row, place, *_flatten(scopes + scopes), *past, np.array(windows), logarithms
        )
    training = blocks._replace(bounds=blocks.bounds[: len(pairs) + 1], starts=starts[: len(pairs) + 1])
    return Encoding(blocks, training, place, int(flat_columns.max()) // width + 1, width)


def _flatten(lists: list[list[int]]) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """The lists in compressed sparse row form: their offsets, and their values end to end."""
    return _offsets(np.array(list(map(len, lists)))), np.fromiter(chain.from_iterable(lists), np.int64)


def _offsets(sizes: NDArray[np.int64]) -> NDArray[np.int64]:
    return np.concatenate([[0], np.cumsum(sizes)])


def predict(history: History, features: Features, train: Mask, *, progress: Progress = silent) -> Vector:
    """Fit on the rows where `train` is true. Gives each row's probability of a right answer, (n_rows,)."""
    progress(0, "Counting earlier attempts")
    encoding = encode(history, features, train)
    correct = np.empty_like(history.correct)
    correct[encoding.place] = history.correct
    shape = encoding.n_panels, encoding.panel_width
    penalty = np.ones(shape)
    penalty.flat[INTERCEPT] = 0
    weights = fit(encoding.training, correct, penalty, progress=progress)
    return expit(multiply(encoding.blocks, weights.ravel())).take(encoding.place)


def fit(blocks: Blocks, correct: NDArray[np.int8], penalty: Vector, *, progress: Progress = silent) -> Vector:
    """The weights under a ridge penalty; both (n_panels, panel_width). `correct` is in block order."""
    shape, steps = penalty.shape, count(1)

    def expand(weights: Vector) -> Expansion:
        progress(1 - 0.75 ** next(steps), "Fitting")
        first = multiply(blocks, weights)
        second = np.empty_like(first)
        value = logistic_terms(first, second, correct)
        gradient, panels, squares = derivatives(blocks, first, second, *shape)

        def preconditioner(ridge: Vector, free: Mask) -> Operator:
            # A count's attempts and wins in all windows rise together, so they are solved for together.
            inverses = np.linalg.inv(panels + ridge.reshape(*shape, 1) * np.eye(shape[1]))
            return lambda right: (inverses @ right.reshape(*shape, 1)).ravel()

        return Expansion(value, lambda: gradient, partial(hessian_times, blocks, squares), preconditioner)

    start, none_bounded = np.zeros(penalty.size), np.zeros(penalty.size, bool)
    weights, _ = minimise(expand, start, penalty=penalty.ravel(), bounded=none_bounded, tolerance=TOLERANCE)
    return weights.reshape(shape)
