"""The features of the logistic tracing models, as in the benchmark of Gervet et al. (2020).

A count is a pair of columns, ln(1 + earlier attempts) and ln(1 + earlier wins), for each time window.
Columns come in panels: an indicator, and then one count. The first panel has the intercept and the count on
all items, the second the count on this item, and each further one a KC. The items' indicators come last.
"""

from dataclasses import dataclass
from itertools import chain

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from kcdash.evaluation.learners.history import History, Mask
from kcdash.evaluation.learners.logistic import kernels

HOUR, DAY = 3600.0, 86400.0
WINDOWS = (np.inf, 30 * DAY, 7 * DAY, DAY, HOUR)
INTERCEPT = 0  # its column
TOTAL_PANEL, ITEM_PANEL, FIRST_KC_PANEL = range(3)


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

    blocks: kernels.Blocks
    training: kernels.Blocks  # the first of those blocks, which hold the training rows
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
    blocks = kernels.Blocks(_offsets(sizes), starts, flat_columns, first_values, ones)
    place = kernels.places(block_of_row, blocks.bounds)
    if any(scopes):
        logarithms = np.log1p(np.arange(np.bincount(history.student).max(), dtype=np.float32))
        past = history.student, history.time, history.known_until, history.correct
        kernels.write_counts(
            blocks, block_of_row, place, *_flatten(scopes + scopes), *past, np.array(windows), logarithms
        )
    training = blocks._replace(bounds=blocks.bounds[: len(pairs) + 1], starts=starts[: len(pairs) + 1])
    return Encoding(blocks, training, place, int(flat_columns.max()) // width + 1, width)


def _flatten(lists: list[list[int]]) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """The lists in compressed sparse row form: their offsets, and their values end to end."""
    return _offsets(np.array(list(map(len, lists)))), np.fromiter(chain.from_iterable(lists), np.int64)


def _offsets(sizes: NDArray[np.int64]) -> NDArray[np.int64]:
    return np.concatenate([[0], np.cumsum(sizes)])
