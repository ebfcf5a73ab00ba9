"""IRT, PFA, DAS3H and Best-LR: logistic regression with scikit-learn's default penalty, C = 1."""

from functools import partial
from itertools import count

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from kcdash.evaluation.learners.afm.design import Vector
from kcdash.evaluation.learners.afm.kernels import logistic_terms
from kcdash.evaluation.learners.history import History, Mask
from kcdash.evaluation.learners.logistic import kernels
from kcdash.evaluation.learners.logistic.features import INTERCEPT, Features, encode
from kcdash.evaluation.learners.newton import Expansion, Operator, minimise
from kcdash.progress import Progress, silent

TOLERANCE = 1e-2  # in log likelihood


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
    return expit(kernels.multiply(encoding.blocks, weights.ravel())).take(encoding.place)


def fit(
    blocks: kernels.Blocks, correct: NDArray[np.int8], penalty: Vector, *, progress: Progress = silent
) -> Vector:
    """The weights under a ridge penalty; both (n_panels, panel_width). `correct` is in block order."""
    shape, steps = penalty.shape, count(1)

    def expand(weights: Vector) -> Expansion:
        progress(1 - 0.75 ** next(steps), "Fitting")
        first = kernels.multiply(blocks, weights)
        second = np.empty_like(first)
        value = logistic_terms(first, second, correct)
        gradient, panels, squares = kernels.derivatives(blocks, first, second, *shape)

        def preconditioner(ridge: Vector, free: Mask) -> Operator:
            # A count's attempts and wins in all windows rise together, so they are solved for together.
            inverses = np.linalg.inv(panels + ridge.reshape(*shape, 1) * np.eye(shape[1]))
            return lambda right: (inverses @ right.reshape(*shape, 1)).ravel()

        hessian_times = partial(kernels.hessian_times, blocks, squares)
        return Expansion(value, lambda: gradient, hessian_times, preconditioner)

    start, none_bounded = np.zeros(penalty.size), np.zeros(penalty.size, bool)
    weights, _ = minimise(expand, start, penalty=penalty.ravel(), bounded=none_bounded, tolerance=TOLERANCE)
    return weights.reshape(shape)
