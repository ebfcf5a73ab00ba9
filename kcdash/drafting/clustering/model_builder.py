"""The KC model at any k, read off a finished grouping with nothing refitted."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from kcdash.domain.kc_model import KC, KCModel, Topic
from kcdash.drafting.clustering.corpus import Corpus
from kcdash.drafting.clustering.kept_kcs import KeptKCs, Tags, find_kept_kcs
from kcdash.drafting.clustering.methods import LARGEST_MAX_K, Grouping
from kcdash.drafting.clustering.naming import Namer, Names, Naming
from kcdash.drafting.clustering.topics import group_kcs
from kcdash.embeddings.vectors import Indices
from kcdash.errors import KcdashError
from kcdash.language import ENGLISH
from kcdash.words import shorten

QUOTED_IN_A_NAME = 50


class ModelBuilder:
    def __init__(self, corpus: Corpus, grouping: Grouping, *, by_frequency: bool, recipe: Mapping[str, Any]):
        self.corpus, self.grouping = corpus, grouping
        self.max_k = len(grouping.labels)
        self._namer = Namer(
            corpus.raw_kcs,
            None if by_frequency else grouping.raw_kcs,
            examples=[corpus.titles[row] for row in corpus.owners],
            in_english=corpus.language == ENGLISH,
        )
        self._recipe = recipe

    def tags(self, k: int) -> Tags:
        """Each item's KC ids in the model of k KCs, without the cost of naming them."""
        kept = find_kept_kcs(None, self.corpus, self.grouping.questions)
        return _Parts(self.corpus, self.grouping, kept).tags(self._cut(k, kept))

    def held_out_tags(self, k: int) -> list[Tags]:
        """For each fold of the students, the tags that the other folds' answers would have given."""
        parts = _Parts(self.corpus, self.grouping, find_kept_kcs(None, self.corpus, self.grouping.questions))
        return [parts.tags(labels[k - 1]) for labels in self.grouping.held_out]

    def model(self, k: int, keep: KCModel | None = None) -> KCModel:
        """Kept KCs count toward k, so there are more than k only when they leave no room for the others."""
        if not 1 <= k <= self.max_k:
            raise KcdashError(f"k must be between 1 and {self.max_k} for this course, not {k}.")
        kept = find_kept_kcs(keep, self.corpus, self.grouping.questions)
        parts = _Parts(self.corpus, self.grouping, kept)
        size = 1 + bisect_left(range(1, self.max_k), k, key=lambda size: parts.count(self._cut(size, kept)))
        clusters = self._cut(size, kept)
        tags = parts.tags(clusters)

        names = Names(kc.name for kc in kept.kcs.values())
        rows, groups = self.corpus.active[~kept.held], clusters[parts.raw_points]
        namings = self._namer.name(rows, groups, names)
        members = defaultdict(list)
        for kc, raw_kc in zip(groups.tolist(), self.corpus.ids[rows].tolist(), strict=True):
            members[kc].append(raw_kc)
        for item, row in self.corpus.question_of.items():
            for kc in tags[item]:
                if kc not in namings and kc not in kept.kcs:
                    namings[kc] = self._name_after_question(row, names)
        kcs = kept.kcs | {kc: KC(*namings[kc], frozenset(members[kc])) for kc in sorted(namings)}

        recipe = {**self._recipe, "k": k, "k_choice": "given"}
        seen = frozenset(self.corpus.question_of)
        model = KCModel("Generated", "generated", kcs, tags, recipe=recipe, seen_items=seen)
        if keep and kept.kcs:
            model = replace(model, parent=keep.name, tuned=keep.tuned, shaped=keep.shaped)
        return self._with_topics(model)

    def _cut(self, k: int, kept: KeptKCs) -> Indices:
        """The KC id of each point, which avoids the ids of kept KCs."""
        ids = np.arange(LARGEST_MAX_K)
        while (clash := np.isin(ids, list(kept.kcs))).any():
            ids[clash] += LARGEST_MAX_K
        return ids[self.grouping.labels[k - 1]]

    def _with_topics(self, model: KCModel) -> KCModel:
        question_of = self.corpus.question_of
        topic_of = group_kcs(
            self.grouping.places,
            {
                kc: [question_of[item] for item in items if item in question_of]
                for kc, items in model.items_of.items()
            },
        )
        by_question = np.full(len(self.corpus.texts), -1)
        for item, row in question_of.items():
            by_question[row] = topic_of.get(model.tags[item][0], -1)
        groups = by_question[self.corpus.owners[self.corpus.active]]
        namings = self._namer.name_topics(self.corpus.active[groups >= 0], groups[groups >= 0], Names())
        topics = {topic: Topic(*namings[topic]) for topic in sorted(namings)} if len(namings) > 1 else {}
        kcs = {
            kc_id: replace(kc, topic=topic_of[kc_id] if topic_of.get(kc_id) in topics else None)
            for kc_id, kc in model.kcs.items()
        }
        return replace(model, kcs=kcs, topics=topics)

    def _name_after_question(self, question: int, names: Names) -> Naming:
        """For a KC with no raw KCs of its own, because they are set aside or in a kept KC."""
        rows = self.corpus.active[self.corpus.owners[self.corpus.active] == question]
        if len(rows):
            return self._namer.name(rows, np.zeros_like(rows), names)[0]
        text = self.corpus.titles[question]
        name = names.claim(shorten(text, QUOTED_IN_A_NAME), [text])
        return name, f"Questions such as “{shorten(text, 200)}”"


class _Parts:
    """The items and raw KCs that the kept KCs leave to be clustered."""

    def __init__(self, corpus: Corpus, grouping: Grouping, kept: KeptKCs) -> None:
        self._corpus, self._kept = corpus, kept
        self._need_main = {item: row for item, row in corpus.question_of.items() if item not in kept.settled}
        self.main_points = grouping.main_points[np.fromiter(self._need_main.values(), int)]
        self.raw_points = grouping.raw_points[~kept.held]

    def count(self, clusters: Indices) -> int:
        return len(self._kept.kcs) + len(np.union1d(clusters[self.main_points], clusters[self.raw_points]))

    def tags(self, clusters: Indices) -> Tags:
        """Each item's main KC, and then its other KCs."""
        further = defaultdict(list)
        owners = self._corpus.owners[self._corpus.active[~self._kept.held]]
        for owner, kc in zip(owners.tolist(), clusters[self.raw_points].tolist(), strict=True):
            further[owner].append(kc)
        main = dict(zip(self._need_main, clusters[self.main_points].tolist(), strict=True))
        tags = dict(self._kept.tags)
        for item, row in self._corpus.question_of.items():
            found = dict.fromkeys((main.get(item), *tags.get(item, ()), *further[row]))
            tags[item] = tuple(kc for kc in found if kc is not None)
        return tags
