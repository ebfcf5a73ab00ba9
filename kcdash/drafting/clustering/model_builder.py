"""The KC model at any k, read off a finished grouping with nothing refitted."""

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
from kcdash.drafting.clustering.skill_names import SkillNamer
from kcdash.drafting.clustering.topics import group_kcs
from kcdash.embeddings.vectors import Indices
from kcdash.errors import KcdashError
from kcdash.words import shorten

QUOTED_IN_A_NAME = 50


class ModelBuilder:
    def __init__(self, corpus: Corpus, grouping: Grouping, *, as_in_paper: bool, recipe: Mapping[str, Any]):
        self.corpus, self.grouping = corpus, grouping
        self.max_k = len(grouping.labels)
        # The size at which the model is the skill list itself, if there is one.
        self.list_size = int(corpus.skills.max()) + 1 if corpus.is_listed and not as_in_paper else None
        examples = [corpus.titles[row] for row in corpus.owners]
        self._namer = (
            SkillNamer(corpus.raw_kcs, examples)
            if self.list_size
            else Namer(corpus.raw_kcs, None if as_in_paper else grouping.raw_kcs, examples=examples)
        )
        self._recipe = recipe

    def tags(self, k: int) -> Tags:
        """Each item's KC ids in the model of k KCs, without the cost of naming them."""
        kept = find_kept_kcs(None, self.corpus, self.grouping.questions)
        return _Parts(self.corpus, self.grouping, kept).tags(self._cut(k, kept))

    def model(self, k: int, keep: KCModel | None = None, *, beside_kept: bool = False) -> KCModel:
        """Kept KCs count toward k, so the model has whichever of `sizes` is nearest to k.

        With `beside_kept`, the other KCs are instead what is left of those at k.
        """
        kept = find_kept_kcs(keep, self.corpus, self.grouping.questions)
        if not 1 <= k <= self.max_k + len(kept.kcs):
            raise KcdashError(f"k must be between 1 and {self.max_k} for this course, not {k}.")
        parts = _Parts(self.corpus, self.grouping, kept)
        size = k
        if kept.kcs and not beside_kept:
            size = 1 + int(np.abs(self._counts(parts, kept) - k).argmin())
        clusters = self._cut(size, kept)
        tags = parts.tags(clusters)

        names = Names(kc.name for kc in kept.kcs.values())
        rows, groups = self.corpus.active[~kept.held], clusters[parts.raw_points]
        namings = self._namer.name(rows, groups, names)
        members = defaultdict(list)
        for kc, raw_kc in zip(groups.tolist(), self.corpus.ids[rows].tolist(), strict=True):
            members[kc].append(raw_kc)
        for item, row in self.corpus.question_of.items():
            for kc in tags.get(item, ()):
                if kc not in namings and kc not in kept.kcs:
                    namings[kc] = self._name_after_question(row, names)
        kcs = kept.kcs | {kc: KC(*namings[kc], frozenset(members[kc])) for kc in sorted(namings)}

        recipe = {**self._recipe, "k": k, "k_choice": "given"}
        seen = frozenset(self.corpus.question_of.keys() - self.corpus.untagged)
        model = KCModel("Generated", "generated", kcs, tags, recipe=recipe, seen_items=seen)
        topics = self._listed_topics(model) if self.list_size else self._grouped_topics(model)
        if keep and kept.kcs:
            model = replace(model, parent=keep.name, tuned=keep.tuned, shaped=keep.shaped)
            topics |= {kc: keep.topics[one.topic] for kc, one in kept.kcs.items() if one.topic is not None}
        return _filed(model, topics)

    def sizes(self, keep: KCModel | None = None) -> list[int]:
        """The numbers of KCs that a model can have beside the kept ones, from 2."""
        kept = find_kept_kcs(keep, self.corpus, self.grouping.questions)
        counts = (
            self._counts(_Parts(self.corpus, self.grouping, kept), kept)
            if kept.kcs
            else range(self.max_k + 1)
        )
        return sorted({int(count) for count in counts if count > 1})

    def _counts(self, parts: "_Parts", kept: KeptKCs) -> Indices:
        """The number of KCs, kept ones included, that each size of the sweep gives."""
        labels = np.sort(self.grouping.labels[:, np.union1d(parts.main_points, parts.raw_points)], axis=1)
        return len(kept.kcs) + (np.diff(labels, axis=1, prepend=-1) != 0).sum(axis=1)

    def _cut(self, k: int, kept: KeptKCs) -> Indices:
        """The KC id of each point, which avoids the ids of kept KCs."""
        ids = np.arange(step := max(LARGEST_MAX_K, self.max_k))
        while (clash := np.isin(ids, list(kept.kcs))).any():
            ids[clash] += step
        return ids[self.grouping.labels[k - 1]]

    def _listed_topics(self, model: KCModel) -> dict[int, Topic]:
        """Each KC's topic as the skill list has it. Once topics merge, there are none."""
        topic_of = {raw.id: raw.topic for raw in self.corpus.raw_kcs}
        found = {kc: {topic_of[raw] for raw in one.raw_kcs} for kc, one in model.kcs.items() if not one.kept}
        if any(len({(topic or "").casefold() for topic in topics}) > 1 for topics in found.values()):
            return {}
        return {
            kc: Topic(name) for kc, topics in found.items() if (name := min(filter(None, topics), default=""))
        }

    def _grouped_topics(self, model: KCModel) -> dict[int, Topic]:
        """Each KC's topic, from groups of KCs that are alike."""
        question_of = self.corpus.question_of
        rows_of = {
            kc: [question_of[item] for item in items if item in question_of]
            for kc, items in model.items_of.items()
        }
        topic_of = group_kcs(self.grouping.places, rows_of)
        by_question = np.full(len(self.corpus.texts), -1)
        for item, row in question_of.items():
            by_question[row] = topic_of.get(model.tags.get(item, (-1,))[0], -1)
        groups = by_question[self.corpus.owners[self.corpus.active]]
        namings = self._namer.name(self.corpus.active[groups >= 0], groups[groups >= 0], Names())
        return {kc: Topic(*namings[topic]) for kc, topic in topic_of.items() if topic in namings}

    def _name_after_question(self, question: int, names: Names) -> Naming:
        """For a KC with no raw KCs of its own, because they are set aside or in a kept KC."""
        rows = self.corpus.active[self.corpus.owners[self.corpus.active] == question]
        if len(rows):
            return self._namer.name(rows, np.zeros_like(rows), names)[0]
        text = self.corpus.titles[question]
        name = names.claim(shorten(text, QUOTED_IN_A_NAME), [text])
        return name, f"Questions such as “{shorten(text, 200)}”"


def _filed(model: KCModel, topic_of: Mapping[int, Topic]) -> KCModel:
    """The model with each KC under its topic. One topic for all would tell nothing."""
    topics = {topic.name.casefold(): topic for topic in topic_of.values()}
    ids = {key: number for number, key in enumerate(topics)} if len(topics) > 1 else {}
    kcs = {
        kc_id: replace(kc, topic=ids.get(topic_of[kc_id].name.casefold()) if kc_id in topic_of else None)
        for kc_id, kc in model.kcs.items()
    }
    return replace(model, kcs=kcs, topics={number: topics[key] for key, number in ids.items()})


class _Parts:
    """The items and raw KCs that the kept KCs leave to be clustered."""

    def __init__(self, corpus: Corpus, grouping: Grouping, kept: KeptKCs) -> None:
        self._corpus, self._kept = corpus, kept
        done = kept.settled | corpus.untagged
        self._need_main = {item: row for item, row in corpus.question_of.items() if item not in done}
        if corpus.is_listed:  # where the main skill is in a kept KC, no other takes its place
            main_is_held = kept.held[grouping.main_points]
            self._need_main = {item: row for item, row in self._need_main.items() if not main_is_held[row]}
        self.main_points = grouping.main_points[np.fromiter(self._need_main.values(), int)]
        self.raw_points = grouping.raw_points[~kept.held]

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
            if kcs := tuple(kc for kc in found if kc is not None):
                tags[item] = kcs
        return tags
