"""Comparing names by their words."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache

from kcdash import language

STEM_LENGTH = 5
LONGEST_HEADING = 3  # words
FULLER = 0.3  # the share of a phrase's score with which a longer one takes its place
TELLING = 0.25  # the lead, as a share of questions, from which a word tells a group from others
LONGER = 1.0  # the power of its number of words by which a longer heading is preferred
COVERED = 2 / 3  # the share of its questions that a name must cover
MOST_PARTS = 3  # names or phrases in one label
MORE = "…"  # ends a label that covers too few
LONGEST_FORMULA = 24  # characters of a question that may stand in a name
_PROSE = re.compile(rf"{language.LETTER}{{3}}")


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


def distinctions(texts: Sequence[str], others: Collection[str], name: str) -> Iterator[str]:
    """A formula or word that sets these questions apart from others of the same name, the best first."""
    texts = list(dict.fromkeys(texts))
    yield from short_formulas(texts)
    ours, theirs = (
        Counter(word for text in group for word in _rare_words(text)) for group in (texts, others)
    )
    leads = {word: n / len(texts) - theirs[word] / max(len(others), 1) for word, n in ours.items()}
    for word, lead in Counter(leads).most_common():
        if lead >= TELLING and ours[word] >= min(2, len(texts)) and not stems(word) <= stems(name):
            yield word


def short_formulas(texts: Iterable[str]) -> list[str]:
    """The questions that are so short and wordless that they show their form better than words would."""
    bare = (text.removesuffix(" = ?") for text in texts)
    return [text for text in bare if 0 < len(text) <= LONGEST_FORMULA and not _PROSE.search(text)]


def _rare_words(text: str) -> list[str]:
    """Those in lower case or in capitals, which leaves out the people in a story."""
    words = dict.fromkeys(re.findall(r"\b(?:[a-z]{4,}|[A-Z]{3,})\b", text))
    return [word for word in words if word.isupper() or not language.is_everyday(word, language.ENGLISH)]


def covering(groups: Mapping[int, Sequence[Sequence[str]]]) -> dict[int, list[str]]:
    """For each group, the few names or runs of their words that cover most of its questions, best first.

    A group is given as each question's names. A question is covered if those hold all the words. What is
    common in the group and rare in the others comes first.
    """
    said = {group: [stems(" ".join(names)) for names in questions] for group, questions in groups.items()}
    holders: dict[str, set[tuple[int, int]]] = defaultdict(set)
    for group, wordings in said.items():
        for place, words in enumerate(wordings):
            for word in words:
                holders[word].add((group, place))
    found = {}
    for group, questions in groups.items():
        options = dict.fromkeys(one for names in questions for name in names for one in (name, *_runs(name)))
        covers = {
            one: set.intersection(*map(holders.__getitem__, stems(one))) for one in options if stems(one)
        }
        left, chosen = {(group, place) for place in range(len(questions))}, list[str]()
        while covers and len(chosen) < MOST_PARTS and len(left) > (1 - COVERED) * len(questions):
            worth = {
                one: len(hit & left) ** 2 / len(hit) * min(len(one.split()), LONGEST_HEADING) ** LONGER
                for one, hit in covers.items()
            }
            chosen.append(best := max(worth, key=worth.__getitem__))
            left -= covers.pop(best)
        found[group] = chosen + [MORE] * (len(left) > (1 - COVERED) * len(questions))
    return found


def lowered(phrase: str) -> str:
    """The phrase without its first capital, unless that is an acronym's or a possessive's such as Ohm's."""
    first, space, rest = phrase.partition(" ")
    return (
        f"{first.lower()}{space}{rest}"
        if first.replace("-", "").isalpha() and first[1:].islower()
        else phrase
    )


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
