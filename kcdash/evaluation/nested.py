"""Scoring a choice among KC models on questions that took no part in it."""

from collections.abc import Mapping
from itertools import combinations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kcdash.domain.tagging import Tagging
from kcdash.evaluation.folds import parallel_map
from kcdash.evaluation.unseen import INNER_TOLERANCE, UnseenItems
from kcdash.evaluation.verdict import HeldOutErrors, compare
from kcdash.learners.afm import model as afm
from kcdash.learners.afm.design import Design, Mask, Vector


class Trial(NamedTuple):
    """One candidate's squared errors, by split and question group."""

    outer: NDArray[np.float64]  # on the split's test rows, divided by the number of repeats
    inner: NDArray[np.float64]  # across the split's own training folds, which never meet its test rows
    inner_counts: NDArray[np.int64]
    counts: NDArray[np.int64]
    kc_penalties: Vector

    @property
    def errors(self) -> HeldOutErrors:
        return HeldOutErrors(self.outer.sum(axis=0), self.counts, tuple(self.kc_penalties.tolist()))

    def inner_errors(self, split: int) -> HeldOutErrors:
        return HeldOutErrors(self.inner[split], self.inner_counts[split])


def trial(unseen: UnseenItems, tagging: Tagging, rows: Mask) -> Trial:
    errors = unseen.errors(tagging, rows=rows)
    design = Design.of(unseen.responses, tagging, trend=True).only(rows)
    shape = unseen.repeats, unseen.folds
    kc_penalties, n_groups = np.reshape(errors.kc_penalties, shape), len(errors.counts)
    outer, inner = np.zeros((*shape, n_groups)), np.zeros((*shape, n_groups))
    inner_counts = np.zeros(inner.shape, np.int64)

    def score(repeat: int) -> None:
        fold = unseen.fold_of_row[repeat]
        tests = [design.only(fold == number) for number in range(unseen.folds)]
        groups = [unseen.groups[unseen.responses.item[test.rows]] for test in tests]

        def squared(fit: afm.Fit, test: int) -> np.ndarray:
            missed = fit.chance_correct(tests[test]) - tests[test].correct
            return np.bincount(groups[test], missed**2, n_groups)

        for split in range(unseen.folds):
            outer[repeat, split] = squared(errors.fits[repeat * unseen.folds + split], split) / unseen.repeats
        for pair in combinations(range(unseen.folds), 2):
            training = design.only((fold != pair[0]) & (fold != pair[1]))
            wanted = set(kc_penalties[repeat, list(pair)])
            fits = {one: afm.fit(training, kc_penalty=one, tolerance=INNER_TOLERANCE) for one in wanted}
            for split, test in (pair, pair[::-1]):
                inner[repeat, split] += squared(fits[kc_penalties[repeat, split]], test)
                inner_counts[repeat, split] += np.bincount(groups[test], minlength=n_groups)

    parallel_map(score, range(unseen.repeats), rows=len(design.rows))
    flat = -1, n_groups
    return Trial(
        outer.reshape(flat),
        inner.reshape(flat),
        inner_counts.reshape(flat),
        errors.counts,
        kc_penalties.ravel(),
    )


def finest_near_best(errors: Mapping[int, HeldOutErrors]) -> int:
    """The largest k that is not clearly worse than the best.

    Instructors need KCs that they can teach, and following every small dip would mostly follow noise.
    """
    if not any(found.counts.any() for found in errors.values()):
        return max(errors)
    best = min(errors.values(), key=lambda found: found.rmse)
    return next(k for k in sorted(errors, reverse=True) if compare(errors[k], best).outcome != "worse")


def errors_of_choice(trials: Mapping[int, Trial]) -> HeldOutErrors:
    """Each split chooses k by its inner errors, and is then tested at the k that it chose."""
    first = next(iter(trials.values()))
    chosen = [
        trials[finest_near_best({k: found.inner_errors(split) for k, found in trials.items()})]
        for split in range(len(first.inner))
    ]
    squared = np.sum([found.outer[split] for split, found in enumerate(chosen)], axis=0)
    kc_penalties = tuple(float(found.kc_penalties[split]) for split, found in enumerate(chosen))
    return HeldOutErrors(squared, first.counts, kc_penalties)
