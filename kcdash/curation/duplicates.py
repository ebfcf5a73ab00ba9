"""Pairs of KCs that look like one, going by their items, their questions and the drafting students."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from kcdash.curation import edits
from kcdash.curation.concerns import RELATED_COSINE, Concern, Facts
from kcdash.domain.kc_model import KC, KCModel
from kcdash.words import count

SAME_ITEMS_SHARE = 0.9
DUPLICATE_COSINE = 0.85  # enough if one name holds the other, unless the students tell the two apart
SIMILAR_COSINE = 0.65  # enough if students do alike on both
FEWEST_STUDENTS = 30
CLEAR_STANDARD_ERRORS = 3


def near_duplicates(facts: Facts) -> Iterator[Concern]:
    model = facts.model
    named_alike = {frozenset(pair) for kcs in namesakes(model) for pair in pairwise(kcs)}
    pairs = set(named_alike)
    for kc, items in model.items_of.items():
        similar = [other for other, cosine in facts.space.nearest_kcs(kc, 1) if cosine >= SIMILAR_COSINE]
        overlapping = model.tags[items[0]] if items else ()
        pairs |= {frozenset((kc, other)) for other in (*similar, *overlapping) if other != kc}
    for pair in sorted(pairs, key=sorted):
        kept, taken_in = sorted(
            pair, key=lambda kc: (not model.kcs[kc].approved, -len(model.items_of[kc]), kc)
        )
        if evidence := _evidence(facts, kept, taken_in, same_words=pair in named_alike):
            reason = f"{facts.name(kept)} and {facts.name(taken_in)} look like the same KC."
            united = tuple(sorted({*model.items_of[kept], *model.items_of[taken_in]}))
            fix = (edits.Merge((kept, taken_in)),)
            yield Concern(
                "Near-duplicate", reason, evidence, united, taken_in, "Merge them", fix, (*sorted(pair),)
            )


def namesakes(model: KCModel) -> list[list[int]]:
    """Groups of KCs whose names have the same words."""
    by_words = defaultdict(list)
    for kc_id, kc in model.kcs.items():
        by_words[_name_words(kc)].append(kc_id)
    return [kcs for kcs in by_words.values() if len(kcs) > 1]


def _name_words(kc: KC) -> frozenset[str]:
    # A generated name ends in a number only because it was taken. A person's "Unit 2" means it.
    name = re.sub(r" \d+$", "", kc.name) if kc.raw_kcs and not kc.edited else kc.name
    return frozenset(word.removesuffix("s") for word in re.findall(r"[^\s_,:()-]+", name.casefold()))


def _evidence(facts: Facts, first: int, second: int, *, same_words: bool) -> str:
    """Why the two look like one KC. Empty if they do not."""
    items, others = facts.model.items_of[first], facts.model.items_of[second]
    both, either = len({*items} & {*others}), len({*items, *others})
    if both >= max(SAME_ITEMS_SHARE * either, 2):
        return f"They share {both:,} of their {count(either, 'item')}."
    # A namer gives like names to unlike groups. A person who does so has spelled one KC in two ways.
    if same_words and not (facts.model.kcs[first].raw_kcs and facts.model.kcs[second].raw_kcs):
        return "Their names have the same words."
    cosine = facts.space.cosine_between(first, second)
    if both or cosine < (RELATED_COSINE if same_words else SIMILAR_COSINE):
        return ""
    alike = f"Their questions are {cosine:.0%} alike."
    correlation, students = _correlation(facts.surprises(items), facts.surprises(others))
    if students >= FEWEST_STUDENTS:
        standard_errors = np.arctanh(min(correlation, 0.999)) * np.sqrt(students - 3)
        if standard_errors >= CLEAR_STANDARD_ERRORS:
            return (
                f"{alike} Those who do better than expected on one also do so on the other "
                f"(correlation {correlation:.2f}, over {students:,} of the drafting half of the students)."
            )
        if standard_errors < 1 and all(_hangs_together(facts, kc) for kc in (first, second)):
            return ""
    # Questions on sibling skills, such as adding and subtracting, differ by a word. So the names must agree.
    shorter, longer = sorted((_name_words(facts.model.kcs[kc]) for kc in (first, second)), key=len)
    if shorter <= longer and cosine >= (SIMILAR_COSINE if same_words else DUPLICATE_COSINE):
        names = "Their names have the same words" if same_words else "One name is part of the other"
        return f"{alike} {names}. Students' answers neither confirm nor refute it."
    return ""


def _correlation(first: np.ndarray, second: np.ndarray) -> tuple[float, int]:
    """Pearson's, over the students who have both values, and their number. 0 if either does not vary."""
    known = ~np.isnan(first + second)
    first, second = first[known], second[known]
    if len(first) < FEWEST_STUDENTS or not (np.ptp(first) and np.ptp(second)):
        return 0.0, len(first)
    return max(float(np.corrcoef(first, second)[0, 1]), -0.999), len(first)


def _hangs_together(facts: Facts, kc: int) -> bool:
    found = facts.cohesion().get(kc)
    return found is not None and found.finding == "hangs together"
