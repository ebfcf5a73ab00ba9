"""Everything that shapes a course's clusters. Whether students answered correctly is no part of it."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from kcdash.clustering.vectors import Indices
from kcdash.domain.kc_model import KCModel
from kcdash.domain.question import RawKC


@dataclass(frozen=True, eq=False)
class Corpus:
    """Questions and raw KCs are known by their rows here."""

    texts: Sequence[str]  # of the questions
    units: Indices  # each question's place in the hierarchy, as a number
    positions: NDArray[np.float64]  # when students meet each question, from 0 to 1; NaN if none has
    question_of: Mapping[int, int]  # by item id
    raw_kcs: Sequence[RawKC]
    owners: Indices  # each raw KC's question
    aside: Sequence[str]  # why each raw KC is set aside, or ""

    @cached_property
    def active(self) -> Indices:
        """The raw KCs that are not set aside."""
        return np.flatnonzero([not reason for reason in self.aside])

    @cached_property
    def asked(self) -> Indices:
        """The questions that have an item."""
        return np.unique(np.fromiter(self.question_of.values(), int))

    @cached_property
    def ids(self) -> NDArray[np.int64]:
        return np.array([raw.id for raw in self.raw_kcs], np.int64)

    @cached_property
    def content_only(self) -> "Corpus":
        """The questions' texts and their raw KCs, with nothing of items, students or what is set aside."""
        n = len(self.texts)
        unplaced = np.zeros(n, int), np.full(n, np.nan)
        return Corpus(self.texts, *unplaced, {}, self.raw_kcs, self.owners, [""] * len(self.raw_kcs))

    def raw_kcs_of(self, model: KCModel) -> dict[int, list[RawKC]]:
        """Each KC's raw KCs or, for a topic or a person's label, those of its questions."""
        by_id, by_question = {}, defaultdict(list)
        for row in self.active:
            by_id[self.raw_kcs[row].id] = self.raw_kcs[row]
            by_question[self.owners[row]].append(self.raw_kcs[row])
        found = {}
        for kc_id, kc in model.kcs.items():
            questions = dict.fromkeys(self.question_of.get(item) for item in model.items_of[kc_id])
            own = [by_id[raw_kc] for raw_kc in sorted(kc.raw_kcs) if raw_kc in by_id]
            found[kc_id] = own or [raw for question in questions for raw in by_question[question]]
        return found
