"""The features of the logistic tracing models, as in the benchmark of Gervet et al. (2020).

A count is a pair of columns, ln(1 + earlier attempts) and ln(1 + earlier wins), for each time window.
"""

from dataclasses import dataclass
from itertools import chain

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from kcdash.learners import logistic_kernels as kernels
from kcdash.learners.history import History, Mask

HOUR, DAY = 3600.0, 86400.0
WINDOWS = (np.inf, 30 * DAY, 7 * DAY, DAY, HOUR)
INTERCEPT = 0  # its column


@dataclass(frozen=True)
class Features:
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
    blocks: kernels.Blocks
    training: kernels.Blocks  # the first of those blocks, which hold the training rows
    place: NDArray[np.int64]  # of each row of the history
    n_columns: int


def encode(history: History, features: Features, train: Mask) -> Encoding:
    windows = WINDOWS if features.windows and history.timed else WINDOWS[:1]
    n_skills = len(history.kcs_of_skill)
    block_of_row, pairs = pd.factorize(history.item.astype(np.int64) * n_skills + history.skill)
    scope_ids: dict[tuple, int] = {}
    column_ids: dict[tuple, int] = {("intercept",): INTERCEPT}
    scopes, columns = [], []
    for pair in pairs.tolist():
        item, skill = divmod(pair, n_skills)
        kcs = [("kc", kc) for kc in history.kcs_of_skill[skill]] * features.kcs
        # Each count's name, and the scope that it counts over.
        counts: dict[tuple, tuple] = {kc: kc for kc in kcs}
        if features.item_count:
            counts["this item",] = ("item", item)
        if features.total_count:
            counts["total",] = ("total",)
        names = [
            (count, window, kind) for window in windows for count in counts for kind in ("attempts", "wins")
        ]
        indicators = [("intercept",), *kcs, *[("item", item)] * features.items]
        scopes.append([scope_ids.setdefault(scope, len(scope_ids)) for scope in counts.values()])
        columns.append([column_ids.setdefault(name, len(column_ids)) for name in names + indicators])

    # Every block comes twice: first with its training rows, then with its others.
    block_of_row += len(pairs) * ~train
    sizes = np.bincount(block_of_row, minlength=2 * len(pairs))
    starts, flat_columns = _flatten(2 * columns)
    first_values = _running_total(sizes * np.diff(starts))
    ones = np.ones(first_values[-1], np.float32)
    blocks = kernels.Blocks(_running_total(sizes), starts, flat_columns, first_values, ones)
    place = kernels.places(block_of_row, blocks.bounds)
    if scope_ids:
        logarithms = np.log1p(np.arange(np.bincount(history.student).max(), dtype=np.float32))
        past = history.student, history.time, history.known_until, history.correct
        kernels.write_counts(
            blocks, block_of_row, place, *_flatten(2 * scopes), *past, np.array(windows), logarithms
        )
    training = blocks._replace(bounds=blocks.bounds[: len(pairs) + 1], starts=starts[: len(pairs) + 1])
    return Encoding(blocks, training, place, len(column_ids))


def _flatten(lists: list[list[int]]) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    return _running_total(np.array(list(map(len, lists)))), np.fromiter(chain.from_iterable(lists), np.int64)


def _running_total(sizes: NDArray[np.int64]) -> NDArray[np.int64]:
    return np.concatenate([[0], np.cumsum(sizes)])
