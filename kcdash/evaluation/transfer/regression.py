"""Regression on the base model's features: weights that all items share, and two of each item's own.

A parameter vector holds the shared weights and then, for each item, an intercept and a slope on the record
over all responses.
"""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kcdash.evaluation.learners.afm.kernels import logistic_terms
from kcdash.evaluation.learners.newton import Expansion, minimise
from kcdash.evaluation.transfer import kernels
from kcdash.evaluation.transfer.kernels import CONSTANT, N_FEATURES, RECORD
from kcdash.evaluation.transfer.results import Vector

SHARED_PENALTY = 0.1
INTERCEPT_PENALTY = 0.25
SLOPE_PENALTY = 10.0
# In log likelihood. The last step is still taken, and squares what error is left.
TOLERANCE, TOLERANCE_A_ROW = 1e-2, 1e-4
# Only keeps a least-squares fit defined where features repeat each other.
JITTER = 1e-6
BLOCK_ROWS = 2048


class Hessian(NamedTuple):
    """design.T @ diag(weight) @ design. No two items' parameters meet, so it is small and quick to solve."""

    shared: Vector  # (N_FEATURES, N_FEATURES)
    between: Vector  # (n_items, 2, N_FEATURES): each item's two parameters against the shared ones

    @classmethod
    def of(
        cls, features: NDArray[np.float32], item: NDArray[np.int32], n_items: int, weight: Vector
    ) -> "Hessian":
        shared = np.zeros((N_FEATURES, N_FEATURES))
        for low in range(0, len(weight), BLOCK_ROWS):
            block = features[low : low + BLOCK_ROWS] * np.sqrt(weight[low : low + BLOCK_ROWS, None])
            shared += block.T @ block
        return cls(shared, kernels.item_moments(features, item, n_items, weight))

    @property
    def own(self) -> Vector:
        return self.between[:, :, [CONSTANT, RECORD]]

    def times(self, direction: Vector) -> Vector:
        shared, own = _split(direction)
        return np.append(
            self.shared @ shared + np.tensordot(own, self.between),
            self.between @ shared + np.einsum("iab,ib->ia", self.own, own),
        )

    def solver(self, ridge: Vector) -> Callable[[Vector], Vector]:
        """Solves (Hessian + diag(ridge)) @ x = right, by eliminating the items' parameters first."""
        shared_ridge, own_ridge = _split(ridge)
        inverses = np.linalg.inv(self.own + own_ridge[:, :, None] * np.eye(2))
        eliminated = inverses @ self.between
        explained = np.tensordot(self.between, eliminated, ([0, 1], [0, 1]))
        complement = self.shared + np.diag(shared_ridge) - explained

        def solve(right: Vector) -> Vector:
            shared, own = _split(right)
            step = np.linalg.solve(complement, shared - np.tensordot(own, eliminated))
            return np.append(step, np.einsum("iab,ib->ia", inverses, own) - eliminated @ step)

        return solve


def fit_logistic(
    features: NDArray[np.float32], item: NDArray[np.int32], correct: NDArray[np.int8], start: Vector
) -> tuple[Vector, Vector]:
    """The penalised maximum-likelihood parameters, and each row's logit under them."""
    n_items = len(_split(start)[1])

    def expand(parameters: Vector) -> Expansion:
        first = kernels.multiply(features, item, *_split(parameters))
        second = np.empty_like(first)
        loss = logistic_terms(first, second, correct)
        hessian = cache(lambda: Hessian.of(features, item, n_items, second))
        return Expansion(
            loss,
            lambda: kernels.multiply_transposed(features, item, n_items, first),
            lambda direction: hessian().times(direction),
            lambda ridge, _: hessian().solver(ridge),
        )

    own_penalty = np.tile([INTERCEPT_PENALTY, SLOPE_PENALTY], n_items)
    penalty = np.append(np.full(N_FEATURES, SHARED_PENALTY), own_penalty)
    unbounded = np.zeros(len(start), bool)
    tolerance = max(TOLERANCE, TOLERANCE_A_ROW * len(item))
    parameters, _ = minimise(expand, start, penalty=penalty, bounded=unbounded, tolerance=tolerance)
    return parameters, kernels.multiply(features, item, *_split(parameters))


def least_squares_residual(
    features: NDArray[np.float32], item: NDArray[np.int32], n_items: int, weight: Vector
) -> Callable[[Vector], Vector]:
    """A function from a value for each row to what is left of it after a weighted fit on the features."""
    solve = Hessian.of(features, item, n_items, weight).solver(np.full(N_FEATURES + 2 * n_items, JITTER))

    def residual(values: Vector) -> Vector:
        parameters = solve(kernels.multiply_transposed(features, item, n_items, weight * values))
        return values - kernels.multiply(features, item, *_split(parameters))

    return residual


def starting_point(item: NDArray[np.int32], correct: NDArray[np.int8], n_items: int) -> Vector:
    """Each item's own log odds, and a slope of 1 on the record. It saves about two Newton steps."""
    parameters = np.zeros(N_FEATURES + 2 * n_items)
    shared, own = _split(parameters)
    right, wrong = (np.bincount(item, correct == outcome, n_items) for outcome in (1, 0))
    shared[RECORD], own[:, 0] = 1, np.log((right + 0.5) / (wrong + 0.5))
    return parameters


def item_slopes(parameters: Vector) -> Vector:
    """How far each item's slope on the record lies above the shared one; (n_items,)."""
    return _split(parameters)[1][:, 1]


def _split(parameters: Vector) -> tuple[Vector, Vector]:
    return parameters[:N_FEATURES], parameters[N_FEATURES:].reshape(-1, 2)
