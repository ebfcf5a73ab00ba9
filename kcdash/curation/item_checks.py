"""The queue's checks on items: those that do not suit their KC, and those that have none."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from math import sqrt

from kcdash.curation import edits
from kcdash.curation.concerns import RELATED_COSINE, Concern, Facts
from kcdash.words import count

STRAY_MARGIN = 0.25  # in cosine
HARDER_BY = 0.3  # in error rate
HARDER_BY_STANDARD_ERRORS = 3
NEIGHBOURS_TRIED = 3


def far_from_its_kc(facts: Facts) -> Iterator[Concern]:
    space, model = facts.space, facts.model
    by_question: dict[tuple[int, int, int], list[int]] = defaultdict(list)
    for item, kcs in sorted(model.tags.items()):
        if item not in facts.items or not (nearest := space.nearest_to_item(item)):
            continue
        (other, cosine), own = nearest, max(space.fit_of(item, kc) for kc in kcs)
        if cosine >= max(RELATED_COSINE, own + STRAY_MARGIN) and len(model.items_of[kcs[0]]) > 2:
            by_question[int(facts.groups[item]), kcs[0], other].append(item)
    for (_, kc, other), members in by_question.items():
        item, items = members[0], tuple(members)
        own, theirs = max(space.fit_of(item, kc), 0), dict(space.kcs_near_item(item, 1))[other]
        reason = f"{facts.items[item]} suits another KC better than {facts.name(kc)}."
        evidence = f"It is {own:.0%} like that KC's other items, but {theirs:.0%} like {facts.name(other)}."
        fix = (edits.MoveItems(items, other, kc),)
        yield Concern("Far from its KC", reason, evidence, items, kc, f"Move to {facts.name(other)}", fix)


def too_hard(facts: Facts) -> Iterator[Concern]:
    """Items that are much harder than the rest of each of their KCs. Only the drafting students count."""
    model = facts.model
    totals = {kc: _tally(facts, items) for kc, items in model.items_of.items()}
    by_fix: dict[tuple[int, int | None], list[int]] = defaultdict(list)
    for item, kcs in sorted(model.tags.items()):
        errors, responses = _tally(facts, [item])
        rests = [(totals[kc][0] - errors, totals[kc][1] - responses) for kc in kcs]
        if item in facts.items and all(_much_harder(errors, responses, *rest) for rest in rests):
            # A further KC explains the errors only if its own questions are about as hard.
            explaining = (
                other
                for other, cosine in facts.space.kcs_near_item(item, NEIGHBOURS_TRIED)
                if cosine >= max(RELATED_COSINE, facts.space.fit_of(item, kcs[0]))
                and totals[other][1]
                and errors / responses - totals[other][0] / totals[other][1] < HARDER_BY / 2
            )
            by_fix[kcs[0], next(explaining, None)].append(item)
    for (kc, other), found in by_fix.items():
        items, (errors, responses) = tuple(found), _tally(facts, found)
        which = f"{facts.items[items[0]]} is" if len(items) == 1 else f"{count(len(items), 'item')} are"
        reason = f"{which} much harder than the rest of {facts.name(kc)}."
        rest = (totals[kc][0] - errors) / (totals[kc][1] - responses)
        evidence = (
            f"In the drafting half of the students, {errors / responses:.0%} of "
            f"{count(responses, 'response')} were wrong, against {rest:.0%} on the rest. "
            "A KC may be missing, or an answer key wrong."
        )
        if other is None:
            yield Concern("Too hard", reason, evidence, items, kc)
        else:
            fix = (edits.Tag(items, other),)
            yield Concern("Too hard", reason, evidence, items, kc, f"Add {facts.name(other)}", fix)


def _tally(facts: Facts, items: Sequence[int]) -> tuple[int, int]:
    """The drafting students' errors and responses."""
    return int(facts.drafting_errors[list(items)].sum()), int(facts.drafting_responses[list(items)].sum())


def _much_harder(errors: int, responses: int, other_errors: int, other_responses: int) -> bool:
    if not (responses and other_responses):
        return False
    pooled = (errors + other_errors) / (responses + other_responses)
    standard_error = sqrt(pooled * (1 - pooled) * (1 / responses + 1 / other_responses))
    excess = errors / responses - other_errors / other_responses
    return excess >= max(HARDER_BY, HARDER_BY_STANDARD_ERRORS * standard_error)


def new_items(facts: Facts) -> Iterator[Concern]:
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


def no_kc(facts: Facts) -> Iterator[Concern]:
    by_home: dict[int | None, list[int]] = defaultdict(list)
    for item in sorted(facts.items.keys() - facts.model.tags.keys() - facts.new_items.keys()):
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
