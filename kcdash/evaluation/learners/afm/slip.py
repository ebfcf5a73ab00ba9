"""pyAFM's AFM+S, in which even a student who knows a KC may slip.

    P(correct) = sigmoid(b0 + AFM's logit) * sigmoid(s0 + sum over the row's KCs of s[k])

theta and s[k] are penalised. It takes a design with a trend, whose intercept serves as b0 and as s0.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from kcdash.evaluation.learners.afm import model as afm
from kcdash.evaluation.learners.afm.design import Design, Mask, Vector
from kcdash.evaluation.learners.afm.preconditioner import preconditioner
from kcdash.evaluation.learners.newton import Expansion, Operator, minimise

TOLERANCE = 1e-3
INITIAL_S0 = 2.0  # about one slip in eight
PINNING_PENALTY = 1e12  # holds the trend's slope at 0
LARGEST_LOGIT = 30.0


@dataclass(frozen=True, eq=False)
class SlipFit:
    """The fitted parameters of AFM+S, in logits."""

    parameters: Vector  # AFM's, then s[k], then s0
    log_likelihood: float  # less the penalty

    def chance_correct(self, design: Design) -> Vector:
        """The probability of a right answer, of shape (n_rows,), in the order of `design.rows`."""
        knowing, not_slipping = _logits(design, self.parameters)
        return expit(knowing) * expit(not_slipping)


def fit(design: Design, *, tolerance: float = TOLERANCE) -> SlipFit:
    """Maximise the penalised log likelihood of the design's rows by Fisher scoring.

    The likelihood is not concave, so this is the local optimum reached from a start with few slips.
    """
    penalty, bounded = afm.constraints(design, 0)
    penalty[-1] = PINNING_PENALTY
    penalty = np.concatenate([penalty, np.ones(design.n_kcs), [0]])
    bounded = np.concatenate([bounded, np.zeros(design.n_kcs + 1, bool)])
    initial = np.zeros(len(penalty))
    initial[-1] = INITIAL_S0
    parameters, loss = minimise(
        lambda x: _expand(design, x), initial, penalty=penalty, bounded=bounded, tolerance=tolerance
    )
    return SlipFit(parameters, -loss)


def _logits(design: Design, parameters: Vector) -> tuple[Vector, Vector]:
    """Each row's log odds of knowing the answer, and of not slipping."""
    as_intercepts = np.zeros(design.n_parameters)
    as_intercepts[design.n_students :: 2] = parameters[design.n_parameters :]
    return design.times(parameters[: design.n_parameters]), design.times(as_intercepts)


def _expand(design: Design, parameters: Vector) -> Expansion:
    unknown, slip = (
        expit(-logits.clip(-LARGEST_LOGIT, LARGEST_LOGIT)) for logits in _logits(design, parameters)
    )
    right, wrong = (1 - unknown) * (1 - slip), unknown + (1 - unknown) * slip
    odds = right / wrong
    correct, split = design.correct.astype(bool), design.n_parameters

    def by_kc(by_row: Vector) -> Vector:
        return design.transposed_times(by_row)[design.n_students :: 2]

    def by_parameter(by_row: Vector) -> Vector:
        """The chain rule, from a derivative by each row's ln P to one by the parameters."""
        return np.concatenate([design.transposed_times(by_row * unknown), by_kc(by_row * slip)])

    def fisher_times(direction: Vector) -> Vector:
        knowing, not_slipping = _logits(design, direction)
        return by_parameter(odds * (unknown * knowing + slip * not_slipping))

    def solver(ridge: Vector, free: Mask) -> Operator:
        solve = preconditioner(design, odds * unknown**2, ridge[:split], free[:split])
        diagonal = by_kc(odds * slip**2) + ridge[split:]
        return lambda vector: np.concatenate([solve(vector[:split]), vector[split:] / diagonal])

    value = -np.log(np.where(correct, right, wrong)).sum()
    return Expansion(value, lambda: by_parameter(np.where(correct, -1, odds)), fisher_times, solver)
