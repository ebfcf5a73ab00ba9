"""Naming a saved KC model with a language model, on this machine or at an endpoint."""

from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from kcdash.curation.studio import Studio
from kcdash.domain.kc_model import KCModel
from kcdash.drafting.naming.name_proposals import LONGEST_DESCRIPTION, SUBJECT, Proposals, subject
from kcdash.drafting.naming.namers import EndpointNamer, LocalNamer, Namer
from kcdash.errors import KcdashError
from kcdash.llm import local_models
from kcdash.llm.endpoint import Endpoint
from kcdash.progress import Progress, silent
from kcdash.store import history, kc_models, settings
from kcdash.store.database import Store
from kcdash.words import count, shorten


class NamingPlan(NamedTuple):
    kcs: int  # that would be named: those with questions, and neither approved nor edited
    topics: int
    to_ask: int  # the KCs and topics among them with no stored reply
    needs: str  # the download, memory and time, or the cost

    @property
    def scope(self) -> str:
        return count(self.kcs, "KC") + (f" and {count(self.topics, 'topic')}" if self.topics else "")

    @property
    def sentence(self) -> str:
        return self.needs if self.to_ask else "Every name is stored already, so this is free and instant."


class NewName(NamedTuple):
    before: str
    name: str
    description: str


class Naming:
    """`by` is an endpoint, or a local model's name or folder. Default: the best that this machine holds."""

    def __init__(self, store: Store, model: str, by: Endpoint | str | None = None) -> None:
        self.store, self.model, self._by = store, model, by

    @cached_property
    def namer(self) -> Namer:
        if isinstance(self._by, Endpoint):
            return EndpointNamer(self._by)
        return LocalNamer(self._by or local_models.default_model())

    @property
    def subject(self) -> str:
        """What the course is about, in a few words. It may be empty."""
        return subject(self.store)

    def set_subject(self, text: str) -> None:
        settings.save(self.store, SUBJECT, shorten(text, LONGEST_DESCRIPTION))

    def is_next_step(self) -> bool:
        """Whether the model is a draft that still has the built-in extractor's key phrases for names."""
        model = kc_models.load(self.store, self.model)
        return (
            model.recipe.get("extraction", {}).get("extractor") == "builtin"
            and not model.named_by
            and not all(kc.kept for kc in model.kcs.values())
        )

    def plan(self) -> NamingPlan:
        """What a run would do, and what it would take."""
        proposals = self._proposals()
        kcs, topics = proposals.kc_briefs.values(), proposals.topic_briefs().values()
        due = proposals.unanswered(kcs)
        due += topics if due else proposals.unanswered(topics)
        return NamingPlan(len(kcs), len(topics), len(due), self.namer.needs(due))

    def arrived(self) -> list[NewName]:
        """The KCs' stored names that the model does not have yet."""
        proposals = self._proposals()
        pairs = zip(proposals.model.kcs.values(), proposals.named().kcs.values(), strict=True)
        return [NewName(old.name, new.name, new.description) for old, new in pairs if new != old]

    def run(self, progress: Progress = silent) -> KCModel:
        """Ask for the names that are not stored, then save them all as one edit that can be undone.

        The model may be edited meanwhile. Returns it as saved, or the copy that such edits have made.
        """
        proposals, earlier = self._proposals(), {one.name for one in kc_models.summaries(self.store)}
        if not proposals.kc_briefs:
            raise KcdashError(
                f"“{self.model}” has no KC to name: each is approved, edited or without question text."
            )
        proposals.ask(progress)
        with self.store.write():
            new = (one.name for one in kc_models.summaries(self.store) if one.name not in earlier)
            copies = [name for name in new if kc_models.load(self.store, name).parent == self.model]
            edited = [name for name in copies if history.entries(self.store, name)]
            return self._save(edited[-1] if edited else self.model, proposals, is_whole=True)

    def use_arrived(self) -> KCModel:
        """Save the names that a cancelled run has stored."""
        proposals = self._proposals()
        with self.store.write():
            return self._save(self.model, proposals, is_whole=False)

    def _proposals(self) -> Proposals:
        return Proposals(self.store, kc_models.load(self.store, self.model), self.namer)

    def _save(self, name: str, proposals: Proposals, *, is_whole: bool) -> KCModel:
        studio = Studio(self.store, name)
        before, summary = studio.model, f"Named the KCs with {self.namer.title}"
        after = proposals.named(before)
        if is_whole:
            after = replace(after, named_by=self.namer.title)
        if after == before:
            return before
        if before.origin != "generated":
            return studio.adopt(after, summary)
        # A draft is still a draft under better names, so it is not copied as it would be by an edit.
        history.record(self.store, before, after, summary)
        kc_models.save(self.store, after)
        return after
