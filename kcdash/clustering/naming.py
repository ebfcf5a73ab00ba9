"""Names and descriptions for groups of raw KCs."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import islice

import numpy as np

from kcdash.clustering.vectors import Indices, Vectors, dots, group_sums, unit
from kcdash.domain.question import RawKC
from kcdash.words import shorten, unused

Naming = tuple[str, str]  # a name and a description

LONGEST_NAME = 120
SHORTLIST = 12
# Raises a member's likeness to its group, so that one central member outvotes two at the edge.
SHARPNESS = 3
STEM_LENGTH = 5


class Names:
    """Hands out names that differ from each other by more than case."""

    def __init__(self, taken: Iterable[str] = ()) -> None:
        self._taken = {name.casefold() for name in taken}

    def claim(self, wanted: str, details: Iterable[str] = ()) -> str:
        """The name or, if that is taken, the name with a detail or with a number."""
        options = [wanted, *(f"{wanted} / {detail}" for detail in details)]
        name = next((one for one in map(tidy, options) if one not in self), None)
        name = name or unused(tidy(wanted), self)
        self._taken.add(name.casefold())
        return name

    def __contains__(self, name: object) -> bool:
        return str(name).casefold() in self._taken


def tidy(name: str) -> str:
    """The name on one line, cut to length, and without ~~, which DataShop reads as a break between KCs."""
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
        self._uses = np.bincount(self._codes)

    def name(self, rows: Indices, groups: Indices, names: Names) -> dict[int, Naming]:
        """Raw KC `rows[i]` is in `groups[i]`. The group that a name fits best has the first claim on it."""
        found = {}
        for group, shortlist in self._shortlists(rows, groups).items():
            name, *others = islice(self._varied(shortlist), 3)
            description = self._raw_kcs[shortlist[0]].description
            if others:
                ended = re.sub(r"(?<=[\w)])$", ".", description)
                description = f"{ended} Also covers: {'; '.join(others)}.".lstrip()
            found[group] = names.claim(name, others), description
        return found

    def name_topics(self, rows: Indices, groups: Indices, names: Names) -> dict[int, Naming]:
        """No one raw KC is broad enough for a topic, so it is named after two that differ."""
        found = {}
        for group, shortlist in self._shortlists(rows, groups).items():
            parts = list(islice(self._varied(shortlist), 4))
            description = f"A broad topic, from one stretch of the course. It includes: {'; '.join(parts)}."
            found[group] = names.claim(", ".join(parts[:2]), parts[2:]), description
        return found

    def _shortlists(self, rows: Indices, groups: Indices) -> dict[int, list[int]]:
        """Each group's best names, each as the row of its most central bearer. The surest group is first."""
        votes = self._votes(rows, groups)
        best_first = np.argsort(-votes, kind="stable")
        rows, groups, votes = rows[best_first], groups[best_first], votes[best_first]
        pairs = groups.astype(int) * len(self._codes) + self._codes[rows]
        _, bearers, pair, uses = np.unique(pairs, return_index=True, return_inverse=True, return_counts=True)
        scores = np.bincount(pair, votes)
        if self._vectors is not None:
            # A name that is used all over the course says little about any one group.
            scores = scores * np.sqrt(uses / self._uses[self._codes[rows[bearers]]])
        ranked = bearers[np.lexsort((bearers, -scores))]
        shortlists: dict[int, list[int]] = {}
        for group, row in zip(groups[ranked].tolist(), rows[ranked].tolist(), strict=True):
            if len(shortlist := shortlists.setdefault(group, [])) < SHORTLIST:
                shortlist.append(row)
        return shortlists

    def _votes(self, rows: Indices, groups: Indices) -> np.ndarray:
        if self._vectors is None or not len(rows):
            return np.ones(len(rows))
        _, group = np.unique(groups, return_inverse=True)
        centres = unit(group_sums(self._vectors, group, group.max() + 1, rows))
        return np.maximum(dots(self._vectors[rows], centres[group]), 0) ** SHARPNESS

    def _varied(self, rows: Sequence[int]) -> Iterator[str]:
        """Their names, without those that mostly repeat the words of an earlier one."""
        said: set[str] = set()
        for row in rows:
            stems = _stems(self._names[row])
            if 2 * len(stems & said) <= len(stems):
                said |= stems
                yield self._names[row]


@lru_cache(maxsize=50_000)
def _stems(name: str) -> frozenset[str]:
    return frozenset(word.removesuffix("s")[:STEM_LENGTH] for word in re.findall(r"\w+", name.casefold()))
