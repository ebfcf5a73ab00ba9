"""The queue's checks on one KC at a time."""

from collections.abc import Iterator

from kcdash.curation import edits
from kcdash.curation.concerns import RELATED_COSINE, Concern, Facts
from kcdash.evaluation.curves import FEWEST_POINTS
from kcdash.words import count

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
        # AFM can credit a falling curve to another KC of the same items, which is no cause for concern.
        if (
            curve.category == "No learning"
            and curve.trend in ("flat", "rises")
            and curve.main_points >= FEWEST_POINTS
        ):
            reason = f"Errors on {facts.name(kc)} do not fall steadily with practice. It may hide two skills."
            evidence = " ".join(filter(None, [curve.sentence, curve.caveat, curve.category_sentence]))
            yield Concern("No learning", reason, evidence, facts.model.items_of[kc], kc, about_kcs=(kc,))
