"""Comparing names by their words."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache

from kcdash import language

STEM_LENGTH = 5
LONGEST_HEADING = 3  # words
FULLER = 0.3  # the share of a phrase's score with which a longer one takes its place
TELLING = 0.25  # the lead, as a share of questions, from which a word tells a group from others
LONGER = 2.0  # how much a heading of several words is preferred
_LONE_NOUN = re.compile(r"\b(?:[Aa]n?|[Tt]he|\d+) ([a-z]{4,})\b(?! [a-z]{5})")


def varied(names: Iterable[str]) -> Iterator[str]:
    """The names, without those that mostly repeat the words of an earlier one."""
    said: set[str] = set()
    for name in names:
        own = stems(name)
        if 2 * len(own & said) <= len(own):
            said |= own
            yield name


def fullest(scores: Mapping[str, float]) -> list[str]:
    """The phrases, best first, each adding a word. "Normal distribution" may stand in for "Distribution"."""
    kept: list[str] = []
    for phrase, score in scores.items():
        own = stems(phrase)
        within = [place for place, other in enumerate(kept) if stems(other) < own]
        if within and score >= FULLER * scores[kept[within[0]]]:
            kept[within[0]] = phrase
            kept = [other for place, other in enumerate(kept) if place not in within[1:]]
        elif not kept or (not within and own - frozenset().union(*map(stems, kept))):
            kept.append(phrase)
    return kept


def telling_words(texts: Sequence[str], others: Collection[str], name: str) -> list[str]:
    """Nouns that the name lacks and that far more of `texts` have than of `others`, the best first."""
    ours, theirs = (
        Counter(word for text in group for word in _rare_nouns(text)) for group in (texts, others)
    )
    leads = {word: n / len(texts) - theirs[word] / max(len(others), 1) for word, n in ours.items()}
    return [
        word
        for word, lead in Counter(leads).most_common()
        if lead >= TELLING and ours[word] > 1 and not stems(word) <= stems(name)
    ]


def _rare_nouns(text: str) -> list[str]:
    """Those in lower case that stand alone after an article or a number, which needs no tagger."""
    words = dict.fromkeys(_LONE_NOUN.findall(text))
    return [word for word in words if not language.is_everyday(word, language.ENGLISH)]


def shared_words(groups: Mapping[int, Sequence[str]]) -> dict[int, list[str]]:
    """For each group of names, the runs of words that are common in it and rare in the others, best first."""
    uses = {group: Counter(run for name in names for run in _runs(name)) for group, names in groups.items()}
    everywhere = sum(uses.values(), Counter[str]())
    found = {}
    for group, own in uses.items():
        scores = {run: n * n / everywhere[run] * (LONGER if " " in run else 1) for run, n in own.items()}
        found[group] = [run[0].upper() + run[1:] for run, _ in Counter(scores).most_common()]
    return found


@lru_cache(maxsize=50_000)
def _runs(name: str) -> tuple[str, ...]:
    """Those that could stand alone: not from an opening verb such as "Computing", nor to a word like "of"."""
    first, *rest = name.split()
    words = [first.lower() if first[1:].islower() else first, *rest]
    stands = [
        language.is_word(word) and language.frequency(word, language.ENGLISH) < language.FUNCTION_WORD
        for word in words
    ]
    stands[0] &= not (rest and first.endswith("ing"))
    runs = [
        " ".join(words[start:end]).strip(",:;()")
        for start in range(len(words))
        for end in range(start + 1, min(start + LONGEST_HEADING, len(words)) + 1)
        # English puts the noun last, so a run must end where the name or one of its phrases does.
        if stands[start] and stands[end - 1] and (end == len(words) or not stands[end])
    ]
    return tuple(dict.fromkeys(runs)) or (name,)


@lru_cache(maxsize=50_000)
def stems(name: str) -> frozenset[str]:
    """The openings of its words, which are equal for most forms of one word."""
    return frozenset(word.removesuffix("s")[:STEM_LENGTH] for word in re.findall(r"\w+", name.casefold()))
