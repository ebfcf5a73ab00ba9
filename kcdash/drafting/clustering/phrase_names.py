"""Names for a group of questions, made from the key phrases that the built-in extractor found in them."""

import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import takewhile
from operator import eq
from typing import NamedTuple

from kcdash import language
from kcdash.drafting.clustering.headings import fullest, stems

NAME_WORDS = 7
# The share of the first phrase's score with which a second joins it, and with which it does so to tell two
# groups apart.
PARTNER, TELLING = 0.06, 0.04
RUNNER_UP = 0.4  # and with which it may name the group by itself
REPETITIVE = 0.3  # what a second phrase is worth if it shares a word with the first


class Options(NamedTuple):
    """The names that a group could have. Each list has the best first."""

    wish: str
    narrower: list[str]  # for when another group has the same wish
    weaker: list[str]


class PhraseNamer:
    """Joins phrases, in the capitals that `texts`, the course's questions, use."""

    def __init__(self, texts: Sequence[str], *, in_english: bool) -> None:
        self._in_english = in_english
        words = set(re.findall(r"(?<=[a-z,] )\w[\w'’]+", "\n".join(dict.fromkeys(texts))))
        self._proper_names = {word for word in words if word.lower() not in words}

    def options(self, scores: Mapping[str, float]) -> Options:
        """From a group's phrases, the best first. A name has one or two, since three read as a mere list."""
        first, *others = fullest(scores)
        shares = {other: scores[other] / max(*scores.values(), 1e-9) for other in others}
        # A word such as "value" or "miles" adds little to a name.
        technical = [other for other in others if not language.is_everyday(other, language.ENGLISH)]
        technical.sort(key=lambda other: -shares[other] * (REPETITIVE if stems(other) & stems(first) else 1))

        def pairs(seconds: Iterable[str], least: float) -> list[str]:
            return [name for other in seconds if shares[other] >= least and (name := self.join(first, other))]

        wish, *_ = *pairs(technical, PARTNER), first
        alone = [other for other in technical if shares[other] >= RUNNER_UP]
        longer = [phrase for phrase in scores if stems(first) < stems(phrase)]
        return Options(wish, [*pairs(technical, TELLING), *longer], [first, *alone, *pairs(others, 0)])

    def join(self, first: str, second: str) -> str:
        """Such as "Angular velocity and acceleration". Empty if that would be long, or repeat a word."""
        one, other = first.split(), second.split()
        if not self._in_english:
            return f"{first}, {self.lowered(second)}"
        if opening := sum(takewhile(bool, map(eq, one[:-1], other[:-1]))):
            second = " ".join(other[opening:])
        elif len(one) > 1 and one[1:] == other[1:]:
            first = one[0]  # "Initial and final velocity"
        name = f"{first} and {second if opening else self.lowered(second)}"
        return name if len(name.split()) <= NAME_WORDS and stems(first).isdisjoint(stems(second)) else ""

    def lowered(self, phrase: str) -> str:
        """The phrase without its first capital, unless that is a proper name's or an acronym's."""
        first, space, rest = phrase.partition(" ")
        is_plain = first[1:].islower() and first not in self._proper_names
        return f"{first.lower()}{space}{rest}" if is_plain else phrase
