"""A KC model's transfer: what its skill and practice add to the base model."""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from kcdash.domain.tagging import Tagging
from kcdash.evaluation.learners.afm.kernels import logistic_terms, sigmoid
from kcdash.evaluation.learners.newton import Expansion, Operator, minimise
from kcdash.evaluation.transfer import history
from kcdash.evaluation.transfer.kernels import weighted_products
from kcdash.evaluation.transfer.regression import least_squares_residual
from kcdash.evaluation.transfer.results import BaseModel, Transfer, Vector

WEIGHT_PENALTY = 0.1
TOLERANCE = 1e-4  # in log likelihood
MASKS_KEPT = 3  # for each base model


class ScoredRows(NamedTuple):
    """The arrays have shape (n_scored,)."""

    places: slice | NDArray[np.int64]  # among all rows
    student: NDArray[np.int32]
    correct: NDArray[np.int8]
    logit: Vector
    chance: Vector
    # From a value for each of all rows, to what the base's features cannot express of it on the scored ones.
    unexplained: Callable[[Vector], Vector]


_recent: WeakKeyDictionary[BaseModel, dict[bytes, ScoredRows]] = WeakKeyDictionary()


def scored_rows(base: BaseModel, rows: NDArray[np.bool_] | None) -> ScoredRows:
    """For a mask of shape (n_rows,), or all rows. Preparing one costs about as much as scoring a model."""
    mask = np.ones(len(base), bool) if rows is None else rows
    key, known = np.packbits(mask).tobytes(), _recent.get(base, {})
    if key in known:
        return known[key]
    places = slice(None) if mask.all() else np.flatnonzero(mask)
    chance = sigmoid(base.logit)
    residual = least_squares_residual(base.features, base.item, base.n_items, chance * (1 - chance) * mask)
    by_row = base.student[places], base.correct[places], base.logit[places], chance[places]
    scored = ScoredRows(places, *by_row, lambda values: residual(values)[places])
    _recent[base] = dict([*known.items(), (key, scored)][-MASKS_KEPT:])
    return scored


def transfer(base: BaseModel, tagging: Tagging, rows: NDArray[np.bool_] | None = None) -> Transfer:
    """The gain in log likelihood from a KC model's skill and practice, student by student.

    `tagging` lies over the responses that `base` was fitted on. `rows`, shape (n_rows,), picks those that
    are scored, by default all; the others are only history. A response without a KC gains nothing.
    """
    scored = scored_rows(base, rows)
    correct, before = scored.correct, scored.chance
    bounds = np.searchsorted(scored.student, np.arange(base.n_students + 1, dtype=np.int32))
    counts = np.diff(bounds)
    nothing = np.zeros(base.n_students)
    # Skill and practice, less all that the base's own features express. Adding these to its logits is, to
    # first order, fitting all of its weights anew beside them.
    features = history.skill_and_practice(base.runs, tagging, base.residual, base.weight)
    pair = np.stack([scored.unexplained(values) for values in features])
    if np.vdot(pair, pair) < TOLERANCE:  # as under one KC for all, or one for each item
        return Transfer(nothing, counts, nothing, 0.0, 0.0)

    def by_student(values: Vector) -> Vector:
        sums = np.zeros(base.n_students)
        sums[counts > 0] = np.add.reduceat(values, bounds[:-1][counts > 0])
        return sums

    skill_scores = by_student(pair[0] * (correct - before))
    weights = _fit_weights(pair, scored.logit, correct)
    after = sigmoid(scored.logit + weights @ pair)
    wrong = 1 - correct
    gains = by_student(np.log((after - wrong) / (before - wrong)))
    # Weights fitted on these same students flatter even a useless model. To first order, this is how much
    # less each student gains under weights that were fitted without them (Takeuchi's correction).
    # A weight that stopped at 0 is charged too, or the figure would jump as an edit lifts it off that bound.
    slopes = np.array([by_student(values * (correct - after)) for values in pair])
    curvature = weighted_products(pair, after * (1 - after)) + WEIGHT_PENALTY * np.eye(2)
    gains -= (slopes * np.linalg.solve(curvature, slopes)).sum(axis=0)
    if gains.sum() < TOLERANCE:
        return Transfer(nothing, counts, skill_scores, 0.0, 0.0)
    return Transfer(gains, counts, skill_scores, *weights.tolist())


def _fit_weights(pair: Vector, offset: Vector, correct: NDArray[np.int8]) -> Vector:
    """The two weights, neither negative, with which `pair` best improves the logits in `offset`."""

    def expand(weights: Vector) -> Expansion:
        first = offset + weights @ pair
        second = np.empty_like(first)
        loss = logistic_terms(first, second, correct)
        hessian = cache(lambda: weighted_products(pair, second))

        def solver(ridge: Vector, free: NDArray[np.bool_]) -> Operator:
            return np.linalg.inv(hessian() * np.outer(free, free) + np.diag(ridge)).dot

        return Expansion(loss, lambda: pair @ first, lambda direction: hessian() @ direction, solver)

    penalty = np.full(2, WEIGHT_PENALTY)
    return minimise(expand, np.zeros(2), penalty=penalty, bounded=np.ones(2, bool), tolerance=TOLERANCE)[0]
