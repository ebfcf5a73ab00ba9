"""Names for the KCs that a split or a merge makes."""

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence

from kcdash import language
from kcdash.curation.apply import LONGEST_NAME
from kcdash.domain.kc_model import KCModel
from kcdash.words import listed, shorten, unused

KEY_WORDS = 2
BROADER = 4  # times as many items
# A KC or a word marks a part off if the share of the part's items that have it is this far above the rest's.
LEAST_CONTRAST = 0.5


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
