"""Seeded folds, which every model of a course shares, and a thread pool to fit them in."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from kcdash.progress import Progress, silent

Task = TypeVar("Task")
Result = TypeVar("Result")

FOLDS = 3
REPEATS = 3
# Below this, fits are mostly Python, and threads only wait for each other.
FEWEST_ROWS_FOR_THREADS = 30_000
# Each thread holds a copy of its training rows.
MOST_ROWS_IN_FLIGHT = 7_000_000


def assign_folds(units: NDArray, *, repeats: int = REPEATS) -> NDArray[np.int8]:
    """Assign rows to cross-validation folds, keeping the rows of one unit together.

    `units`, of shape (n_rows,), holds non-negative ids such as students'. Gives fold numbers from 0,
    of shape (repeats, n_rows). The folds' numbers of units differ by at most one.
    """
    present = np.flatnonzero(np.bincount(units))
    random = np.random.default_rng(0)
    fold_of = np.zeros((repeats, units.max(initial=0) + 1), np.int8)
    for repeat in fold_of:
        repeat[present] = random.permutation(len(present)) % FOLDS
    return fold_of.take(units, axis=1)


def parallel_map(
    work: Callable[[Task], Result], tasks: Iterable[Task], *, rows: int, progress: Progress = silent
) -> list[Result]:
    """`[work(task) for task in tasks]`, in threads. `rows`, the responses a task holds, sets how many."""
    queue = list(tasks)
    threads = min(os.cpu_count() or 1, MOST_ROWS_IN_FLIGHT // rows) if rows >= FEWEST_ROWS_FOR_THREADS else 1
    pool = ThreadPoolExecutor(max(threads, 1))
    results: list[Result] = []
    try:
        for result in pool.map(work, queue):
            results.append(result)
            progress(len(results) / len(queue), "Predicting held-out responses")
    finally:
        pool.shutdown(cancel_futures=True)
    return results
