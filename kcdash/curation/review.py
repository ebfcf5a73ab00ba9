"""Advice on a KC model: what to look at, and which edits to try."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache, cached_property, partial
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from kcdash.content.texts import languages, question_texts
from kcdash.curation import edits, queue_facts
from kcdash.curation.candidates import Candidate, candidates, makes_sense
from kcdash.curation.changes import Changes, changes_of
from kcdash.curation.concerns import Concern, Facts
from kcdash.curation.content_space import ContentSpace, item_vectors
from kcdash.curation.dismissed import Dismissed
from kcdash.curation.kc_table import kc_table
from kcdash.curation.naming import distinction, merged_name, split_name
from kcdash.curation.queue import concerns
from kcdash.curation.structure import Structure, compare_structure
from kcdash.digest import digest
from kcdash.domain.kc_model import KCModel
from kcdash.domain.tagging import Tagging
from kcdash.embeddings.embeddings import embed
from kcdash.errors import KcdashError
from kcdash.evaluation import cohorts, shaping
from kcdash.evaluation.curve_detail import CurveDetail
from kcdash.evaluation.curves import Curve, learning_curves
from kcdash.evaluation.scores import Scores
from kcdash.evaluation.transfer.comparison import FEWEST_STUDENTS
from kcdash.evaluation.transfer.results import Cohesion
from kcdash.progress import Progress, portion, silent
from kcdash.store import items, kc_models, questions, responses
from kcdash.store.cache import cached
from kcdash.store.database import Store

if TYPE_CHECKING:
    from kcdash.curation.search import Trial


@dataclass(frozen=True)
class Suggestion:
    edit: edits.Split | edits.Merge | edits.MoveItems
    trial: Trial
    key: str  # for `Dismissed.reject`; equal for edits that lead to the same groups of items


class Review:
    def __init__(self, store: Store, model: str | KCModel) -> None:
        self.store = store
        self.model = shaping.load(store, model) if isinstance(model, str) else model
        self._is_saved = isinstance(model, str)
        self.dismissed = Dismissed(store, self.model.name)

    def queue(self, progress: Progress = silent) -> list[Concern]:
        """Concerns that have not been dismissed, the most pressing first."""
        return self.dismissed.split(self.concerns(progress))[0]

    def concerns(self, progress: Progress = silent) -> list[Concern]:
        """The queue with its dismissed entries."""
        progress(0, "Reading the questions")
        return concerns(self.facts())

    def facts(self) -> Facts:
        store, log = self.store, responses.load(self.store)
        drafting_responses, drafting_errors = queue_facts.drafting_tallies(store)
        return Facts(
            space=self._space,
            items=queue_facts.quoted_titles(store),
            texts=queue_facts.item_texts(store),
            groups=items.groups(store),
            responses=np.bincount(log.item, minlength=log.n_items),
            drafting_responses=drafting_responses,
            drafting_errors=drafting_errors,
            format_kcs=queue_facts.format_kcs(store, self.model),
            new_items=queue_facts.new_items(store, self.model),
            curves=self._drafting_curves,
            cohesion=cache(self.cohesion),
            surprises=partial(queue_facts.surprises, store),
        )

    def kc_table(self) -> pd.DataFrame:
        """A row for each KC, by id: `topic`, `name`, `description`, `questions`, `error_rate`, `approved`."""
        return kc_table(self.store, self.model)

    def suggestions(self, progress: Progress = silent) -> list[Suggestion]:
        """Edits that suit the content and raise the drafting students' transfer, the best evidence first."""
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
        saved = (shaping.load(self.store, other.name) for other in kc_models.summaries(self.store))
        # What outcomes have shaped could not be confirmed on those outcomes, and might hold test students'.
        others = [
            other
            for other in saved
            if not (other.tuned or other.shaped) and other.name not in (self.model.name, self.model.parent)
        ]
        names = [kc.name for kc in self.model.kcs.values()]
        has_content = bool(_item_texts(self.store))
        space = ContentSpace(
            self.model, _item_vectors(self.store), embed(self.store, names) if has_content else None
        )
        unwanted = self.dismissed.unwanted_keys()
        trials = search(
            self.model,
            drafting.base,
            candidates(space, others, drafting.groups),
            wanted=lambda candidate: (
                self._key_of(candidate) not in unwanted and makes_sense(candidate, space)
            ),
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

    def responses_on(self, item_ids: tuple[int, ...]) -> int:
        return int(items.load(self.store).responses.reindex(item_ids).sum())

    def nearest_kcs(self, kc: int, most: int = 3) -> list[tuple[int, float]]:
        """Other KCs with similar questions, and their cosines."""
        return self._space.nearest_kcs(kc, most)

    def propose_split(self, kc: int) -> edits.Split | None:
        """The KC in two by content, if its questions differ at all."""
        halves = self._space.halves(kc)
        return halves and self._split(kc, halves[1])

    def changes(self, progress: Progress = silent) -> Changes | None:
        """How its tags differ from those of the model that it was made from, if they do."""
        return changes_of(self.store, self.model, progress)

    def structure_against(self, other: str) -> Structure:
        """How the other model's KCs became this one's."""
        return compare_structure(kc_models.load(self.store, other), self.model)

    @cached_property
    def _space(self) -> ContentSpace:
        return ContentSpace(self.model, _item_vectors(self.store))

    @cached_property
    def curves(self) -> dict[int, Curve]:
        tagging = responses.tagging(self.store, self.model)
        if not tagging.covered.any():
            return {}
        if self._is_saved:
            return Scores(self.store).curves(self.model.name)
        return learning_curves(responses.load(self.store), tagging)

    def curve_detail(self, kc: int) -> CurveDetail | None:
        """The items behind each point of a KC's curve, or None if nobody practised it."""
        if kc not in self.curves:
            return None
        tagging = responses.tagging(self.store, self.model)
        return CurveDetail.of(self.curves[kc], responses.load(self.store), tagging, kc)

    def _drafting_curves(self) -> dict[int, Curve]:
        """The queue's advice leads to edits, so it may not see the test students' curves."""
        tagging = cohorts.tagging(self.store, self.model, "drafting")
        answers = cohorts.cohort(self.store, "drafting").responses
        return learning_curves(answers, tagging) if tagging.covered.any() else {}

    def _key_of(self, candidate: Candidate) -> str:
        return digest(candidate.parts(self.model))

    def _edit_for(self, candidate: Candidate) -> edits.Split | edits.Merge | edits.MoveItems:
        if candidate.target is None:
            return self._split(candidate.source, candidate.items, candidate.label)
        if candidate.kind == "merge":
            return edits.Merge(
                (candidate.target, candidate.source),
                merged_name(self.model, candidate.target, candidate.source),
            )
        return edits.MoveItems(candidate.items, candidate.target, candidate.source)

    def _split(self, kc: int, leaving: tuple[int, ...], label: str = "") -> edits.Split:
        """Name the part that leaves after the other model's label, or else after what marks it off."""
        texts, spoken = _item_texts(self.store), next(iter(languages(self.store)))
        return edits.Split(
            kc,
            leaving,
            split_name(self.model, kc, label or distinction(self.model, kc, leaving, texts, spoken)),
        )


@cached
def _item_texts(store: Store) -> dict[int, str]:
    """Those of the items whose question has something to read."""
    texts = dict(zip(questions.load(store), question_texts(store), strict=True))
    return {
        item: text for item, key in items.load(store).question.dropna().items() if (text := texts.get(key))
    }


@cached
def _item_vectors(store: Store) -> np.ndarray:
    texts = _item_texts(store)
    vectors = dict(zip(texts, embed(store, list(texts.values())), strict=True))
    return item_vectors(vectors, responses.load(store).n_items)
