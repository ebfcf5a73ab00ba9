"""Names that would not tell an instructor what a KC is."""

import re
from collections.abc import Iterator

from kcdash.curation.concerns import Concern, Facts
from kcdash.curation.duplicates import namesakes
from kcdash.words import count

MOST_WORDS = 12
FEWEST_QUESTIONS = 4
LEAST_SHARE = 1 / 3  # of a KC's questions, that must use a word of its name
STEM_LETTERS = 5

_PLACEHOLDER = re.compile(r"((new|unnamed) )?(kc|skill|cluster|topic)?[\W_]*\d*|[a-z]\d+", re.IGNORECASE)


def weak_names(facts: Facts) -> Iterator[Concern]:
    model = facts.model
    twin_of = {kc: first for first, *others in namesakes(model) for kc in others}
    for kc_id, kc in model.kcs.items():
        # Only a machine's wording is judged. A person's is left alone unless it is a bare code.
        generated = kc.raw_kcs and not kc.edited
        if _PLACEHOLDER.fullmatch(kc.name) and not kc.description:
            evidence = "It is only a code, and has no description."
        elif generated and kc_id in twin_of:
            evidence = f"Its words do not tell it from {facts.name(twin_of[kc_id])}."
        elif generated and ("…" in kc.name or len(kc.name.split()) > MOST_WORDS):
            evidence = "It is cut short." if "…" in kc.name else f"It has {len(kc.name.split())} words."
        else:
            evidence = _narrowness(facts, kc_id) if generated else ""
        if evidence:
            reason = f"{facts.name(kc_id)} needs a better name."
            yield Concern("Weak name", reason, evidence, model.items_of[kc_id], kc_id, about_kcs=(kc_id,))


def _narrowness(facts: Facts, kc: int) -> str:
    words = re.findall(r"[^\W_]+", facts.model.kcs[kc].name)
    # Short English words are mostly "the" and "of", which any question has.
    stems = [word.casefold()[:STEM_LETTERS] for word in words if len(word) > 3 or not word.islower()]
    texts = {
        facts.groups[item]: facts.texts[item] for item in facts.model.items_of[kc] if item in facts.texts
    }
    using = sum(any(stem in text for stem in stems) for text in texts.values())
    if not stems or len(texts) < FEWEST_QUESTIONS or using >= LEAST_SHARE * len(texts):
        return ""
    return f"Its words turn up in {using:,} of its {count(len(texts), 'question')}."
