"""Splits and merges worth trying. They come from content and from other KC models, never from outcomes."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np

from kcdash.curation.content_space import ContentSpace
from kcdash.domain.kc_model import KCModel

NEIGHBOURS = 2
LEAST_COSINE = 0.2
FEWEST_QUESTIONS = 2  # a smaller half could never be tested on a question that it has not seen
FACTORS_A_KC = 4


@dataclass(frozen=True)
class Candidate:
    """One KC that becomes two parts, or two that become one."""

    kcs: tuple[int, ...]
    parts: tuple[tuple[int, ...], ...]  # the items of each new KC
    source: str  # the other model's name, or empty for content
    label: str = ""  # what that model calls the part that leaves
    support: float = 0.5  # from 0 to 1: how far the questions' content bears it out

    @property
    def is_split(self) -> bool:
        return len(self.parts) == 2


def candidates(space: ContentSpace, others: Sequence[KCModel], groups: np.ndarray) -> list[Candidate]:
    """Approved KCs are left alone."""
    model = space.model
    found = chain(
        _from_content(space), *(_from_model(model, other) for other in others if len(other.kcs) > 1)
    )
    distinct: dict[object, Candidate] = {}
    for candidate in found:
        testable = all(len(set(groups[list(part)])) >= FEWEST_QUESTIONS for part in candidate.parts)
        if testable and not any(model.kcs[kc].approved for kc in candidate.kcs):
            distinct.setdefault((frozenset(candidate.kcs), frozenset(candidate.parts)), candidate)
    return [_supported(space, candidate) for candidate in distinct.values()]


def _supported(space: ContentSpace, candidate: Candidate) -> Candidate:
    first, second = (
        candidate.parts if candidate.is_split else (space.model.items_of[kc] for kc in candidate.kcs)
    )
    apart = space.apartness(first, second)
    return (
        candidate if apart is None else replace(candidate, support=apart if candidate.is_split else 1 - apart)
    )


def _from_content(space: ContentSpace) -> Iterator[Candidate]:
    for kc in space.kcs:
        if halves := space.halves(kc):
            yield Candidate((kc,), halves, "")
        near = [other for other, cosine in space.nearest_kcs(kc, NEIGHBOURS) if cosine >= LEAST_COSINE]
        yield from _merges(space.model, kc, near, "")


def _from_model(model: KCModel, other: KCModel) -> Iterator[Candidate]:
    """Split by the other model's KCs, as Learning Factors Analysis does, and merge what it keeps together."""
    under: dict[int, list[int]] = defaultdict(list)
    for kc, items in model.items_of.items():
        factors = Counter(factor for item in items for factor in other.tags.get(item, ()))
        for factor, size in factors.most_common(FACTORS_A_KC):
            leaving = tuple(item for item in items if factor in other.tags.get(item, ()))
            staying = tuple(item for item in items if factor not in other.tags.get(item, ()))
            yield Candidate((kc,), (staying, leaving), other.name, other.kcs[factor].name)
            if 2 * size > len(items):
                under[factor].append(kc)
    for kcs in under.values():
        # Ids follow the course, so neighbours in this list are neighbours there.
        for place, kc in enumerate(kcs, 1):
            yield from _merges(model, kc, kcs[place : place + NEIGHBOURS], other.name)


def _merges(model: KCModel, kc: int, partners: Iterable[int], source: str) -> Iterator[Candidate]:
    for partner in partners:
        larger_first = sorted((kc, partner), key=lambda member: -len(model.items_of[member]))
        united = tuple(sorted({*model.items_of[kc], *model.items_of[partner]}))
        yield Candidate(tuple(larger_first), (united,), source)
