"""What the transfer functions return: plain arrays and numbers, which can be read without numba."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

Vector = NDArray[np.float64]

CONFIDENCE = 0.95
PER_RESPONSES = 1000
# Half of chi-squared's 95th percentile: a gain in log likelihood this small can always go unnoticed.
UNNOTICED_GAIN = 1.92


class Runs(NamedTuple):
    """Sequences of one student's rows in first-attempt order. Run n is `rows[bounds[n]:bounds[n + 1]]`.

    Summing over a row's predecessors in all its runs, times each run's sign, gives a sum over the student's
    earlier responses that share neither its problem nor its question.
    """

    rows: NDArray[np.int32]
    bounds: NDArray[np.int64]
    signs: NDArray[np.int8]


@dataclass(frozen=True, eq=False)
class BaseModel:
    """What is known of each response without any KC. Arrays by row follow the fitted `Responses`."""

    student: NDArray[np.int32]
    item: NDArray[np.int32]
    correct: NDArray[np.int8]
    residual: Vector  # by row: the outcome less p, its chance given the item and the student's record
    weight: Vector  # by row: p * (1 - p)
    logit: Vector  # by row: the prediction to beat, which also knows Single-KC and Course-order
    features: NDArray[np.float32]  # (n_rows, n_features) of that prediction
    problems: NDArray[np.int32]  # by item id
    questions: NDArray[np.int32]  # by item id
    runs: Runs
    n_students: int

    def __len__(self) -> int:
        return len(self.correct)

    @property
    def n_items(self) -> int:
        return len(self.problems)


@dataclass(frozen=True, eq=False)
class Transfer:
    """A KC model's gain in log likelihood over the base model. Arrays have one entry for each student."""

    gains: Vector  # in nats, over the student's scored responses
    counts: NDArray[np.int64]  # scored responses
    skill_scores: Vector  # the slope of the student's log likelihood in the weight of skill, at weight 0
    skill_weight: float
    practice_weight: float

    @property
    def students(self) -> int:
        return int(np.count_nonzero(self.counts))

    @property
    def responses(self) -> int:
        return int(self.counts.sum())

    @property
    def value(self) -> float:
        """In nats per 1,000 responses. Never negative."""
        return rate_and_error(self.gains, self.counts)[0]

    @property
    def low(self) -> float:
        return max(self.value - self._margin, 0.0)

    @property
    def high(self) -> float:
        return self.value + max(self._margin, PER_RESPONSES * UNNOTICED_GAIN / max(self.responses, 1))

    @property
    def _margin(self) -> float:
        return critical_value(self.students) * rate_and_error(self.gains, self.counts)[1]


class Cohesion(NamedTuple):
    """Whether a student who beats expectation on one of a KC's questions does so on its others."""

    finding: Literal["hangs together", "no sign", "too few answers", "one question"]
    covariance: float  # of a student's surprises on two of its questions, in squared logits
    low: float
    high: float
    evidence: float  # the covariance in standard errors
    students: int  # who answered two of its questions or more
    misfit: int | None  # an item that clearly does not go with the rest, though those go together


def rate_and_error(sums: Vector, counts: NDArray[np.int64]) -> tuple[float, float]:
    """The total of the students' `sums` per 1,000 responses, and its standard error over students."""
    students, responses = np.count_nonzero(counts), max(int(counts.sum()), 1)
    rate = sums.sum() / responses
    if students < 2:
        return float(PER_RESPONSES * rate), float(PER_RESPONSES * abs(rate))
    variance = np.square(sums - rate * counts).sum() * students / (students - 1)
    return float(PER_RESPONSES * rate), float(PER_RESPONSES * np.sqrt(variance) / responses)


def critical_value(students: int, confidence: float = CONFIDENCE) -> float:
    """Half the width of a two-sided interval in standard errors, by Student's t."""
    from scipy.special import stdtrit

    return float(stdtrit(max(students - 1, 1), (1 + confidence) / 2))


class Estimate(NamedTuple):
    """Transfer in nats per 1,000 responses, with its 95% interval."""

    transfer: float
    low: float
    high: float

    @classmethod
    def of(cls, found: Transfer) -> "Estimate":
        return cls(found.value, found.low, found.high)
