"""The queue's checks on one KC at a time."""

from collections.abc import Iterator

import numpy as np

from kcdash.curation import edits
from kcdash.curation.concerns import RELATED_COSINE, Concern, Facts
from kcdash.evaluation.curves import FEWEST_POINTS, Curve
from kcdash.words import count

VISIBLE_FALL = 0.03
NEIGHBOURS_TRIED = 10


def format_only(facts: Facts) -> Iterator[Concern]:
    for kc in facts.format_kcs:
        items = facts.model.items_of[kc]
        others = sum(len(facts.model.tags[item]) > 1 for item in items)
        reason = f"{facts.name(kc)} is about the question format, not the subject."
        evidence = f"{others:,} of its {count(len(items), 'item')} also have another KC."
        yield Concern(
            "Format only", reason, evidence, items, kc, "Delete this KC", (edits.Delete(kc),), (kc,)
        )


def one_question(facts: Facts) -> Iterator[Concern]:
    items_of = facts.model.items_of
    for kc, items in items_of.items():
        if facts.questions_in(items) != 1:
            continue
        reason = f"{facts.name(kc)} has one question, so it can show no transfer to another."
        # A merge with a KC of the same single question would mend nothing.
        for other, cosine in facts.space.nearest_kcs(kc, NEIGHBOURS_TRIED):
            if cosine >= RELATED_COSINE and facts.questions_in(items + items_of[other]) > 1:
                evidence = f"Its question is {cosine:.0%} like those of {facts.name(other)}."
                action, fix = f"Merge into {facts.name(other)}", (edits.Merge((other, kc)),)
                yield Concern("One question", reason, evidence, items, kc, action, fix, (kc,))
                break
        else:
            evidence = "No other KC is known to have further questions like it."
            yield Concern("One question", reason, evidence, items, kc, about_kcs=(kc,))


def no_learning(facts: Facts) -> Iterator[Concern]:
    """On all students, like the curve that the KC shows. It proposes no edit."""
    for kc, curve in facts.curves().items():
        # The few who keep on trying are mostly those who struggle, and would make any curve rise.
        common = np.flatnonzero(curve.reliable & (2 * curve.students >= curve.students[0]))
        if curve.category != "No learning" or len(common) < FEWEST_POINTS:
            continue
        early, late = np.array_split(common, 2)
        # AFM can credit a falling curve to another KC of the same items, which is no cause for concern.
        if _error_rate(curve, early) - _error_rate(curve, late) < VISIBLE_FALL:
            reason = f"Practice does not clearly lower errors on {facts.name(kc)}. It may hide two skills."
            evidence = (
                f"Students were wrong {_error_rate(curve, early):.0%} of the time on {_tries(curve, early)}, "
                f"and {_error_rate(curve, late):.0%} on {_tries(curve, late)}."
            )
            yield Concern("No learning", reason, evidence, facts.model.items_of[kc], kc, about_kcs=(kc,))


def _error_rate(curve: Curve, points: np.ndarray) -> float:
    return float(np.average(curve.observed[points], weights=curve.students[points]))


def _tries(curve: Curve, points: np.ndarray) -> str:
    first, last = curve.opportunity[points[[0, -1]]]
    return f"try {first}" if first == last else f"tries {first} to {last}"
