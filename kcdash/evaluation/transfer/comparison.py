"""Whether one KC model's transfer is really higher than another's."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from kcdash.evaluation.transfer.results import Transfer, critical_value, rate_and_error

Outcome = Literal["better", "worse", "too close to tell", "too few answers to tell"]
Strength = Literal["no", "weak", "moderate", "strong"]

# With fewer, the spread of the students' own sums is too rough a guide to chance.
FEWEST_STUDENTS = 10
STRONG_CONFIDENCE = 0.997  # three standard errors
NINE_IN_TEN = 1.28  # the normal distribution's 90th percentile


@dataclass(frozen=True)
class Difference:
    """The first model's transfer less the second's, in nats per 1,000 responses, with its 95% interval."""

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
    difference, error = rate_and_error(a.gains - b.gains, a.counts)
    margin = critical_value(a.students) * error
    outcome: Outcome
    if a.students < FEWEST_STUDENTS:
        outcome = "too few answers to tell"
    elif abs(difference) > margin:
        outcome = "better" if difference > 0 else "worse"
    else:
        outcome = "too close to tell" if _could_tell(a, b) else "too few answers to tell"
    evidence = difference / error if error else 0.0
    return Difference(
        difference, difference - margin, difference + margin, evidence, outcome, a.students, a.responses
    )


def evidence_strength(evidence: float, students: int) -> Strength:
    """The word for evidence in standard errors, either way. "weak" is within the 95% interval."""
    if not evidence or students < FEWEST_STUDENTS:
        return "no"
    if abs(evidence) > critical_value(students, STRONG_CONFIDENCE):
        return "strong"
    return "moderate" if abs(evidence) > critical_value(students) else "weak"


def _could_tell(a: Transfer, b: Transfer) -> bool:
    """Whether a model that was exactly right would beat the other 9 times in 10 on this many answers.

    Its skill would have weight 1, or more if either model shows more. It would lead by half the information
    in the difference between the two models' skills, with that information's root as the standard error.
    """
    apart = a.skill_scores - b.skill_scores
    # Models that group the items alike are too close, as long as there is anything to judge them on.
    information = np.square(apart if apart.any() else a.skill_scores).sum()
    weight = max(1.0, a.skill_weight, b.skill_weight)
    return bool(weight * np.sqrt(information) / 2 >= critical_value(a.students) + NINE_IN_TEN)
