"""What a learner model is given to score a KC model."""

from collections.abc import Callable
from dataclasses import dataclass

from kcdash.evaluation.cohort import TaggedResponses
from kcdash.evaluation.error_difference import HeldOutErrors
from kcdash.progress import Progress


@dataclass(frozen=True, eq=False)
class Task(TaggedResponses):
    held_out: Callable[[Progress], HeldOutErrors]  # afm-shrunk's, which the verdict shares
