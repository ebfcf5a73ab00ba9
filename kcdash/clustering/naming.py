"""Names and descriptions for groups of raw KCs."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain, islice, takewhile
from operator import eq

import numpy as np

from kcdash.clustering.headings import fullest, shared_words, stems, telling_words, varied
from kcdash.clustering.space import is_quoted
from kcdash.clustering.vectors import Indices, Vectors, dots, group_sums, unit
from kcdash.domain.question import RawKC
from kcdash.words import shorten, unused

Naming = tuple[str, str]  # a name and a description

LONGEST_NAME = 120
SHORTLIST = 12
# Raises a member's likeness to its group, so that one central member outvotes two at the edge.
SHARPNESS = 2
MOST_PHRASES, NAME_WORDS, TOPIC_WORDS = 3, 7, 5
PARTNER = 0.15  # a further phrase in a name needs this share of the first one's score
BRIEF = 40  # characters of a question, in a name


class Names:
    """Hands out names that differ from each other by more than case."""

    def __init__(self, taken: Iterable[str] = ()) -> None:
        self._taken = {name.casefold() for name in taken}

    def claim(self, wanted: str, details: Iterable[str] = (), *, contested: bool = False) -> str:
        """The name or, if it is taken or others want it too, the name with the first detail that is free.

        An empty detail stands for the name alone. It is numbered only if no detail is left.
        """
        bare = shorten(wanted, LONGEST_NAME // 2)
        detailed = (f"{bare} ({shorten(one, LONGEST_NAME // 2 - 3)})" if one else wanted for one in details)
        options = chain(detailed, [wanted]) if contested else chain([wanted], detailed)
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

    def __init__(
        self,
        raw_kcs: Sequence[RawKC],
        vectors: Vectors | None,
        *,
        examples: Sequence[str] = (),
        in_english: bool = True,
    ) -> None:
        """`vectors` (raw KCs, d) says where each raw KC lies, and `examples` what its question asks."""
        self._raw_kcs, self._examples = raw_kcs, examples or [""] * len(raw_kcs)
        self._in_english = in_english
        self._vectors = None if vectors is None else unit(vectors)
        self._names = [tidy(raw.name) for raw in raw_kcs]
        numbers: dict[str, int] = {}
        self._codes = np.array(
            [numbers.setdefault(name.casefold(), len(numbers)) for name in self._names], int
        )
        self._uses = np.bincount(self._codes)

    def name(self, rows: Indices, groups: Indices, names: Names) -> dict[int, Naming]:
        """Raw KC `rows[i]` is in `groups[i]`. Groups that want one name each add what sets them apart."""
        shortlists = self._shortlists(rows, groups)
        wishes = {group: self._wish(shortlist) for group, shortlist in shortlists.items()}
        rivals = defaultdict(list)
        for group, (name, _) in wishes.items():
            rivals[stems(name)].append(group)
        found = {}
        for group, (name, others) in wishes.items():
            best = next(iter(shortlists[group]))
            description = self._raw_kcs[best].description
            if others:
                ended = re.sub(r"(?<=[\w)])$", ".", description)
                description = f"{ended} Also covers: {'; '.join(others[:2])}.".lstrip()
            contestants = rivals[stems(name)] if self._vectors is not None else [group]
            details = chain(
                (self._after(name, other) for other in others[:2]),
                self._differences(name, rows, groups, group, contestants),
            )
            found[group] = names.claim(name, details, contested=len(contestants) > 1), description
        return found

    def name_topics(self, rows: Indices, groups: Indices, names: Names) -> dict[int, Naming]:
        """No one raw KC is broad enough for a topic, so it is named after words that its raw KCs share."""
        shortlists, found = self._shortlists(rows, groups), {}
        members = {group: [self._names[row] for row in rows[groups == group]] for group in shortlists}
        for group, headings in shared_words(members).items():
            name = headings[0]
            others = list(islice((other for other in headings if stems(other).isdisjoint(stems(name))), 3))
            if others and len(self._joined([name, others[0]]).split()) <= TOPIC_WORDS:
                name = self._joined([name, others.pop(0)])
            parts = islice(varied(self._names[row] for row in shortlists[group]), 4)
            found[group] = (
                names.claim(name, (self._after(name, other) for other in others)),
                f"It includes: {'; '.join(parts)}.",
            )
        return found

    def _wish(self, shortlist: dict[int, float]) -> tuple[str, list[str]]:
        """A group's name, and its other names. Bare phrases that are near as good are joined to make one."""
        scores = {self._names[row]: score for row, score in shortlist.items()}
        if self._vectors is None or not is_quoted(self._raw_kcs[next(iter(shortlist))]):
            name, *others = varied(scores)
            return name, others
        others = fullest(scores)
        parts = [others.pop(0)]
        while others and len(parts) < MOST_PHRASES and scores[others[0]] >= PARTNER * max(scores.values()):
            if len(self._joined([*parts, others[0]]).split()) > NAME_WORDS:
                break
            parts.append(others.pop(0))
        return self._joined(parts), others

    def _joined(self, phrases: Sequence[str]) -> str:
        first, *rest = phrases
        parts = [first, *(self._after(first, phrase) for phrase in rest)]
        if self._in_english and rest:
            return f"{', '.join(parts[:-1])} and {parts[-1]}"
        return ", ".join(parts)

    def _after(self, first: str, phrase: str) -> str:
        """The phrase as it reads after another: without the opening words of that one, or its own capital."""
        words = phrase.split()
        shared = sum(takewhile(bool, map(eq, first.split()[:-1], words[:-1])))
        if not shared and words[0][1:].islower() and words[0] not in self._proper_names:
            words[0] = words[0].lower()
        return " ".join(words[shared:])

    @cached_property
    def _proper_names(self) -> set[str]:
        """The words that the questions write with a capital even in mid-sentence, and never without."""
        text = "\n".join(dict.fromkeys(self._examples))
        words = set(re.findall(r"(?<=[a-z,] )\w[\w'’]+", text))
        return {word for word in words if word.lower() not in words}

    def _differences(
        self, name: str, rows: Indices, groups: Indices, group: int, contestants: list[int]
    ) -> Iterator[str]:
        """What in a group's questions tells it from the others that want its name: a word, or an example."""
        own, others = rows[groups == group], rows[np.isin(groups, contestants) & (groups != group)]
        asked = list(dict.fromkeys(self._examples[row].removesuffix(" = ?") for row in own))
        yield from telling_words(asked, {self._examples[row] for row in others}, name)[:2]
        yield from (text for text in asked if len(text) <= BRIEF)
        yield ""  # the bare name reads better than a question that is cut off
        yield from (shorten(text, BRIEF) for text in asked)
        yield from (f"…{text[-BRIEF:]}" for text in asked if len(text) > BRIEF)
        yield from (f"question {self._raw_kcs[row].question}" for row in own)

    def _shortlists(self, rows: Indices, groups: Indices) -> dict[int, dict[int, float]]:
        """Each group's best names, as scores by the row of the most central bearer. The surest is first."""
        votes = self._votes(rows, groups)
        best_first = np.argsort(-votes, kind="stable")
        rows, groups, votes = rows[best_first], groups[best_first], votes[best_first]
        pairs = groups.astype(int) * len(self._codes) + self._codes[rows]
        _, bearers, pair, uses = np.unique(pairs, return_index=True, return_inverse=True, return_counts=True)
        scores = np.bincount(pair, votes)
        if self._vectors is not None:
            # A name that is used all over the course says little about any one group.
            scores = scores * np.sqrt(uses / self._uses[self._codes[rows[bearers]]])
        order = np.lexsort((bearers, -scores))
        shortlists: dict[int, dict[int, float]] = {}
        for bearer, score in zip(bearers[order].tolist(), scores[order].tolist(), strict=True):
            if len(shortlist := shortlists.setdefault(int(groups[bearer]), {})) < SHORTLIST:
                shortlist[int(rows[bearer])] = score
        return shortlists

    def _votes(self, rows: Indices, groups: Indices) -> np.ndarray:
        if self._vectors is None or not len(rows):
            return np.ones(len(rows))
        _, group = np.unique(groups, return_inverse=True)
        centres = unit(group_sums(self._vectors, group, group.max() + 1, rows))
        return np.maximum(dots(self._vectors[rows], centres[group]), 0) ** SHARPNESS
