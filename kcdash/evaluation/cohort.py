"""The students on whom KC models are scored, and a KC model laid over their responses."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Literal

import numpy as np
from numpy.typing import NDArray

from kcdash.digest import fingerprint
from kcdash.domain.responses import Responses
from kcdash.domain.tagging import Tagging
from kcdash.evaluation.error_difference import HeldOutErrors
from kcdash.progress import Progress

if TYPE_CHECKING:
    from kcdash.evaluation.transfer.results import BaseModel, Transfer
    from kcdash.evaluation.unseen import UnseenItems

Students = Literal["all", "drafting", "test"]
TRANSFERS_KEPT = 32


@dataclass(frozen=True, eq=False)
class Cohort:
    """Some students' responses, with what all KC models share when they are scored on them."""

    responses: Responses
    groups: NDArray[np.int32]  # by item id: equal for items that share a question
    problems: NDArray[np.int32]  # by item id: equal for the steps of one problem

    @cached_property
    def base(self) -> BaseModel:
        """The model without KCs, against which transfer is measured."""
        from kcdash.evaluation.transfer.base import fit_base

        return fit_base(self.responses, self.problems, self.groups)

    @cached_property
    def recent_transfers(self) -> dict[str, Transfer]:
        """The newest last. After an edit, the rival and the model before it need no scoring again."""
        return {}

    @cached_property
    def unseen(self) -> UnseenItems:
        """The folds of questions behind the error on unseen questions."""
        from kcdash.evaluation.unseen import UnseenItems

        return UnseenItems(self.responses, self.groups)


@dataclass(frozen=True, eq=False)
class TaggedResponses:
    """All that a score may depend on."""

    cohort: Cohort
    tagging: Tagging  # over the cohort's responses
    rows: NDArray[np.bool_]  # by response: those to score. The others count only as history

    @cached_property
    def n_rows(self) -> int:
        return int(np.count_nonzero(self.rows))

    @cached_property
    def outcomes_vary(self) -> bool:
        """Whether the rows hold both right and wrong answers, without which nothing can be scored."""
        return 0 < int(self.cohort.responses.correct[self.rows].sum()) < self.n_rows

    def transfer(self) -> Transfer:
        from kcdash.evaluation.transfer.gain import transfer
        from kcdash.evaluation.transfer.results import Transfer

        if not self.outcomes_vary:
            answers = self.cohort.responses
            counts = np.bincount(answers.student[self.rows], minlength=answers.n_students)
            return Transfer(np.zeros(len(counts)), counts, np.zeros(len(counts)), 0.0, 0.0)
        recent, key = self.cohort.recent_transfers, fingerprint([self.tagging, np.packbits(self.rows)])
        found = recent.pop(key, None) or transfer(self.cohort.base, self.tagging, self.rows)
        recent[key] = found
        for old in list(recent)[:-TRANSFERS_KEPT]:
            recent.pop(old, None)
        return found


@dataclass(frozen=True, eq=False)
class Task(TaggedResponses):
    """What a learner model is given to score a KC model."""

    held_out: Callable[[Progress], HeldOutErrors]  # afm-shrunk's, which the verdict shares
