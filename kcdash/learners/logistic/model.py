"""IRT, PFA, DAS3H and Best-LR: logistic regression with scikit-learn's default penalty, C = 1."""

from functools import partial
from itertools import count

import numpy as np
from scipy.special import expit

from kcdash.learners.afm.design import Vector
from kcdash.learners.afm.kernels import logistic_terms
from kcdash.learners.history import History, Mask
from kcdash.learners.logistic import kernels
from kcdash.learners.logistic.features import INTERCEPT, Features, encode
from kcdash.learners.newton import Expansion, Operator, minimise
from kcdash.progress import Progress, silent

TOLERANCE = 1e-2  # in log likelihood


def predict(history: History, features: Features, train: Mask, *, progress: Progress = silent) -> Vector:
    """Fit on the rows where `train` is true. Gives each row's probability of a right answer, (n_rows,)."""
    progress(0, "Counting earlier attempts")
    encoding = encode(history, features, train)
    correct = np.empty_like(history.correct)
    correct[encoding.place] = history.correct
    shape, steps = (encoding.n_panels, encoding.panel_width), count(1)

    def expand(weights: Vector) -> Expansion:
        progress(1 - 0.75 ** next(steps), "Fitting")
        first = kernels.multiply(encoding.training, weights)
        second = np.empty_like(first)
        value = logistic_terms(first, second, correct)
        gradient, panels, squares = kernels.derivatives(encoding.training, first, second, *shape)

        def preconditioner(ridge: Vector, free: Mask) -> Operator:
            # A count's attempts and wins in all windows rise together, so they are solved for together.
            inverses = np.linalg.inv(panels + ridge.reshape(*shape, 1) * np.eye(encoding.panel_width))
            return lambda right: (inverses @ right.reshape(*shape, 1)).ravel()

        hessian_times = partial(kernels.hessian_times, encoding.training, squares)
        return Expansion(value, lambda: gradient, hessian_times, preconditioner)

    start, penalty = np.zeros(shape).ravel(), np.ones(shape).ravel()
    penalty[INTERCEPT] = 0
    none_bounded = np.zeros(len(start), bool)
    weights, _ = minimise(expand, start, penalty=penalty, bounded=none_bounded, tolerance=TOLERANCE)
    return expit(kernels.multiply(encoding.blocks, weights)).take(encoding.place)
