"""A language model's names for a KC model. Each reply is stored under its prompt, so none is made twice."""

from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from dataclasses import replace
from functools import cache, lru_cache, partial
from typing import TypeVar

from kcdash.content.titles import question_titles
from kcdash.domain.kc_model import KC, KCModel, Topic
from kcdash.drafting.naming.briefs import Brief, kc_brief, topic_brief
from kcdash.drafting.naming.namers import Namer
from kcdash.drafting.naming.unique_names import Proposal, unique_names
from kcdash.errors import KcdashError
from kcdash.progress import Progress, portion, silent
from kcdash.store import questions, raw_kcs, replies, settings
from kcdash.store.database import Store
from kcdash.words import shorten

Named = TypeVar("Named", KC, Topic)

SUBJECT = "subject"
LONGEST_DESCRIPTION = 300
KC_SHARE = 0.9  # of the time; topics take the rest

_kc_brief = lru_cache(maxsize=2000)(kc_brief)


def subject(store: Store) -> str:
    """A setting of its own: a change to the extraction prompt would have every question paid for again."""
    _, about = settings.load(store, "prompt", ("", ""))
    return settings.load(store, SUBJECT, shorten(about, LONGEST_DESCRIPTION))


class Proposals:
    """What is asked about a model as it stood when this was made, and what has been answered so far."""

    def __init__(self, store: Store, model: KCModel, namer: Namer) -> None:
        self.store, self.model, self.namer = store, model, namer
        self._subject = subject(store)
        self.kc_briefs = self._kc_briefs()

    def topic_briefs(self) -> dict[int, Brief]:
        """A topic is named after its KCs, so these change as their names arrive."""
        sizes: dict[int, dict[str, int]] = {}
        for kc_id, kc in self._renamed(self.model.kcs, self.kc_briefs).items():
            if kc.topic is not None and self.model.items_of[kc_id]:
                sizes.setdefault(kc.topic, {})[kc.name] = len(self.model.items_of[kc_id])
        return {topic: topic_brief(self._subject, of_kcs) for topic, of_kcs in sizes.items()}

    def unanswered(self, briefs: Iterable[Brief]) -> list[Brief]:
        stored = replies.load(self.store)
        found = {brief: stored.get(self.namer.key(brief)) for brief in briefs}
        retry = self.namer.retries_failures
        return [brief for brief, reply in found.items() if reply is None or (retry and reply.failure)]

    def ask(self, progress: Progress = silent) -> None:
        """Ask about the KCs and then the topics that have no stored reply."""
        keep = partial(replies.save, self.store)
        with ExitStack() as stack:
            start = cache(lambda: stack.enter_context(self.namer.started(portion(progress, 0, 0))))
            if due := self.unanswered(self.kc_briefs.values()):
                start()(due, keep, portion(progress, 0, KC_SHARE))
            answers = [replies.load(self.store)[self.namer.key(brief)] for brief in self.kc_briefs.values()]
            if answers and all(answer.failure for answer in answers):
                raise KcdashError(f"{self.namer.title} named no KC. {answers[0].failure}")
            if due := self.unanswered(self.topic_briefs().values()):
                start()(due, keep, portion(progress, KC_SHARE, 1))

    def named(self, latest: KCModel | None = None) -> KCModel:
        """The model, or a later version, with the stored names. What has changed since is left alone."""
        first, latest = self.model, latest or self.model
        kc_briefs = {
            kc: brief
            for kc, brief in self.kc_briefs.items()
            if (latest.kcs.get(kc), latest.items_of.get(kc)) == (first.kcs[kc], first.items_of[kc])
        }
        topic_briefs = {
            topic: brief
            for topic, brief in self.topic_briefs().items()
            if latest.topics.get(topic) == first.topics[topic]
        }
        kcs, topics = self._renamed(latest.kcs, kc_briefs), self._renamed(latest.topics, topic_briefs)
        return replace(latest, kcs=kcs, topics=topics)

    def _kc_briefs(self) -> dict[int, Brief]:
        links, extracted = questions.links(self.store), raw_kcs.load(self.store)
        titles = question_titles(self.store)
        briefs = {}
        for kc_id, kc in self.model.kcs.items():
            items = [item for item in self.model.items_of[kc_id] if item in links and not kc.kept]
            mainly = [item for item in items if self.model.tags[item][0] == kc_id]
            asked = sorted({links[item] for item in mainly or items})
            raw = [one for question in asked for one in extracted.get(question, ())]
            own = [one for one in raw if one.id in kc.raw_kcs] or raw
            brief = _kc_brief(self._subject, tuple(filter(None, map(titles.get, asked))), tuple(own))
            if brief.lines or brief.phrases:
                briefs[kc_id] = brief
        return briefs

    def _renamed(self, entries: Mapping[int, Named], briefs: Mapping[int, Brief]) -> dict[int, Named]:
        stored = replies.load(self.store)
        found = {key: stored.get(self.namer.key(brief)) for key, brief in briefs.items()}
        written = {key: reply.kcs[0] for key, reply in found.items() if reply and reply.kcs}
        proposals = {
            key: Proposal(name, briefs[key].details, entries[key].name, briefs[key].example)
            for key, (name, _) in written.items()
        }
        names = unique_names(proposals, (entry.name for key, entry in entries.items() if key not in written))
        return dict(entries) | {
            key: replace(entries[key], name=name, description=shorten(written[key][1], LONGEST_DESCRIPTION))
            for key, name in names.items()
        }


def with_names(store: Store, model: KCModel, namer: Namer, progress: Progress = silent) -> KCModel:
    """The model, unsaved, with new names for its topics and for the KCs that are not approved or edited."""
    proposals = Proposals(store, model, namer)
    proposals.ask(progress)
    return replace(proposals.named(), named_by=namer.title)
