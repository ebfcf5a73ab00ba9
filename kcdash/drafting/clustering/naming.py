"""Labels for groups of raw KCs: the few key phrases or names that cover their questions."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, count, groupby

import numpy as np

from kcdash import language
from kcdash.domain.question import RawKC
from kcdash.drafting.clustering.headings import (
    MOST_PARTS,
    covering,
    distinctions,
    fullest,
    lowered,
    stems,
    varied,
)
from kcdash.drafting.clustering.space import is_quoted
from kcdash.embeddings.vectors import Indices, Vectors, dots, group_sums, unit
from kcdash.words import shorten, unused

Naming = tuple[str, str]  # a name and a description

LONGEST_NAME = 120
LONGEST_LABEL = 56  # characters of key words, which then fit on a line of the list
SHORTLIST, DESCRIBED = 12, 5  # names that compete for a label, and that its description lists
# Raises a member's likeness to its group, so that one central member outvotes two at the edge.
SHARPNESS = 2
NEXT_PHRASE = 0.75  # the vote of a question's key phrase, as a share of that of the one before it
PARTNER = 0.06  # the share of the first phrase's score with which another joins it


class Names:
    """Hands out names that differ from each other by more than case, word order or a plural."""

    def __init__(self, taken: Iterable[str] = ()) -> None:
        self._exact = set(taken)
        self._taken = set(map(_wording, self._exact))

    def claim(self, wanted: str, others: Iterable[str] = ()) -> str:
        """The wanted name, or else the first of the others that is free. It is numbered only if none is."""
        name = next((one for one in map(tidy, chain([wanted], others)) if one not in self), None)
        name = name or unused(tidy(wanted), self)
        return self.claim_exactly(name)

    def claim_exactly(self, wanted: str) -> str:
        """The wanted name, unless that very one is taken. A skill list's own names may be much alike."""
        self._exact.add(name := unused(wanted, self._exact))
        self._taken.add(_wording(name))
        return name

    def __contains__(self, name: object) -> bool:
        return _wording(str(name)) in self._taken


def _is_full_name(phrase: str) -> bool:
    return " " in phrase and phrase.istitle()


def _wording(name: str) -> tuple[str, ...]:
    return tuple(sorted(word.removesuffix("s") for word in name.casefold().split()))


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
    ) -> None:
        """`vectors` (raw KCs, d) says where each raw KC lies, and `examples` what its question asks."""
        self._raw_kcs, self._examples = raw_kcs, examples or [""] * len(raw_kcs)
        # A word that the questions never write in lower case, though in mid-sentence, is someone's name.
        words = set(re.findall(r"(?<=[a-z,] )\w[\w'’]+", "\n".join(dict.fromkeys(self._examples))))
        self._proper_names = {word for word in words if word.lower() not in words}
        ranks = [rank for _, own in groupby(raw_kcs, lambda raw: raw.question) for rank, _ in enumerate(own)]
        quoted = list(map(is_quoted, raw_kcs))
        self._weights = np.where(quoted, NEXT_PHRASE ** np.array(ranks), 1)
        self._sharpness = np.where(quoted, 1, SHARPNESS)  # key phrases were chosen for their nearness already
        self._vectors = None if vectors is None else unit(vectors)
        self._names = [tidy(raw.name) for raw in raw_kcs]
        numbers: dict[str, int] = {}
        self._codes = np.array(
            [numbers.setdefault(name.casefold(), len(numbers)) for name in self._names], int
        )
        self._uses = np.bincount(self._codes)

    def name(self, rows: Indices, groups: Indices, names: Names) -> dict[int, Naming]:
        """Raw KC `rows[i]` is in `groups[i]`. Groups that want one label each add what sets them apart."""
        shortlists = self._shortlists(rows, groups)
        members = {group: rows[groups == group].tolist() for group in shortlists}
        written = {
            group: [[self._names[row] for row in own] for _, own in groupby(found, self._question_of)]
            for group, found in members.items()
            if self._vectors is not None and not is_quoted(self._raw_kcs[next(iter(shortlists[group]))])
        }
        parts = covering(written)
        wishes = {
            group: self._joined(parts.get(group) or self._best(shortlist))
            for group, shortlist in shortlists.items()
        }
        rivals = defaultdict(list)
        for group, wish in wishes.items():
            rivals[stems(wish)].append(group)
        found = {}
        for group, shortlist in shortlists.items():
            theirs = [
                row for other in rivals[stems(wishes[group])] if other != group for row in members[other]
            ]
            varying = list(varied(self._names[row] for row in shortlist))[:DESCRIBED]
            choices = self._choices(
                wishes[group], members[group], theirs if self._vectors is not None else [], varying[1:]
            )
            is_plain = self._vectors is None or (group in parts and len(varying) == 1)
            description = self._raw_kcs[next(iter(shortlist))].description
            lead = "It includes" if group in parts else "Key words"
            found[group] = (
                names.claim(next(choices), choices),
                description if is_plain else f"{lead}: {'; '.join(varying)}.",
            )
        return found

    def _question_of(self, row: int) -> str:
        return self._raw_kcs[row].question

    def _best(self, shortlist: dict[int, float]) -> list[str]:
        """A group's leading key phrases, or its most frequent name."""
        scores = {self._names[row]: score for row, score in shortlist.items()}
        if self._vectors is None:
            return list(scores)[:1]
        first, *others = fullest(scores)
        # A word such as "value" or "miles" adds little.
        technical = (other for other in others if not language.is_everyday(other, language.ENGLISH))
        partners = [other for other in technical if scores[other] >= PARTNER * max(scores.values())]
        parts = list(varied([first, *partners]))[:MOST_PARTS]
        return [
            part for n, part in enumerate(parts) if not n or len(", ".join(parts[: n + 1])) <= LONGEST_LABEL
        ]

    def _joined(self, parts: Sequence[str]) -> str:
        first, *others = parts
        rest = (
            one if one.split()[0] in self._proper_names or _is_full_name(one) else lowered(one)
            for one in others
        )
        return ", ".join([first[0].upper() + first[1:], *rest])

    def _choices(
        self, wish: str, own: Sequence[int], rivals: Sequence[int], others: Sequence[str]
    ) -> Iterator[str]:
        """The labels that a group could take, the best first. `rivals` are of other groups with its wish."""
        if not rivals:
            yield wish
        bare, theirs = shorten(wish, LONGEST_NAME // 2), {self._examples[row] for row in rivals}
        yield from (
            f"{bare}: {one}" for one in distinctions([self._examples[row] for row in own], theirs, wish)
        )
        yield wish
        yield from (f"{bare} ({lowered(other)})" for other in others)
        yield from (f"{bare} (group {number})" for number in count(2))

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
        likeness = np.maximum(dots(self._vectors[rows], centres[group]), 0)
        return self._weights[rows] * likeness ** self._sharpness[rows]
