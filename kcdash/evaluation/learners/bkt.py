"""Bayesian Knowledge Tracing (Corbett and Anderson, 1995).

A student knows a KC at first with the chance `prior`. Who knows it is wrong with the chance `slip`, and who
does not is right with the chance `guess`. After each try it is learnt with the chance `learn`, or forgotten
with the chance `forget`. An answer to an item with several KCs is evidence on each of them.

Each KC is fitted by Fisher scoring from several starts. The derivatives ride along with the one forward
pass, and it needs about a tenth of the steps of EM.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kcdash.evaluation.learners.afm.design import Vector
from kcdash.evaluation.learners.afm.kernels import kernel
from kcdash.evaluation.learners.history import History, Mask
from kcdash.progress import Progress, silent

PARAMETERS = ("prior", "learn", "guess", "slip", "forget")
# Unbounded fits can say that knowing a KC makes a right answer less likely, which no tutor can act on.
MOST_GUESS = MOST_SLIP = 0.3
EDGE = 1e-6  # keeps every chance off 0 and 1
STARTS = ((0.5, 0.1, 0.2, 0.1, 0.02), (0.15, 0.4, 0.25, 0.25, 0.02), (0.8, 0.02, 0.28, 0.2, 0.02))
UNBOUNDED_STARTS = ((0.3, 0.05, 0.6, 0.05, 0.02), (0.5, 0.2, 0.8, 0.5, 0.02))
TOLERANCE = 1e-3  # in log likelihood, for each KC
MAX_STEPS = 100
MOST_DAMPING = 1e4


class Tries(NamedTuple):
    """An entry for each row and each of its KCs: KC after KC, and then in the history's order."""

    bounds: NDArray[np.int64]  # KC column k has the entries bounds[k]:bounds[k + 1]
    row: NDArray[np.int32]
    student: NDArray[np.int32]
    correct: NDArray[np.int8]

    @classmethod
    def of(cls, history: History) -> "Tries":
        from scipy.sparse import csr_array

        kcs = history.kcs_of_skill
        columns, starts = [kc for own in kcs for kc in own], np.cumsum([0, *map(len, kcs)])
        skills = csr_array((np.ones(len(columns), bool), columns, starts), (len(kcs), history.n_kcs))
        by_kc = skills[history.skill].tocsc()
        row = by_kc.indices.astype(np.int32)
        return cls(by_kc.indptr.astype(np.int64), row, history.student[row], history.correct[row])


class Fit(NamedTuple):
    parameters: Vector  # (n_kcs, 5), by KC column and as in PARAMETERS
    log_likelihood: float  # summed over the KCs


def fit(
    history: History,
    train: Mask | None = None,
    *,
    forgetting: bool = False,
    bounded: bool = True,
    progress: Progress = silent,
) -> Fit:
    """Maximise each KC's likelihood on the `train` rows, by default all. The others are only history.

    `bounded` holds guess and slip to 0.3. Without `forgetting`, forget is 0.
    """
    tries, n_kcs = Tries.of(history), history.n_kcs
    counted = np.ones(len(tries.row), bool) if train is None else train[tries.row]
    low = np.array([EDGE, EDGE, EDGE, EDGE, 0])
    high = np.array([1, 1, MOST_GUESS if bounded else 1, MOST_SLIP if bounded else 1, forgetting]) - low
    high[-1] *= 1 - EDGE
    starts = np.array(STARTS if bounded else STARTS + UNBOUNDED_STARTS).clip(low, high)
    kc, x = np.repeat(np.arange(n_kcs), len(starts)), np.tile(starts, (n_kcs, 1))
    value, gradient, information = _expand(tries, counted, kc, x)
    damping, going = np.full(len(x), 1e-2), np.arange(len(x))
    for _ in range(MAX_STEPS):
        if not len(going):
            break
        progress(1 - len(going) / len(x), "Fitting BKT")
        step = _step(x[going], gradient[going], information[going], damping[going], low, high)
        trial = (x[going] + step).clip(low, high)
        found = _expand(tries, counted, kc[going], trial)
        gain = found[0] - value[going]
        better = gain >= 0
        for kept, new in zip((x, value, gradient, information), (trial, *found), strict=True):
            kept[going[better]] = new[better]
        damping[going] *= np.where(better, 0.3, 8)
        going = going[np.where(better, gain > TOLERANCE, damping[going] < MOST_DAMPING)]
    best = value.reshape(n_kcs, len(starts)).argmax(axis=1) + len(starts) * np.arange(n_kcs)
    return Fit(x[best], float(value[best].sum()))


def predict(history: History, parameters: Vector) -> Vector:
    """Each row's chance of a right answer given earlier submissions, (n_rows,): the mean over its KCs."""
    tries = Tries.of(history)
    chances = _chances(tries, history.known_until[tries.row], parameters)
    sizes = np.bincount(tries.row, minlength=len(history))
    return np.where(sizes, np.bincount(tries.row, chances, len(history)) / np.maximum(sizes, 1), 0.5)


def _step(
    x: Vector, gradient: Vector, information: Vector, damping: Vector, low: Vector, high: Vector
) -> Vector:
    """Levenberg and Marquardt's step for each fit. A parameter that presses on its bound stays there."""
    free = ~(((x <= low) & (gradient <= 0)) | ((x >= high) & (gradient >= 0)))
    ridge = damping[:, None] * information.diagonal(axis1=1, axis2=2) + EDGE
    system = information * free[:, None] * free[:, :, None] + ridge[:, None] * np.eye(len(PARAMETERS))
    return np.linalg.solve(system, (gradient * free)[:, :, None])[:, :, 0].astype(float)


@kernel
def _expand(tries: Tries, counted: NDArray, kcs: NDArray, parameters: NDArray) -> tuple[NDArray, ...]:
    """The log likelihood, its gradient and the Fisher information, for each pair of a KC and parameters."""
    bounds, _, student, correct = tries
    values, gradients = np.zeros(len(kcs)), np.zeros((len(kcs), 5))
    informations = np.zeros((len(kcs), 5, 5))
    for at, kc in enumerate(kcs):
        prior, learn, guess, slip, forget = parameters[at]
        gap, kept = 1 - slip - guess, 1 - forget - learn
        gradient, information = np.zeros(5), np.zeros((5, 5))
        last, product, value = -1, 1.0, 0.0
        known, d = prior, (1.0, 0.0, 0.0, 0.0, 0.0)  # d: the derivatives of `known`
        for entry in range(np.uint64(bounds[kc]), np.uint64(bounds[kc + 1])):
            if student[entry] != last:
                last, known, d = student[entry], prior, (1.0, 0.0, 0.0, 0.0, 0.0)
            right, sign = guess + gap * known, 2.0 * correct[entry] - 1
            p = gap * d[0], gap * d[1], gap * d[2] + 1 - known, gap * d[3] - known, gap * d[4]  # of `right`
            seen, if_known = 0.5 + sign * (right - 0.5), 0.5 + sign * (0.5 - slip)
            weight = 1 / (right * (1 - right))
            inverse = weight * (1 - seen)
            if counted[entry]:
                product *= seen
                if product < 1e-200:  # one logarithm serves many entries
                    value, product = value + np.log(product), 1.0
                for i in range(5):
                    gradient[i] += sign * inverse * p[i]
                    for j in range(i + 1):
                        information[i, j] += weight * p[i] * p[j]
            after = known * if_known * inverse
            a, b = kept * if_known * inverse, kept * after * sign * inverse
            d = (
                a * d[0] - b * p[0],
                a * d[1] - b * p[1] + 1 - after,
                a * d[2] - b * p[2],
                a * d[3] - b * p[3] - kept * known * sign * inverse,
                a * d[4] - b * p[4] - after,
            )
            known = learn + kept * after
        values[at] = value + np.log(product)
        for i in range(5):
            gradients[at, i] = gradient[i]
            for j in range(5):
                informations[at, i, j] = information[max(i, j), min(i, j)]
    return values, gradients, informations


@kernel
def _chances(tries: Tries, submission: NDArray, parameters: NDArray) -> NDArray:
    """Each entry's chance of a right answer, from what was known before its submission."""
    bounds, _, student, correct = tries
    chances = np.empty(len(student))
    for kc in range(len(bounds) - 1):
        prior, learn, guess, slip, forget = parameters[kc]
        known = prior
        for entry in range(bounds[kc], bounds[kc + 1]):
            goes_on = entry > bounds[kc] and student[entry] == student[entry - 1]
            known = known if goes_on else prior
            right = guess + (1 - slip - guess) * known
            together = goes_on and submission[entry] == submission[entry - 1]
            chances[entry] = chances[entry - 1] if together else right
            after = known * (1 - slip) / right if correct[entry] else known * slip / (1 - right)
            known = learn + (1 - forget - learn) * after
    return chances
