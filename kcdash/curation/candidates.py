"""Splits, merges and retags worth trying, and names for the KCs that they make.

They come from content and from other KC models, and none from outcomes.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Literal

import numpy as np

from kcdash import language
from kcdash.curation.apply import LONGEST_NAME
from kcdash.curation.content_space import ContentSpace
from kcdash.domain.kc_model import KCModel
from kcdash.words import listed, shorten, unused

NEIGHBOURS = 2
# Cosines between questions, with what the whole course shares taken out.
LEAST_COSINE = 0.2  # from here a question is on the subject of a KC
DISTINCT, ALIKE = 0.5, 0.6  # two sets of questions may be split below the first, and merged above the second
ON_SUBJECT = 0.8  # the share of a merged KC's questions that must be on the other's subject
FEWEST_QUESTIONS = 2  # a part of one question could show no transfer
FACTORS_A_KC = 4
FITTING_NAMES = 3  # a question stays in a KC whose name is among this many that suit it best

Proposer = Literal["content", "model", "students"]
KEY_WORDS = 2
BROADER = 4  # times as many items
# A KC or a word marks a part off if the share of the part's items that have it is this far above the rest's.
LEAST_CONTRAST = 0.5


@dataclass(frozen=True)
class Candidate:
    """Items leave the KC `source`: some for a new KC (split), or all (merge) or one (retag) for `target`."""

    kind: Literal["split", "merge", "retag"]
    items: tuple[int, ...]
    source: int
    target: int | None
    proposer: Proposer = "content"
    label: str = ""  # what the model that proposed it calls the part that a split takes off

    @property
    def kcs(self) -> tuple[int, ...]:
        return (self.source,) if self.target is None else (self.target, self.source)

    def parts(self, model: KCModel) -> list[tuple[int, ...]]:
        """The items of the KCs that it changes, afterwards, in an order that ignores their ids."""
        staying = {*model.items_of[self.source]} - {*self.items}
        joined = {*self.items, *(() if self.target is None else model.items_of[self.target])}
        return sorted(tuple(sorted(part)) for part in (staying, joined) if part)


def candidates(space: ContentSpace, others: Sequence[KCModel], groups: np.ndarray) -> list[Candidate]:
    """Distinct changes to `space.model`. `groups` has each item's question. Approved KCs are left alone."""
    model = space.model
    found = chain(
        _from_content(space), *(_from_model(model, other) for other in others if len(other.kcs) > 1)
    )
    distinct: dict[object, Candidate] = {}
    for candidate in found:
        if any(model.kcs[kc].approved for kc in candidate.kcs) or not makes_sense(candidate, space):
            continue
        if candidate.kind == "split":
            parts = candidate.parts(model)
            if len(parts) == 2 and all(len({*groups[list(part)]}) >= FEWEST_QUESTIONS for part in parts):
                distinct.setdefault((candidate.source, *parts), candidate)
        elif candidate.kind == "merge":
            distinct.setdefault(frozenset(candidate.kcs), candidate)
        elif len(model.items_of[candidate.source]) > 1:
            distinct.setdefault((candidate.items, candidate.kcs), candidate)
    return list(distinct.values())


def makes_sense(candidate: Candidate, space: ContentSpace) -> bool:
    """Whether the questions' content bears the change out. Where they have none, it has no say."""
    model, moved = space.model, space.with_content(candidate.items)
    staying = space.with_content({*model.items_of[candidate.source]} - {*candidate.items})
    if candidate.target is None:
        # Another model's labels may mark a difference that the vectors miss.
        return candidate.proposer == "model" or space.cosine_of(moved, staying) < DISTINCT
    joined = space.with_content(model.items_of[candidate.target])
    if not (moved and joined):
        return True
    if candidate.kind == "merge":
        on_subject = np.mean([space.cosine_of([item], joined) >= LEAST_COSINE for item in moved])
        least = LEAST_COSINE if candidate.proposer == "model" else ALIKE
        return bool(on_subject >= ON_SUBJECT) and space.cosine_of(moved, joined) >= least
    # Questions on sibling skills read alike, so the KCs' names must agree. One of several tags marks a
    # detail, such as an operator, of which a question's vector shows little.
    (item,) = moved
    names = space.kcs_by_name(item)[:FITTING_NAMES]
    return (
        len(model.tags[item]) == 1
        and (not names or (candidate.target == names[0] and candidate.source not in names))
        and space.cosine_of(moved, joined) >= max(LEAST_COSINE, space.cosine_of(moved, staying))
    )


def _from_content(space: ContentSpace) -> Iterator[Candidate]:
    model = space.model
    for kc in space.kcs:
        if leaving := space.smaller_half(kc):
            yield Candidate("split", leaving, kc, None)
        yield from _merges(model, kc, space.nearest_kcs(kc, NEIGHBOURS), "content")
    for item, kcs in model.tags.items():
        for target, cosine in space.kcs_near_item(item, NEIGHBOURS):
            for source in kcs:
                if cosine >= max(LEAST_COSINE, space.fit_of(item, source)):
                    yield Candidate("retag", (item,), source, target)


def _from_model(model: KCModel, other: KCModel) -> Iterator[Candidate]:
    """Split by the other model's KCs, as Learning Factors Analysis does, and join what it keeps together."""
    under: dict[int, list[int]] = defaultdict(list)  # our KCs that lie mostly within each of theirs
    for kc, items in model.items_of.items():
        factors = Counter(factor for item in items for factor in other.tags.get(item, ()))
        for factor, size in factors.most_common(FACTORS_A_KC):
            leaving = tuple(item for item in items if factor in other.tags.get(item, ()))
            yield Candidate("split", leaving, kc, None, "model", other.kcs[factor].name)
            if 2 * size > len(items):
                under[factor].append(kc)
    for siblings in under.values():
        # Ids follow the course, so neighbours in this list are neighbours there.
        for place, kc in enumerate(siblings, 1):
            yield from _merges(model, kc, siblings[place : place + NEIGHBOURS], "model")
    for item, kcs in model.tags.items():
        homes = [kc for factor in other.tags.get(item, ()) for kc in under.get(factor, ())]
        targets = sorted({*homes} - {*kcs}, key=lambda kc: (-len(model.items_of[kc]), kc))[:NEIGHBOURS]
        for source in (kc for kc in kcs if kc not in homes):
            yield from (Candidate("retag", (item,), source, kc, "model") for kc in targets)


def _merges(model: KCModel, kc: int, partners: Iterable[int], proposer: Proposer) -> Iterator[Candidate]:
    for partner in partners:
        larger, smaller = sorted((kc, partner), key=lambda member: -len(model.items_of[member]))
        yield Candidate("merge", model.items_of[smaller], smaller, larger, proposer)


def distinction(
    model: KCModel, kc: int, leaving: Sequence[int], texts: Mapping[int, str], spoken: str
) -> str:
    """What marks some of a KC's items off from the rest: another KC that they have, or key words, or nothing.

    `texts` has the items' questions, in the language `spoken`.
    """
    staying = sorted({*model.items_of[kc]} - {*leaving})

    def marks(of_item: Mapping[int, set[str]], tie_break: Callable[[str], float]) -> list[str]:
        gone, kept = (Counter(mark for item in part for mark in of_item[item]) for part in (leaving, staying))
        lead = {mark: gone[mark] / len(leaving) - kept[mark] / len(staying) for mark in gone}
        clear = (mark for mark in lead if lead[mark] >= LEAST_CONTRAST)
        return sorted(clear, key=lambda mark: (-lead[mark], tie_break(mark), mark))

    def terms(text: str) -> set[str]:
        found = filter(language.is_word, language.tokens(text.lower(), spoken))
        return {word for word in found if language.frequency(word, spoken) < language.FUNCTION_WORD}

    items, sizes = model.items_of[kc], {model.kcs[one].name: len(own) for one, own in model.items_of.items()}
    names = {item: {model.kcs[one].name for one in model.tags[item]} for item in items}
    if other_kcs := marks(names, lambda name: -sizes[name]):
        return other_kcs[0]
    words = {item: terms(texts.get(item, "")) for item in items}
    return ", ".join(marks(words, lambda word: language.frequency(word, spoken))[:KEY_WORDS])


def split_name(model: KCModel, kc: int, label: str) -> str:
    """A free name for the part of a KC that has that label."""
    name = f"{model.kcs[kc].name} ({label})" if label else model.kcs[kc].name
    return unused(shorten(name, LONGEST_NAME - 5), {other.name for other in model.kcs.values()})


def merged_name(model: KCModel, target: int, source: int) -> str | None:
    """Both names, or None if the target is a broader KC that the source's items all have already."""
    items, both = model.items_of[source], [model.kcs[kc].name for kc in (target, source)]
    if {*items} <= {*model.items_of[target]} and len(model.items_of[target]) >= BROADER * len(items):
        return None
    names = [part for name in both for part in re.split(r"(?:, | and )(?![^(]*\))", name)]
    name = shorten(listed(list(dict.fromkeys(names))), LONGEST_NAME - 5)
    return unused(name, {other.name for other in model.kcs.values()} - {*both})
