"""Advice on a KC model: what to look at, and which edits to try."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from kcdash.clustering.aside import is_about_format
from kcdash.curation import edits
from kcdash.curation.candidates import Candidate, candidates
from kcdash.curation.content_space import ContentSpace, item_vectors
from kcdash.curation.queue import Concern, Facts, concerns
from kcdash.curation.structure import Structure, compare_structure
from kcdash.digest import digest
from kcdash.domain.kc_model import KCModel
from kcdash.domain.tagging import Tagging
from kcdash.errors import KcdashError
from kcdash.evaluation.curves import Curve, learning_curves
from kcdash.evaluation.transfer.comparison import FEWEST_STUDENTS
from kcdash.evaluation.transfer.results import Cohesion
from kcdash.progress import Progress, portion, silent
from kcdash.steps.clustering.clusters import Clusters
from kcdash.steps.content.titles import item_titles
from kcdash.steps.scoring import cohorts
from kcdash.store import items, kc_models, raw_kcs, responses, settings
from kcdash.store.cache import cached
from kcdash.store.database import Store
from kcdash.words import shorten, unused

if TYPE_CHECKING:
    from kcdash.curation.search import Trial

_DISMISSED = "dismissed"


@dataclass(frozen=True)
class Suggestion:
    edit: edits.Split | edits.Merge | edits.MoveItems
    trial: Trial
    key: str  # for `Review.dismiss`; equal for edits that lead to the same groups of items


class Review:
    def __init__(self, store: Store, model: str | KCModel) -> None:
        self.store = store
        self.model = kc_models.load(store, model) if isinstance(model, str) else model

    def queue(self, progress: Progress = silent) -> list[Concern]:
        """Concerns that have not been dismissed, the most responses first."""
        progress(0, "Reading the questions")
        table, log = items.load(self.store), responses.load(self.store)
        by_id = table.reindex(range(log.n_items))
        facts = Facts(
            space=self._space,
            items={item: f"“{shorten(title, 90)}”" for item, title in item_titles(self.store).title.items()},
            groups=items.groups(self.store),
            responses=by_id.responses.fillna(0).to_numpy(),
            error_rate=by_id.error_rate.to_numpy(),
            predicted_error_rate=self._predicted_error_rates(),
            format_kcs=self._format_kcs(),
            curves=self.curves,
            new_items=Clusters(self.store).tag_new_items(self.model) if self._has_kept_kcs() else {},
        )
        dismissed = self.dismissed()
        return [concern for concern in concerns(facts) if concern.key not in dismissed]

    def suggestions(self, progress: Progress = silent) -> list[Suggestion]:
        """Splits, merges and retags that raise the drafting students' transfer, the best evidence first."""
        from kcdash.curation.search import search

        if not len(responses.load(self.store)):
            raise KcdashError("Suggestions are ranked on responses, and this course has none.")
        drafting = cohorts.cohort(self.store, "drafting")
        covered = Tagging.of(self.model, drafting.responses).covered
        if (students := len(np.unique(drafting.responses.student[covered]))) < FEWEST_STUDENTS:
            raise KcdashError(
                "There are too few answers to suggest edits. They are tried on half of the students, and "
                f"need answers to this model's items from {FEWEST_STUDENTS} of those, not {students}."
            )
        progress(0, "Reading the questions")
        saved = (kc_models.load(self.store, other.name) for other in kc_models.summaries(self.store))
        # What outcomes have shaped could not be confirmed on those outcomes, and might hold test students'.
        others = [
            other
            for other in saved
            if not (other.tuned or other.shaped) and other.name not in (self.model.name, self.model.parent)
        ]
        dismissed = self.dismissed()
        trials = search(
            self.model,
            drafting.base,
            candidates(self._space, others, drafting.groups),
            wanted=lambda candidate: self._key_of(candidate) not in dismissed,
            progress=portion(progress, 0.1, 1),
        )
        return [
            Suggestion(self._edit_for(trial.candidate), trial, self._key_of(trial.candidate))
            for trial in trials
        ]

    def cohesion(self) -> dict[int, Cohesion]:
        """By KC id: whether its questions hang together for the drafting students, and which one does not.

        It is empty if no drafting student has a response.
        """
        from kcdash.evaluation.transfer.cohesion import cohesion

        drafting = cohorts.cohort(self.store, "drafting")
        if not len(drafting.responses):
            return {}
        return cohesion(drafting.base, cohorts.tagging(self.store, self.model, "drafting"))

    def dismissed(self) -> set[str]:
        return set(settings.load(self.store, _DISMISSED, []))

    def dismiss(self, key: str) -> None:
        """Stop raising the concern or suggestion with this key."""
        with self.store.write():
            settings.save(self.store, _DISMISSED, sorted({*self.dismissed(), key}))

    def restore_dismissed(self) -> None:
        settings.save(self.store, _DISMISSED, [])

    def responses_on(self, item_ids: tuple[int, ...]) -> int:
        return int(items.load(self.store).responses.reindex(item_ids).sum())

    def nearest_kcs(self, kc: int, most: int = 3) -> list[tuple[int, float]]:
        """Other KCs with similar questions, and their cosines."""
        return self._space.nearest_kcs(kc, most)

    def propose_split(self, kc: int) -> edits.Split | None:
        """The KC in two by content, if its questions differ at all."""
        halves = self._space.halves(kc)
        return halves and self._split(kc, halves[1])

    def structure_against(self, other: str) -> Structure:
        """How the other model's KCs became this one's."""
        return compare_structure(kc_models.load(self.store, other), self.model)

    @cached_property
    def _space(self) -> ContentSpace:
        return ContentSpace(self.model, _item_vectors(self.store))

    @cached_property
    def curves(self) -> dict[int, Curve]:
        tagging = responses.tagging(self.store, self.model)
        return learning_curves(responses.load(self.store), tagging) if tagging.covered.any() else {}

    def _has_kept_kcs(self) -> bool:
        return any(kc.kept for kc in self.model.kcs.values()) and any(raw_kcs.load(self.store).values())

    def _format_kcs(self) -> list[int]:
        titles = item_titles(self.store).title
        return [
            kc_id
            for kc_id, kc in self.model.kcs.items()
            if is_about_format(kc.name)
            and is_about_format(kc.name, " ".join(titles.reindex(self.model.items_of[kc_id]).dropna()))
        ]

    def _predicted_error_rates(self) -> np.ndarray:
        log = responses.load(self.store)
        if not len(log):
            return np.full(log.n_items, np.nan)
        from kcdash.learners.afm.model import predict_in_sample

        predicted = predict_in_sample(log, Tagging.of(self.model, log))
        counts = np.bincount(log.item, minlength=log.n_items)
        return np.bincount(log.item, predicted, log.n_items) / np.where(counts, counts, np.nan)

    def _key_of(self, candidate: Candidate) -> str:
        return digest(candidate.parts(self.model))

    def _edit_for(self, candidate: Candidate) -> edits.Split | edits.Merge | edits.MoveItems:
        if candidate.target is None:
            return self._split(candidate.source, candidate.items, candidate.label)
        if candidate.kind == "merge":
            return edits.Merge((candidate.target, candidate.source))
        return edits.MoveItems(candidate.items, candidate.target, candidate.source)

    def _split(self, kc: int, leaving: tuple[int, ...], label: str = "") -> edits.Split:
        """Name the part that leaves after the other model's label, or else after its own raw KCs."""
        taken = {other.name for other in self.model.kcs.values()}
        extracted = raw_kcs.load(self.store)
        questions = items.load(self.store).question.reindex(leaving).dropna().unique()
        raw = [raw_kc for question in questions for raw_kc in extracted.get(question, ())]
        if raw and not label:
            return edits.Split(kc, leaving, Clusters(self.store).name_group(raw, taken)[0])
        return edits.Split(kc, leaving, unused(label or self.model.kcs[kc].name, taken))


@cached
def _item_vectors(store: Store) -> np.ndarray:
    linked = items.load(store).question.dropna()
    vectors = dict(zip(*Clusters(store).question_vectors(), strict=True)) if len(linked) else {}
    by_item = {item: vectors[question] for item, question in linked.items() if question in vectors}
    return item_vectors(by_item, responses.load(store).n_items)
