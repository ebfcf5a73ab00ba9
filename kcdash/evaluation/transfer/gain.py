"""A KC model's transfer: what its skill and practice add to the base model."""

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from kcdash.domain.tagging import Tagging
from kcdash.evaluation.transfer import history
from kcdash.evaluation.transfer.regression import Hessian, unexplained
from kcdash.evaluation.transfer.results import BaseModel, Transfer, Vector
from kcdash.learners.afm.kernels import logistic_terms
from kcdash.learners.newton import Expansion, Operator, minimise

Index = slice | NDArray[np.int64]

WEIGHT_PENALTY = 0.1
TOLERANCE = 1e-4  # in log likelihood


def transfer(base: BaseModel, tagging: Tagging, rows: NDArray[np.bool_] | None = None) -> Transfer:
    """The gain in log likelihood from a KC model's skill and practice, student by student.

    `tagging` lies over the responses that `base` was fitted on. `rows`, shape (n_rows,), picks those that
    are scored, by default all; the others are only history. A response without a KC gains nothing.
    """
    scored = scored_rows(rows)
    student, offset, correct = base.student[scored], base.logit[scored], base.correct[scored]
    pair = added_features(base, tagging, scored)
    weights = _fit_weights(pair, offset, correct)

    def by_student(values: Vector) -> Vector:
        return np.bincount(student, values, base.n_students)

    before, after = expit(offset), expit(offset + weights @ pair)
    gains = by_student(np.log(np.where(correct, after / before, (1 - after) / (1 - before))))
    # Weights fitted on these same students flatter even a useless model. To first order, this is how much
    # less each student gains under weights that were fitted without them (Takeuchi's correction).
    # A weight that stopped at 0 is charged too, or the figure would jump as an edit lifts it off that bound.
    slopes = np.array([by_student(values * (correct - after)) for values in pair])
    curvature = (pair * (after * (1 - after))) @ pair.T + WEIGHT_PENALTY * np.eye(2)
    gains = gains - (slopes * np.linalg.solve(curvature, slopes)).sum(axis=0)
    if gains.sum() < TOLERANCE:
        gains, weights = np.zeros(base.n_students), np.zeros(2)
    counts = np.bincount(student, minlength=base.n_students)
    return Transfer(gains, counts, by_student(pair[0] * (correct - before)), *weights.tolist())


def scored_rows(rows: NDArray[np.bool_] | None) -> Index:
    """An index for a mask of rows, which copies nothing where all are scored."""
    return slice(None) if rows is None or rows.all() else np.flatnonzero(rows)


def added_features(base: BaseModel, tagging: Tagging, scored: Index) -> Vector:
    """Skill and practice on the scored rows, less all that the base's own features express; (2, n_scored).

    Adding these to the base's logits is, to first order, fitting all of its weights anew beside them.
    """
    item, features, chance = base.item[scored], base.features[scored], expit(base.logit[scored])
    variance = chance * (1 - chance)
    if isinstance(scored, slice):
        hessian = Hessian(base.shared_hessian, base.between_hessian)
    else:
        hessian = Hessian.of(features, item, base.n_items, variance)
    pair = history.skill_and_practice(base.runs, tagging, base.residual, base.weight)[:, scored]
    return unexplained(pair, features, item, variance, hessian)


def _fit_weights(pair: Vector, offset: Vector, correct: NDArray[np.int8]) -> Vector:
    """The two weights, neither negative, with which `pair` best improves the logits in `offset`."""

    def expand(weights: Vector) -> Expansion:
        first = offset + weights @ pair
        second = np.empty_like(first)
        loss = logistic_terms(first, second, correct)
        hessian = (pair * second) @ pair.T

        def solver(ridge: Vector, free: NDArray[np.bool_]) -> Operator:
            return np.linalg.inv(hessian * np.outer(free, free) + np.diag(ridge)).dot

        return Expansion(loss, lambda: pair @ first, hessian.dot, solver)

    penalty = np.full(2, WEIGHT_PENALTY)
    return minimise(expand, np.zeros(2), penalty=penalty, bounded=np.ones(2, bool), tolerance=TOLERANCE)[0]
