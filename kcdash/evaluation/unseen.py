"""How well a KC model predicts responses to questions that took no part in the fit."""

from functools import cached_property
from itertools import combinations, product

import numpy as np
from numpy.typing import NDArray

from kcdash.domain.responses import Responses
from kcdash.domain.tagging import Tagging
from kcdash.evaluation.error_difference import HeldOutErrors
from kcdash.evaluation.folds import FOLDS, REPEATS, assign_folds, parallel_map
from kcdash.evaluation.learners.afm import model as afm
from kcdash.evaluation.learners.afm.design import Design, Mask, Vector
from kcdash.evaluation.learners.afm.kernels import sigmoid
from kcdash.progress import Progress, portion, silent

KC_PENALTIES = (10_000.0, 1_000.0, 100.0, 10.0)  # strongest first: it wins ties, and is the easiest to fit
# The last step squares the remaining error, so these leave held-out RMSE right to about six digits.
TOLERANCE = 0.05
INNER_TOLERANCE = 1.0
# Past this, a second draw of students or rows moves RMSE only in its fourth digit.
MOST_ROWS_TO_REPEAT = 50_000

SPLITS = list(product(range(REPEATS), range(FOLDS)))  # each a repeat and its test fold


class UnseenItems:
    """Item-blocked cross-validation of afm-shrunk. Items of one group always share a fold."""

    def __init__(self, responses: Responses, groups: NDArray[np.int32]) -> None:
        self.responses = responses
        self.groups = groups
        self._group_of_row = groups[responses.item]
        self._n_groups = int(groups.max(initial=0)) + 1
        self.fold_of_row = assign_folds(self._group_of_row)

    @cached_property
    def folds_by_student(self) -> NDArray[np.int8]:
        """Shape (repeats, n_rows), as `fold_of_row`, but with each student's rows in one fold."""
        return assign_folds(self.responses.student, repeats=self._other_repeats)

    @cached_property
    def folds_by_row(self) -> NDArray[np.int8]:
        """The same, with rows assigned one by one."""
        return assign_folds(np.arange(len(self.responses)), repeats=self._other_repeats)

    @property
    def _other_repeats(self) -> int:
        return REPEATS if len(self.responses) <= MOST_ROWS_TO_REPEAT else 1

    def errors(
        self, tagging: Tagging, *, rows: Mask | None = None, progress: Progress = silent
    ) -> HeldOutErrors:
        """Score the `rows`, by default those with a KC. Other rows count only as practice.

        `rows` is a mask over the responses. Each split chooses its lambda from its own training rows.
        """
        taking_part = tagging.covered if rows is None else rows
        design = Design.of(self.responses, tagging, trend=True)
        kc_penalties, starts = self._choose_kc_penalties(design, taking_part, portion(progress, 0, 0.6))
        group = self._group_of_row.take(design.rows)

        def score(index: int) -> NDArray:
            repeat, fold = SPLITS[index]
            test = self.fold_of_row[repeat] == fold
            training = design.only(taking_part & ~test)
            fit = afm.fit(training, kc_penalty=kc_penalties[index], start=starts[index], tolerance=TOLERANCE)
            places = np.flatnonzero((taking_part & test).take(design.rows))
            missed = sigmoid(design.times(fit.parameters).take(places)) - design.correct.take(places)
            return np.bincount(group.take(places), missed**2, self._n_groups)

        rest = portion(progress, 0.6, 1)
        squared = parallel_map(score, range(len(SPLITS)), rows=len(design.rows), progress=rest)
        counts = np.bincount(self._group_of_row[taking_part], minlength=self._n_groups)
        return HeldOutErrors(np.sum(squared, axis=0) / REPEATS, counts, tuple(kc_penalties))

    def _choose_kc_penalties(
        self, design: Design, rows: Mask, progress: Progress
    ) -> tuple[list[float], list[afm.Fit]]:
        """Each split's best lambda, and a fit with it that has seen only that split's training rows.

        The inner folds are the split's own training folds. So a fit that leaves out folds a and b serves
        twice: tested on a it advises split b, and tested on b it advises split a.
        """

        def path(task: tuple[int, tuple[int, int]]) -> tuple[list[afm.Fit], list[list[float]]]:
            repeat, (a, b) = task
            in_a, in_b = self.fold_of_row[repeat] == a, self.fold_of_row[repeat] == b
            training = design.only(rows & ~in_a & ~in_b)
            fits: list[afm.Fit] = []
            for kc_penalty in KC_PENALTIES:
                start = fits[-1] if fits else None
                fits.append(afm.fit(training, kc_penalty=kc_penalty, start=start, tolerance=INNER_TOLERANCE))
            tests = design.only(rows & in_b), design.only(rows & in_a)
            return fits, [[squared_error(fit.chance_correct(test), test) for fit in fits] for test in tests]

        tasks = list(product(range(REPEATS), combinations(range(FOLDS), 2)))
        errors = {split: np.zeros(len(KC_PENALTIES)) for split in SPLITS}
        paths: dict[tuple[int, int], list[afm.Fit]] = {}
        results = parallel_map(path, tasks, rows=len(design.rows), progress=progress)
        for (repeat, pair), (fits, advice) in zip(tasks, results, strict=True):
            for fold, by_penalty in zip(pair, advice, strict=True):
                errors[repeat, fold] += by_penalty
                paths[repeat, fold] = fits
        best = {split: int(errors[split].argmin()) for split in SPLITS}
        starts = [paths[split][index] for split, index in best.items()]
        return [KC_PENALTIES[index] for index in best.values()], starts


def squared_error(chance_correct: Vector, design: Design) -> float:
    """The sum of squared errors, given a probability for each of the design's rows."""
    return float(np.square(chance_correct - design.correct).sum())
