"""Transfer as three numbers, for a point of a curve."""

from typing import NamedTuple

from kcdash.evaluation.transfer.results import Transfer


class Estimate(NamedTuple):
    """Transfer in nats per 1,000 responses, with its 95% interval."""

    transfer: float
    low: float
    high: float

    @classmethod
    def of(cls, found: Transfer) -> "Estimate":
        return cls(found.value, found.low, found.high)
