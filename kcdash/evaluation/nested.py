"""Scoring a choice among KC models on questions that took no part in it."""

from collections.abc import Callable, Mapping
from itertools import combinations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kcdash.domain.tagging import Tagging
from kcdash.evaluation.folds import side_by_side
from kcdash.evaluation.unseen import INNER_TOLERANCE, HeldOutErrors, UnseenItems, squared_error
from kcdash.learners import afm
from kcdash.learners.afm_design import Design, Mask, Vector


class Trial(NamedTuple):
    """One candidate's errors, split by split."""

    inner: Vector  # RMSE across the split's own training folds, which never meets its test rows
    outer: NDArray[np.float64]  # by split and question group: squared error, divided by the repeats
    strengths: Vector
    counts: NDArray[np.int64]

    @property
    def rmse(self) -> float:
        return HeldOutErrors(self.outer.sum(axis=0), self.counts).rmse


def trial(unseen: UnseenItems, tagging: Tagging, rows: Mask) -> Trial:
    errors = unseen.errors(tagging, rows=rows)
    design = Design.of(unseen.responses, tagging, trend=True).only(rows)
    group = unseen.groups[unseen.responses.item[design.rows]]
    outer = [
        np.bincount(
            group, test[design.rows] * (fit.chance_correct(design) - design.correct) ** 2, len(errors.counts)
        )
        for test, fit in zip(unseen.splits(), errors.fits, strict=True)
    ]
    strengths = np.array(errors.strengths)
    inner = _inner_errors(unseen, design, strengths.reshape(unseen.repeats, unseen.folds))
    return Trial(inner, np.array(outer) / unseen.repeats, strengths, errors.counts)


def errors_of_choice(
    trials: Mapping[int, Trial], choose: Callable[[Mapping[int, float]], int]
) -> HeldOutErrors:
    """Each split chooses by its inner errors, and is then tested with the candidate that it chose."""
    first = next(iter(trials.values()))
    chosen = [
        trials[choose({name: found.inner[split] for name, found in trials.items()})]
        for split in range(len(first.inner))
    ]
    squared = np.sum([found.outer[split] for split, found in enumerate(chosen)], axis=0)
    strengths = tuple(float(found.strengths[split]) for split, found in enumerate(chosen))
    return HeldOutErrors(squared, first.counts, strengths)


def _inner_errors(unseen: UnseenItems, design: Design, strengths: NDArray[np.float64]) -> Vector:
    squared, counts = np.zeros(strengths.shape), np.zeros(strengths.shape)

    def advise(repeat: int) -> None:
        fold = unseen.fold_of_row[repeat]
        tests = [design.only(fold == number) for number in range(unseen.folds)]
        for pair in combinations(range(unseen.folds), 2):
            training = design.only((fold != pair[0]) & (fold != pair[1]))
            wanted = set(strengths[repeat, list(pair)])
            fits = {one: afm.fit(training, strength=one, tolerance=INNER_TOLERANCE) for one in wanted}
            for split, test in (pair, pair[::-1]):
                chance = fits[strengths[repeat, split]].chance_correct(tests[test])
                squared[repeat, split] += squared_error(chance, tests[test])
                counts[repeat, split] += len(chance)

    side_by_side(advise, range(unseen.repeats), rows=len(design.rows))
    return np.sqrt(squared / np.maximum(counts, 1)).ravel()
