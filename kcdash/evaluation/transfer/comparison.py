"""Whether one KC model's transfer is really higher than another's."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from kcdash.evaluation.transfer.results import PER_RESPONSES, Transfer, critical_value, rate_and_error

Outcome = Literal["better", "worse", "too close to tell", "too few answers to tell"]
Strength = Literal["no", "weak", "moderate", "strong"]

# With fewer, the spread of the students' own sums is too rough a guide to chance.
FEWEST_STUDENTS = 10
STRONG_CONFIDENCE = 0.997  # three standard errors
# A real difference is this share of the higher transfer, and no less than the weakest experts' models earn.
REAL_SHARE, LEAST_REAL_DIFFERENCE = 0.5, 0.1
LIKELY_WIN = 2.8  # a true lead of this many standard errors shows 8 times in 10
TYPICAL_SKILL_WEIGHT = 0.6  # that of a sound model on a real course


@dataclass(frozen=True)
class Difference:
    """The first model's transfer less the second's, in nats per 1,000 responses, with its 95% interval.

    It is "too close to tell" if the interval holds 0 and rules out a real difference either way.
    """

    difference: float
    low: float
    high: float
    evidence: float  # the difference in standard errors; 0 where there is none
    outcome: Outcome
    students: int
    responses: int

    @property
    def strength(self) -> Strength:
        return evidence_strength(self.evidence, self.students)


def compare(a: Transfer, b: Transfer) -> Difference:
    """How `a` does against `b`. Both must come from one base model and the same scored rows."""
    if not np.array_equal(a.counts, b.counts):
        raise ValueError(
            f"Transfer is compared on the same rows, but got {a.responses} and {b.responses} responses."
        )
    difference, spread = rate_and_error(a.gains - b.gains, a.counts)
    error = float(np.hypot(spread, PER_RESPONSES * _chance_gap(a, b) / max(a.responses, 1)))
    margin = critical_value(a.students) * error
    outcome: Outcome = "too few answers to tell"
    if a.students >= FEWEST_STUDENTS:
        if abs(difference) > margin:
            outcome = "better" if difference > 0 else "worse"
        elif abs(difference) + margin < real_difference(a, b):
            outcome = "too close to tell"
    evidence = difference / error if error else 0.0
    return Difference(
        difference, difference - margin, difference + margin, evidence, outcome, a.students, a.responses
    )


def real_difference(a: Transfer, b: Transfer) -> float:
    """The smallest difference between the two that would matter."""
    return max(REAL_SHARE * max(a.value, b.value), LEAST_REAL_DIFFERENCE)


def growth_needed(a: Transfer, b: Transfer) -> float:
    """About how many times as many students a verdict would take. 0 if there is one."""
    found = compare(a, b)
    if found.outcome != "too few answers to tell":
        return 0.0
    size, margin = abs(found.difference), found.high - found.difference
    # The interval narrows with the root of the students, until it excludes 0 or a real difference.
    growth = (margin / max(size, real_difference(a, b) - size)) ** 2
    if not (a.low or b.low) and (information := np.square(a.skill_scores - b.skill_scores).sum()):
        # The figures are mostly noise, so suppose that one model is sound. It would lead by half its weight
        # times the root of the information, in standard errors.
        growth = (2 * LIKELY_WIN / TYPICAL_SKILL_WEIGHT) ** 2 / information
    return float(max(growth, 2, FEWEST_STUDENTS / max(found.students, 1)))


def evidence_strength(evidence: float, students: int) -> Strength:
    """The word for evidence in standard errors, either way. "weak" is within the 95% interval."""
    if not evidence or students < FEWEST_STUDENTS:
        return "no"
    if abs(evidence) > critical_value(students, STRONG_CONFIDENCE):
        return "strong"
    return "moderate" if abs(evidence) > critical_value(students) else "weak"


def _chance_gap(a: Transfer, b: Transfer) -> float:
    """The standard deviation, in nats, of the gap between two gains that are both due to chance alone.

    The students' own sums miss it, since a gain near 0 has no spread. Each gain is then half the square of a
    normal variable, and the two variables correlate as the models' skills do.
    """
    if not (a.skill_scores.any() and b.skill_scores.any()):
        return 1.0
    ours, theirs = a.skill_scores, b.skill_scores
    shared = float((ours @ theirs) ** 2 / ((ours @ ours) * (theirs @ theirs)))
    return max(1 - shared, 0) ** 0.5
