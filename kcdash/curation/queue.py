"""What deserves an instructor's attention in a KC model."""

from kcdash.curation import duplicates, item_checks, kc_checks, weak_names
from kcdash.curation.concerns import Concern, Facts

CHECKS = {
    "Format only": kc_checks.format_only,
    "Near-duplicate": duplicates.near_duplicates,
    "Weak name": weak_names.weak_names,
    "One question": kc_checks.one_question,
    "Far from its KC": item_checks.far_from_its_kc,
    "Too hard": item_checks.too_hard,
    "No learning": kc_checks.no_learning,
    "New items": item_checks.new_items,
    "No KC": item_checks.no_kc,
}


def concerns(facts: Facts) -> list[Concern]:
    """Nothing is raised about a KC that has been approved.

    The most responses come first, but flat curves last: most KCs of a quiz have one, and there is no fix.
    """
    found = (concern for check in CHECKS.values() for concern in check(facts))
    kcs = facts.model.kcs
    open_concerns = [concern for concern in found if concern.kc is None or not kcs[concern.kc].approved]
    return sorted(
        open_concerns,
        key=lambda c: (c.kind == "No learning", -facts.responses[list(c.items)].sum(), -len(c.items)),
    )
