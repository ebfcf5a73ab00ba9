"""Names and descriptions for groups of raw KCs."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np

from kcdash.clustering.vectors import Indices, Vectors, dots, group_sums, unit
from kcdash.domain.question import RawKC
from kcdash.words import shorten

Naming = tuple[str, str]  # a name and a description

LONGEST_NAME = 120
RUNNERS_UP = 2
TOPIC = "Topic: "
TOPIC_TERMS = 3
# Raises a member's likeness to its group, so that one central member outvotes two at the edge.
SHARPNESS = 3


class Names:
    """Hands out names that differ from each other by more than case."""

    def __init__(self, taken: Iterable[str] = ()) -> None:
        self._taken = {name.casefold() for name in taken}

    def is_free(self, name: str) -> bool:
        return name.casefold() not in self._taken

    def claim(self, wanted: str) -> str:
        name = base = tidy(wanted)
        number = 1
        while not self.is_free(name):
            number += 1
            name = f"{base} {number}"
        self._taken.add(name.casefold())
        return name


def tidy(name: str) -> str:
    """DataShop reads ~~ as a break between two KCs."""
    return shorten(re.sub("~+", "~", name), LONGEST_NAME) or "Unnamed KC"


class Namer:
    """Names groups of these raw KCs. Without vectors it takes the most frequent name, as the paper does."""

    def __init__(self, raw_kcs: Sequence[RawKC], vectors: Vectors | None) -> None:
        self._raw_kcs = raw_kcs
        self._vectors = None if vectors is None else unit(vectors)
        self._names = [tidy(raw.name) for raw in raw_kcs]
        numbers: dict[str, int] = {}
        self._codes = np.array(
            [numbers.setdefault(name.casefold(), len(numbers)) for name in self._names], int
        )

    def name(self, rows: Indices, groups: Indices, names: Names) -> dict[int, Naming]:
        """Raw KC `rows[i]` is in `groups[i]`. A name that several want goes to the group it fits best."""
        votes = self._votes(rows, groups)
        best_first = np.argsort(-votes, kind="stable")
        rows, groups, votes = rows[best_first], groups[best_first], votes[best_first]
        pairs = groups.astype(int) * len(self._codes) + self._codes[rows]
        _, spokesmen, pair = np.unique(pairs, return_index=True, return_inverse=True)
        ranked = spokesmen[np.lexsort((spokesmen, -np.bincount(pair, votes)))]
        candidates: dict[int, list[int]] = {}
        chosen: dict[int, tuple[str, int]] = {}
        for group, row in zip(groups[ranked].tolist(), rows[ranked].tolist(), strict=True):
            own = candidates.setdefault(group, [])
            own.append(row)
            if group not in chosen and len(own) <= 1 + RUNNERS_UP and names.is_free(self._names[row]):
                chosen[group] = names.claim(self._names[row]), row
        found = {}
        for group, own in candidates.items():
            name, row = chosen.get(group) or (names.claim(self._names[own[0]]), own[0])
            others = [self._names[other] for other in own[: 1 + RUNNERS_UP] if other != row][:RUNNERS_UP]
            found[group] = name, _describe(self._raw_kcs[row].description, others)
        return found

    def name_topic(self, rows: Indices, names: Names) -> Naming:
        """No one raw KC is broad enough, so list the terms that mark this topic off from the rest."""
        uses = np.bincount(self._codes[rows])
        _, first = np.unique(self._codes[rows], return_index=True)
        own: Counter[str] = Counter()
        for code in np.flatnonzero(uses).tolist():
            for word in self._words[code]:
                own[word] += int(uses[code])
        marking = sorted(own, key=lambda word: -(own[word] ** 3) / self._word_uses[word] ** 2)
        terms = ", ".join(self._spellings[word] for word in marking[:TOPIC_TERMS])
        commonest = rows[first][np.argsort(-uses[uses > 0], kind="stable")[: 1 + RUNNERS_UP]]
        examples = "; ".join(self._names[row] for row in commonest)
        description = (
            f"A broad topic: related questions from one stretch of the course. It includes: {examples}."
        )
        return names.claim(TOPIC + (terms or self._names[rows[0]])), description

    def _votes(self, rows: Indices, groups: Indices) -> np.ndarray:
        if self._vectors is None or not len(rows):
            return np.ones(len(rows))
        _, group = np.unique(groups, return_inverse=True)
        centres = unit(group_sums(self._vectors, group, group.max() + 1, rows))
        return np.maximum(dots(self._vectors[rows], centres[group]), 0) ** SHARPNESS

    @cached_property
    def _words(self) -> dict[int, list[str]]:
        """The words of each distinct name, with singular and plural as one."""
        distinct = dict(zip(self._codes.tolist(), self._names, strict=True))
        return {code: list(dict.fromkeys(map(_stem, _terms(name)))) for code, name in distinct.items()}

    @cached_property
    def _word_uses(self) -> Counter[str]:
        return Counter(word for code in self._codes.tolist() for word in self._words[code])

    @cached_property
    def _spellings(self) -> dict[str, str]:
        written = Counter(term for name in self._names for term in _terms(name))
        return {_stem(term): term for term, _ in reversed(written.most_common())}


def _terms(name: str) -> list[str]:
    """Acronyms as written, and other words of some length in lower case."""
    words = re.findall(r"\w+(?:-\w+)*", name)
    return [
        word if word.isupper() else word.lower() for word in words if len(word) > (1 if word.isupper() else 2)
    ]


def _stem(term: str) -> str:
    return re.sub("(ies|y|s)$", "", term.casefold())


def _describe(description: str, others: Sequence[str]) -> str:
    return f"{description} Also covers: {'; '.join(others)}.".lstrip() if others else description
