"""A course's questions and raw KCs, as clustering sees them. Students' answers are no part of it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from kcdash.domain.question import RawKC
from kcdash.embeddings.vectors import Indices


@dataclass(frozen=True, eq=False)
class Corpus:
    """Questions and raw KCs are known by their rows here."""

    texts: Sequence[str]  # of the questions, with a sentence a line
    titles: Sequence[str]
    language: str  # its ISO 639-1 code
    units: Indices  # each question's place in the hierarchy, as a number
    question_of: Mapping[int, int]  # by item id
    raw_kcs: Sequence[RawKC]
    owners: Indices  # each raw KC's question
    aside: Sequence[str]  # why each raw KC is set aside, or ""
    is_listed: bool = False  # whether the raw KCs are a skill list's, so that those of one name are one KC
    untagged: frozenset[int] = frozenset()  # items that the list has no skill for, and that get no KC

    @classmethod
    def of_texts(cls, texts: Sequence[str], language: str) -> "Corpus":
        """Questions that have no items or raw KCs."""
        n = len(texts)
        return cls(texts, [""] * n, language, np.zeros(n, int), {}, [], np.zeros(0, int), [])

    @cached_property
    def active(self) -> Indices:
        """The raw KCs that are not set aside."""
        return np.flatnonzero([not reason for reason in self.aside])

    @cached_property
    def asked(self) -> Indices:
        """The questions that have an item."""
        return np.unique(np.fromiter(self.question_of.values(), int))

    @cached_property
    def skills(self) -> Indices:
        """For each raw KC that is not set aside, a number from 0 that is equal for those of one name."""
        numbers: dict[str, int] = {}
        names = (self.raw_kcs[row].name.casefold() for row in self.active)
        return np.array([numbers.setdefault(name, len(numbers)) for name in names], int)

    @cached_property
    def ids(self) -> NDArray[np.int64]:
        return np.array([raw.id for raw in self.raw_kcs], np.int64)

    @cached_property
    def content_only(self) -> "Corpus":
        """The questions' texts and their raw KCs, with nothing of items, students or what is set aside."""
        bare = Corpus.of_texts(self.texts, self.language)
        none_aside = [""] * len(self.raw_kcs)
        return replace(
            bare, raw_kcs=self.raw_kcs, owners=self.owners, aside=none_aside, is_listed=self.is_listed
        )
