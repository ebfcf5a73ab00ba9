"""The Additive Factors Model: DataShop's, and a shrunk one for predicting unseen questions.

    afm         logit = theta[student] + sum over the row's KCs of (beta[k] + gamma[k] * T[k])
    afm-shrunk  the same + mu + delta * ln(1 + N)

T counts the student's earlier opportunities on the KC and N all their earlier responses. gamma is never
negative. Both penalise theta; only afm-shrunk penalises beta and gamma.
"""

from dataclasses import dataclass
from functools import partial

import numpy as np

from kcdash.domain.responses import Responses
from kcdash.domain.tagging import Tagging
from kcdash.evaluation.learners.afm import kernels
from kcdash.evaluation.learners.afm.design import Design, Mask, Vector
from kcdash.evaluation.learners.afm.preconditioner import preconditioner
from kcdash.evaluation.learners.newton import Expansion, minimise

SLOPE_PENALTY = 30  # times the intercepts'
TOLERANCE = 1e-4  # in log likelihood
SATURATED_LOGIT = 15.0  # leaves under one chance in a million


@dataclass(frozen=True, eq=False)
class Fit:
    """AFM's fitted parameters, all in logits."""

    theta: Vector  # (n_students,), ability
    beta: Vector  # (n_kcs,), easiness at the first opportunity, by KC column
    gamma: Vector  # (n_kcs,), gain per opportunity
    mu: float
    delta: float
    parameters: Vector  # all of those, in the order of the design's columns
    log_likelihood: float  # less the penalty, as DataShop reports it

    @classmethod
    def unpack(cls, design: Design, parameters: Vector, log_likelihood: float) -> "Fit":
        """Split a vector of shape (design.n_parameters,) into the named parameters."""
        theta, pairs = np.split(parameters, [design.n_students])
        beta, gamma = pairs[: 2 * design.n_kcs].reshape(-1, 2).T
        mu, delta = pairs[-2:].tolist() if design.trend else (0.0, 0.0)
        return cls(theta, beta, gamma, mu, delta, parameters, log_likelihood)

    def chance_correct(self, design: Design) -> Vector:
        """The probability of a right answer, of shape (n_rows,), in the order of `design.rows`."""
        return kernels.sigmoid(design.times(self.parameters))


def fit(
    design: Design, *, kc_penalty: float = 0, start: Fit | None = None, tolerance: float = TOLERANCE
) -> Fit:
    """Maximise the penalised log likelihood of the design's rows; `design.only(mask)` picks some.

    The defaults give DataShop's AFM. afm-shrunk is a design with a trend, and lambda as the `kc_penalty`.
    `start`, a fit of the same KC model, only saves time. Raises NotConverged if `tolerance`, in log
    likelihood, is not reached.
    """
    penalty, bounded = constraints(design, kc_penalty)
    weight, scratch = np.empty(len(design.rows)), np.empty(np.diff(design.layout.bounds).max(initial=0))

    def expand(parameters: Vector) -> Expansion:
        loss, gradient = kernels.logistic_loss(design.layout, design.correct, parameters, weight, scratch)
        return Expansion(
            loss,
            lambda: gradient,
            lambda direction: kernels.hessian_times(design.layout, weight, direction, scratch),
            partial(preconditioner, design, weight, penalised=kc_penalty > 0),
        )

    initial = _cold_start(design, kc_penalty) if start is None else start.parameters
    parameters, loss = minimise(expand, initial, penalty=penalty, bounded=bounded, tolerance=tolerance)
    return Fit.unpack(design, parameters, -loss)


def fit_in_sample(responses: Responses, tagging: Tagging) -> tuple[Fit, Vector]:
    """Fit DataShop's AFM on the responses that have a KC.

    Gives the fit and the Predicted Error Rate, of shape (n_responses,): 0 to 1, or NaN without a KC.
    """
    design = Design.of(responses, tagging).only(tagging.covered)
    fitted, error_rate = fit(design), np.full(len(responses), np.nan)
    error_rate[design.rows] = 1 - fitted.chance_correct(design)
    return fitted, error_rate


def constraints(design: Design, kc_penalty: float) -> tuple[Vector, Mask]:
    """Each parameter's ridge penalty, and whether it may not be negative. Both of shape (n_parameters,)."""
    first, end = design.n_students, design.n_students + 2 * design.n_kcs
    penalty, bounded = np.zeros(design.n_parameters), np.zeros(design.n_parameters, bool)
    penalty[:first] = 1
    penalty[first:end:2] = kc_penalty
    penalty[first + 1 : end : 2] = SLOPE_PENALTY * kc_penalty
    bounded[first + 1 : end : 2] = True
    return penalty, bounded


def _cold_start(design: Design, kc_penalty: float) -> Vector:
    """Zeros, but an unpenalised KC that is always right or wrong starts saturated, which saves many steps."""
    parameters, intercepts = np.zeros(design.n_parameters), slice(design.n_students, None, 2)
    if not kc_penalty:
        right, wrong = (design.transposed_times((design.correct == label).astype(float)) for label in (1, 0))
        parameters[intercepts] = SATURATED_LOGIT * (np.sign(right[intercepts]) - np.sign(wrong[intercepts]))
    return parameters
