"""Names and descriptions for groups of raw KCs."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, groupby, islice

import numpy as np

from kcdash.domain.question import RawKC
from kcdash.drafting.clustering.headings import shared_words, stems, telling_words, varied
from kcdash.drafting.clustering.phrase_names import Options, PhraseNamer
from kcdash.drafting.clustering.space import is_quoted
from kcdash.embeddings.vectors import Indices, Vectors, dots, group_sums, unit
from kcdash.language import LETTER
from kcdash.words import shorten, unused

Naming = tuple[str, str]  # a name and a description

LONGEST_NAME = 120
SHORTLIST = 12
# Raises a member's likeness to its group, so that one central member outvotes two at the edge.
SHARPNESS = 2
NEXT_PHRASE = 0.75  # the vote of a question's key phrase, as a share of that of the one before it
TOPIC_WORDS = 5
LONGEST_FORMULA, QUOTED = 24, 48  # characters of a question, in a name


class Names:
    """Hands out names that differ from each other by more than case, word order or a plural."""

    def __init__(self, taken: Iterable[str] = ()) -> None:
        self._taken = set(map(_wording, taken))

    def claim(self, wanted: str, others: Iterable[str] = ()) -> str:
        """The wanted name, or else the first of the others that is free. It is numbered only if none is."""
        name = next((one for one in map(tidy, chain([wanted], others)) if one not in self), None)
        name = name or unused(tidy(wanted), self)
        self._taken.add(_wording(name))
        return name

    def __contains__(self, name: object) -> bool:
        return _wording(str(name)) in self._taken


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
        in_english: bool = True,
    ) -> None:
        """`vectors` (raw KCs, d) says where each raw KC lies, and `examples` what its question asks."""
        self._raw_kcs, self._examples = raw_kcs, examples or [""] * len(raw_kcs)
        self._phrases = PhraseNamer(self._examples, in_english=in_english)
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
        """Raw KC `rows[i]` is in `groups[i]`. Groups that want one name each add what sets them apart."""
        shortlists = self._shortlists(rows, groups)
        options = {group: self._options(shortlist) for group, shortlist in shortlists.items()}
        rivals = defaultdict(list)
        for group, own in options.items():
            rivals[stems(own.wish)].append(group)
        found = {}
        for group, shortlist in shortlists.items():
            others = [one for one in rivals[stems(options[group].wish)] if one != group]
            contested = others if self._vectors is not None else []
            choices = self._choices(group, contested, options, rows, groups)
            name = names.claim(next(choices), choices)
            found[group] = name, self._description(name, shortlist)
        return found

    def name_topics(self, rows: Indices, groups: Indices, names: Names) -> dict[int, Naming]:
        """No one raw KC is broad enough for a topic, so it is named after words that its raw KCs share."""
        shortlists, found = self._shortlists(rows, groups), {}
        members = {group: [self._names[row] for row in rows[groups == group]] for group in shortlists}
        for group, (first, *headings) in shared_words(members).items():
            others = islice((other for other in headings if stems(other).isdisjoint(stems(first))), 3)
            pairs = [pair for other in others if (pair := self._phrases.join(first, other))]
            wanted = pairs[0] if pairs and len(pairs[0].split()) <= TOPIC_WORDS else first
            parts = islice(varied(self._names[row] for row in shortlists[group]), 4)
            found[group] = names.claim(wanted, [first, *pairs]), f"It includes: {'; '.join(parts)}."
        return found

    def _options(self, shortlist: dict[int, float]) -> Options:
        """Bare phrases may be joined to make a name. One that was written as a name stands alone."""
        scores = {self._names[row]: score for row, score in shortlist.items()}
        if self._vectors is not None and is_quoted(self._raw_kcs[next(iter(shortlist))]):
            return self._phrases.options(scores)
        name, *others = varied(scores)
        bare = shorten(name, LONGEST_NAME // 2)
        return Options(name, [f"{bare} ({self._phrases.lowered(other)})" for other in others[:2]], [])

    def _description(self, name: str, shortlist: dict[int, float]) -> str:
        description = self._raw_kcs[next(iter(shortlist))].description
        _, *others = varied(self._names[row] for row in shortlist)
        if not (others := [other for other in others if not stems(other) <= stems(name)]):
            return description
        ended = re.sub(r"(?<=[\w)])$", ".", description)
        return f"{ended} Also covers: {'; '.join(others[:2])}.".lstrip()

    def _choices(
        self, group: int, rivals: list[int], options: Mapping[int, Options], rows: Indices, groups: Indices
    ) -> Iterator[str]:
        """The names that a group could take, the best first. `rivals` are the other groups with its wish."""
        wish, narrower, weaker = options[group]
        if rivals:
            claimed = {stems(one.wish) for one in options.values()}
            claimed |= {stems(name) for rival in rivals for name in options[rival].narrower[:2]}
            yield from (name for name in narrower if stems(name) not in claimed)
        else:
            yield wish
        own, bare = rows[groups == group], shorten(wish, LONGEST_NAME // 2)
        # Those that bear the name's own words show best what it means.
        fitting = sorted(own, key=lambda row: not stems(self._names[row]) <= stems(wish))
        asked = list(dict.fromkeys(self._examples[row].removesuffix(" = ?") for row in fitting))
        yield from (f"{bare}, as in {text}" for text in asked if _is_formula(text))
        yield from (wish, *narrower, *weaker)
        theirs = {self._examples[row] for row in rows[np.isin(groups, rivals)]}
        yield from (f"{bare}: {word}" for word in telling_words(asked, theirs, wish)[:2])
        yield from (f"{bare}, as in “{shorten(text, QUOTED)}”" for text in sorted(asked, key=len) if text)
        yield from (f"{bare}, as in “…{text[-QUOTED:]}”" for text in asked if len(text) > QUOTED)
        yield from (f"{bare} (question {self._raw_kcs[row].question})" for row in own)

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


def _is_formula(text: str) -> bool:
    """Whether a question is so short and wordless that it shows its form better than words would."""
    return 0 < len(text) <= LONGEST_FORMULA and not re.search(rf"{LETTER}{{3}}", text)
