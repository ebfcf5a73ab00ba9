"""The KC model at any k, read off a finished grouping with nothing refitted."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Mapping
from typing import Any

import numpy as np

from kcdash.clustering.corpus import Corpus
from kcdash.clustering.kept_kcs import KeptKCs, Tags, find_kept_kcs
from kcdash.clustering.methods import LARGEST_MAX_K, Grouping
from kcdash.clustering.naming import Namer, Names, Naming
from kcdash.clustering.vectors import Indices
from kcdash.domain.kc_model import KC, KCModel
from kcdash.errors import KcdashError
from kcdash.words import shorten

FIRST_TOPIC_ID = LARGEST_MAX_K
ID_RANGE = 2 * LARGEST_MAX_K
FEWEST_WITH_TOPICS = 4
QUOTED_IN_A_NAME = 50


class ModelBuilder:
    """k counts every KC of a model: the broad topics, if the course has any, and the finer KCs."""

    def __init__(self, corpus: Corpus, grouping: Grouping, *, by_frequency: bool, recipe: Mapping[str, Any]):
        self.corpus, self.grouping = corpus, grouping
        self._namer = Namer(corpus.raw_kcs, None if by_frequency else grouping.raw_kcs)
        self._recipe = recipe
        finest = len(grouping.labels)
        self.max_k = max(
            k for k in range(1, finest + len(grouping.topics) + 1) if self.clusters_at(k) <= finest
        )

    def topics_at(self, k: int) -> int:
        topics = min(len(self.grouping.topics), k // 2)
        return topics if k >= FEWEST_WITH_TOPICS and topics > 1 else 0

    def clusters_at(self, k: int) -> int:
        return k - self.topics_at(k)

    def model(self, k: int, keep: KCModel | None = None) -> KCModel:
        """Kept KCs count toward k, so there are more than k only when they leave no room for the others."""
        if not 1 <= k <= self.max_k:
            raise KcdashError(f"k must be between 1 and {self.max_k} for this course, not {k}.")
        kept = find_kept_kcs(keep, self.corpus, self.grouping.questions)
        parts = _Parts(self.corpus, self.grouping, kept)
        size = 1 + bisect_left(range(1, self.max_k), k, key=lambda size: parts.count(*self._cut(size, kept)))
        clusters, topics = self._cut(size, kept)
        tags = parts.tags(clusters, topics)
        names = Names(kc.name for kc in kept.kcs.values())
        rows, groups = self.corpus.active[~kept.held], clusters[parts.raw_points]
        namings = self._namer.name(rows, groups, names)
        members = defaultdict(list)
        for kc, raw_kc in zip(groups.tolist(), self.corpus.ids[rows].tolist(), strict=True):
            members[kc].append(raw_kc)
        topic_ids = np.unique(topics[parts.topic_rows]).tolist() if len(topics) else []
        if topic_ids:
            rows = self.corpus.active[np.isin(self.corpus.owners[self.corpus.active], parts.topic_rows)]
            namings |= self._namer.name_topics(rows, topics[self.corpus.owners[rows]], names)
        for item, row in self.corpus.question_of.items():
            for kc in tags[item]:
                if kc not in namings and kc not in kept.kcs:
                    namings[kc] = self._name_after_question(row, names)
        kcs = {kc: KC(*namings[kc], frozenset(members[kc])) for kc in sorted(namings)}
        recipe = {**self._recipe, "k": k, "k_choice": "given"}
        parent = keep.name if keep and kept.kcs else None
        tuned = bool(keep and kept.kcs and keep.tuned)
        return KCModel(
            "Generated",
            "generated",
            kept.kcs | kcs,
            tags,
            parent,
            tuned,
            recipe,
            topics=frozenset([*topic_ids, *kept.topics]),
            seen_items=frozenset(self.corpus.question_of),
        )

    def _cut(self, k: int, kept: KeptKCs) -> tuple[Indices, Indices]:
        """The KC id of each point and the topic id of each question, which avoid the ids of kept KCs."""
        ids = np.arange(ID_RANGE)
        while (clash := np.isin(ids, list(kept.kcs))).any():
            ids[clash] += ID_RANGE
        topics = self.topics_at(k)
        by_question = ids[FIRST_TOPIC_ID + self.grouping.topics[topics - 1]] if topics else ids[:0]
        return ids[self.grouping.labels[k - topics - 1]], by_question

    def _name_after_question(self, question: int, names: Names) -> Naming:
        """For a KC with no raw KCs of its own, because they are set aside or in a kept KC."""
        rows = self.corpus.active[self.corpus.owners[self.corpus.active] == question]
        if len(rows):
            return self._namer.name(rows, np.zeros_like(rows), names)[0]
        text = self.corpus.texts[question]
        return names.claim(shorten(text, QUOTED_IN_A_NAME)), f"Questions such as “{shorten(text, 200)}”"


class _Parts:
    """The items and raw KCs that the kept KCs leave to be clustered."""

    def __init__(self, corpus: Corpus, grouping: Grouping, kept: KeptKCs) -> None:
        self._corpus, self._kept = corpus, kept
        with_topic = {item for item, kcs in kept.tags.items() if kept.topics.intersection(kcs)}
        self._need_main = {item: row for item, row in corpus.question_of.items() if item not in kept.settled}
        self._need_topic = {item: row for item, row in corpus.question_of.items() if item not in with_topic}
        self.topic_rows = np.fromiter(self._need_topic.values(), int)
        self.main_points = grouping.main_points[np.fromiter(self._need_main.values(), int)]
        self.raw_points = grouping.raw_points[~kept.held]

    def count(self, clusters: Indices, topics: Indices) -> int:
        used = [clusters[self.main_points], clusters[self.raw_points]]
        used += [topics[self.topic_rows]] if len(topics) else []
        return len(self._kept.kcs) + len(np.unique(np.concatenate(used)))

    def tags(self, clusters: Indices, topics: Indices) -> Tags:
        """Each item's main KC, its other KCs and last its topic."""
        further = defaultdict(list)
        owners = self._corpus.owners[self._corpus.active[~self._kept.held]]
        for owner, kc in zip(owners.tolist(), clusters[self.raw_points].tolist(), strict=True):
            further[owner].append(kc)
        main = dict(zip(self._need_main, clusters[self.main_points].tolist(), strict=True))
        topic = (
            dict(zip(self._need_topic, topics[self.topic_rows].tolist(), strict=True)) if len(topics) else {}
        )
        tags = dict(self._kept.tags)
        for item, row in self._corpus.question_of.items():
            found = dict.fromkeys((main.get(item), *tags.get(item, ()), *further[row], topic.get(item)))
            tags[item] = tuple(kc for kc in found if kc is not None)
        return tags
