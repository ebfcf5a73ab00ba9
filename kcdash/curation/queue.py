"""What deserves an instructor's attention in a KC model, the most responses first."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from kcdash.curation import edits
from kcdash.curation.content_space import ContentSpace
from kcdash.digest import digest
from kcdash.domain.kc_model import KC
from kcdash.evaluation.curves import Curve
from kcdash.words import count

# Cosines, after what the whole course has in common is taken out.
DUPLICATE_COSINE = 0.85
RELATED_COSINE = 0.35
STRAY_MARGIN = 0.25
SAME_ITEMS_SHARE = 0.9
HARDER_BY = 0.25  # in error rate
HARDER_BY_STANDARD_ERRORS = 3
VISIBLE_FALL = 0.03


@dataclass(frozen=True)
class Concern:
    kind: str
    reason: str
    evidence: str
    items: tuple[int, ...]
    kc: int | None = None
    action: str = ""  # what the fix does, for its button
    fix: tuple[edits.Edit, ...] = ()

    @property
    def key(self) -> str:
        """The same after a rename or a new clustering, so that a dismissed concern stays dismissed."""
        return digest(self.kind, sorted(self.items))


@dataclass(frozen=True)
class Facts:
    """The arrays are indexed by item id."""

    space: ContentSpace
    items: Mapping[int, str]  # the course's items, with their titles
    groups: np.ndarray
    responses: np.ndarray
    error_rate: np.ndarray
    predicted_error_rate: np.ndarray  # NaN where there is no prediction
    format_kcs: Collection[int]
    curves: Mapping[int, Curve]
    new_items: Mapping[int, tuple[int, ...]]  # unknown to the model, with the approved KCs that they fit

    def name(self, kc: int) -> str:
        return f"“{self.space.model.kcs[kc].name}”"

    def questions_in(self, items: Sequence[int]) -> int:
        return len(set(self.groups[list(items)].tolist()))


def concerns(facts: Facts) -> list[Concern]:
    """Nothing is raised about a KC that has been approved."""
    model = facts.space.model
    finders = (_format_only, _duplicates, _lone, _strays, _too_hard, _no_learning, _new, _untagged)
    found = chain.from_iterable(find(facts) for find in finders)
    open_concerns = [concern for concern in found if concern.kc is None or not model.kcs[concern.kc].approved]
    return sorted(open_concerns, key=lambda c: (-facts.responses[list(c.items)].sum(), -len(c.items)))


def _format_only(facts: Facts) -> Iterator[Concern]:
    for kc in facts.format_kcs:
        items = facts.space.model.items_of[kc]
        others = sum(len(facts.space.model.tags[item]) > 1 for item in items)
        reason = f"{facts.name(kc)} is about the question format, not the subject."
        evidence = f"{others:,} of its {count(len(items), 'item')} also have another KC."
        yield Concern("Format only", reason, evidence, items, kc, "Delete this KC", (edits.Delete(kc),))


def _duplicates(facts: Facts) -> Iterator[Concern]:
    model = facts.space.model
    evidence: dict[frozenset[int], str] = {}
    first_named: dict[frozenset[str], int] = {}
    for kc, items in model.items_of.items():
        words = _name_words(model.kcs[kc])
        if (namesake := first_named.setdefault(words, kc)) != kc:
            evidence[frozenset((namesake, kc))] = "Their names have the same words."
        neighbours = dict(facts.space.nearest_kcs(kc, 1))
        for other in {*neighbours, *(model.tags[items[0]] if items else ())} - {kc}:
            both = len({*items} & {*model.items_of[other]})
            either = len(items) + len(model.items_of[other]) - both
            if both >= max(SAME_ITEMS_SHARE * either, 2):
                evidence[frozenset((kc, other))] = f"They share {both:,} of their {count(either, 'item')}."
            elif not both and neighbours.get(other, 0) >= DUPLICATE_COSINE:
                evidence.setdefault(
                    frozenset((kc, other)), f"Their questions are {neighbours[other]:.0%} alike."
                )
    for pair, because in evidence.items():
        larger, smaller = sorted(pair, key=lambda kc: (not model.kcs[kc].approved, -len(model.items_of[kc])))
        reason = f"{facts.name(larger)} and {facts.name(smaller)} look like the same KC."
        united = tuple(sorted({*model.items_of[larger], *model.items_of[smaller]}))
        yield Concern(
            "Near-duplicate",
            reason,
            because,
            united,
            smaller,
            "Merge them",
            (edits.Merge((larger, smaller)),),
        )


def _name_words(kc: KC) -> frozenset[str]:
    # A generated name ends in a number only because it was taken. A person's "Unit 2" means it.
    name = re.sub(r" \d+$", "", kc.name) if kc.raw_kcs else kc.name
    return frozenset(word.removesuffix("s") for word in re.findall(r"[^\s_-]+", name.casefold()))


def _lone(facts: Facts) -> Iterator[Concern]:
    for kc, items in facts.space.model.items_of.items():
        if facts.questions_in(items) != 1:
            continue
        reason = f"{facts.name(kc)} has one question, so nobody can be seen to learn it."
        nearest = facts.space.nearest_kcs(kc, 1)
        if nearest and nearest[0][1] >= RELATED_COSINE:
            other, cosine = nearest[0]
            evidence = f"Its question is {cosine:.0%} like those of {facts.name(other)}."
            fix = (edits.Merge((other, kc)),)
            yield Concern("One question", reason, evidence, items, kc, f"Merge into {facts.name(other)}", fix)
        else:
            yield Concern(
                "One question", reason, "No other KC is known to have similar questions.", items, kc
            )


def _strays(facts: Facts) -> Iterator[Concern]:
    space = facts.space
    by_question: dict[tuple[int, int, int], list[int]] = defaultdict(list)
    evidence = {}
    for item, kcs in space.model.tags.items():
        if item not in facts.items or not (nearest := space.nearest_to_item(item)):
            continue
        (other, cosine), own = nearest, max(space.fit_of(item, kc) for kc in kcs)
        if cosine >= max(RELATED_COSINE, own + STRAY_MARGIN) and len(space.model.items_of[kcs[0]]) > 2:
            key = (int(facts.groups[item]), kcs[0], other)
            by_question[key].append(item)
            evidence[key] = f"It is {max(own, 0):.0%} like their questions, but {cosine:.0%} like those of "
    for (group, kc, other), members in by_question.items():
        reason = f"{facts.items[members[0]]} is unlike the other items of {facts.name(kc)}."
        because = f"{evidence[group, kc, other]}{facts.name(other)}."
        fix = (edits.MoveItems(tuple(members), other, kc),)
        yield Concern(
            "Far from its KC", reason, because, tuple(members), kc, f"Move to {facts.name(other)}", fix
        )


def _too_hard(facts: Facts) -> Iterator[Concern]:
    predicted = facts.predicted_error_rate
    standard_error = np.sqrt(predicted * (1 - predicted) / np.maximum(facts.responses, 1))
    excess = facts.error_rate - predicted
    for item in np.flatnonzero(
        excess >= np.maximum(HARDER_BY, HARDER_BY_STANDARD_ERRORS * standard_error)
    ).tolist():
        kc = facts.space.model.tags[item][0]
        reason = f"{facts.items[item]} is much harder than {facts.name(kc)} predicts."
        evidence = (
            f"{facts.error_rate[item]:.0%} of responses were wrong, against {predicted[item]:.0%} "
            "predicted. It may need another KC, or its answer key may be wrong."
        )
        nearest = facts.space.nearest_to_item(item)
        if nearest and nearest[1] >= max(RELATED_COSINE, facts.space.fit_of(item, kc)):
            fix = (edits.Tag((item,), nearest[0]),)
            yield Concern("Too hard", reason, evidence, (item,), kc, f"Add {facts.name(nearest[0])}", fix)
        else:
            yield Concern("Too hard", reason, evidence, (item,), kc)


def _no_learning(facts: Facts) -> Iterator[Concern]:
    for kc, curve in facts.curves.items():
        if curve.category != "No learning":
            continue
        halves = np.array_split(np.flatnonzero(curve.reliable), 2)
        early, late = (np.average(curve.observed[half], weights=curve.students[half]) for half in halves)
        # AFM can credit a falling curve to another KC of the same items, which is no cause for concern.
        if early - late < VISIBLE_FALL:
            reason = f"Students do not improve on {facts.name(kc)}. It may hide two skills."
            evidence = f"{early:.0%} of their earlier tries were wrong, and {late:.0%} of their later ones."
            yield Concern("No learning", reason, evidence, facts.space.model.items_of[kc], kc)


def _new(facts: Facts) -> Iterator[Concern]:
    fitting: dict[int, list[int]] = defaultdict(list)
    for item, kcs in facts.new_items.items():
        for kc in kcs:
            fitting[kc].append(item)
    if fitting:
        items = tuple(item for item, kcs in facts.new_items.items() if kcs)
        evidence = (
            "They fit " + ", ".join(f"{facts.name(kc)} ({len(new)})" for kc, new in fitting.items()) + "."
        )
        fix = tuple(edits.Tag(tuple(new), kc) for kc, new in fitting.items())
        yield Concern(
            "New items",
            f"Approved KCs fit {count(len(items), 'new item')}.",
            evidence,
            items,
            None,
            "Tag them",
            fix,
        )
    if misfits := tuple(item for item, kcs in facts.new_items.items() if not kcs):
        reason = f"No approved KC fits {count(len(misfits), 'new item')}."
        yield Concern(
            "New items", reason, "Tag them by hand, or cluster again: approved KCs will stay.", misfits
        )


def _untagged(facts: Facts) -> Iterator[Concern]:
    by_home: dict[int | None, list[int]] = defaultdict(list)
    for item in sorted(facts.items.keys() - facts.space.model.tags.keys() - facts.new_items.keys()):
        nearest = facts.space.nearest_to_item(item)
        by_home[nearest[0] if nearest and nearest[1] >= RELATED_COSINE else None].append(item)
    for home, found in by_home.items():
        items, reason = tuple(found), f"There is no KC on {count(len(found), 'item')}."
        if home is None:
            yield Concern("No KC", reason, "They have no question, or none like those of any KC.", items)
        else:
            evidence = f"Their questions are most like those of {facts.name(home)}."
            yield Concern(
                "No KC", reason, evidence, items, None, f"Add {facts.name(home)}", (edits.Tag(items, home),)
            )
