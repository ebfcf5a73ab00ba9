"""What a learner model is given to score a KC model."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from kcdash.domain.responses import Responses
from kcdash.domain.tagging import Tagging
from kcdash.progress import Progress

if TYPE_CHECKING:
    from kcdash.evaluation.verdict import HeldOutErrors


@dataclass(frozen=True)
class Task:
    responses: Responses
    groups: NDArray[np.int32]  # by item id: equal for items that share a question
    tagging: Tagging
    rows: NDArray[np.bool_]  # by response: those to score. The others count only as practice
    held_out: Callable[[Progress], HeldOutErrors]  # afm-shrunk's, which the verdict shares
