"""Unseen-item error over k, and the k to recommend."""

from __future__ import annotations

import json
from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from kcdash.clustering import choice
from kcdash.digest import digest
from kcdash.domain.kc_model import KCModel
from kcdash.domain.tagging import Tagging
from kcdash.evaluation import baselines
from kcdash.evaluation.compared_models import TaggedModel
from kcdash.evaluation.folds import FOLDS
from kcdash.evaluation.learners import find_learner
from kcdash.progress import Progress, portion
from kcdash.steps.clustering.inputs import model_builder
from kcdash.steps.scoring import stored_scores
from kcdash.store import items, kc_models, responses
from kcdash.store.cache import cached
from kcdash.store.database import Store

if TYPE_CHECKING:
    from kcdash.evaluation.verdict import HeldOutErrors

FEWEST_QUESTIONS = 2 * FOLDS
POINTS_BEYOND = 3  # of the curve, on each side of the candidates
NEARLY_ALL = 0.99


class Recommendation(NamedTuple):
    k: int
    reason: str
    final: bool  # False while the error curve can still change it


class KScores:
    """Every k is scored on the same responses: those to items that have a question."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._drafts = drafts = model_builder(store)
        self._answers, self._groups = responses.load(store), items.groups(store)
        self._finest = choice.finest_teachable(
            len(drafts.corpus.asked), drafts.topics_at(drafts.max_k), drafts.max_k
        )
        self.candidates = choice.candidates(self._finest)
        self.silhouette = {
            k: float(np.nan_to_num(drafts.grouping.silhouette[drafts.clusters_at(k) - 1]))
            for k in range(min(2, drafts.max_k), drafts.max_k + 1)
        }

    @cached_property
    def rows(self) -> NDArray[np.bool_]:
        return np.isin(self._answers.item, list(self._drafts.corpus.question_of))

    @cached_property
    def possible(self) -> bool:
        answered = np.unique(self._groups[np.flatnonzero(np.bincount(self._answers.item[self.rows]))])
        return len(answered) >= FEWEST_QUESTIONS and bool(np.ptp(self._answers.correct[self.rows]))

    def score_candidates(self, progress: Progress) -> None:
        if self.possible:
            self._score(self.candidates, progress)

    def score_all(self, progress: Progress) -> None:
        """First what the recommendation needs, then the lines to compare with, then the curve's ends."""
        if not self.possible:
            return
        self.score_candidates(portion(progress, 0, 0.45))
        for number, (name, subject) in enumerate((lines := self._lines()).items()):
            progress(0.45 + 0.2 * number / len(lines), f"Scoring {name}")
            stored_scores.held_out(self._store, subject)
        self._score(sorted({*self._all_ks()} - {*self.candidates}), portion(progress, 0.65, 1))

    def _all_ks(self) -> list[int]:
        below = choice.spread(min(2, self.candidates[0]), self.candidates[0], POINTS_BEYOND + 1)
        above = choice.spread(self._finest, self._drafts.max_k, POINTS_BEYOND + 1)
        return sorted({*below, *self.candidates, *above})

    def _known(self, ks: list[int]) -> dict[int, HeldOutErrors]:
        trials = {k: stored_scores.trial.if_ready(self._store, self._subject(k)) for k in ks}
        return {k: found.errors for k, found in trials.items() if found}

    def errors(self) -> dict[int, float]:
        return {k: found.rmse for k, found in self._known(self._all_ks()).items()}

    def references(self) -> dict[str, float]:
        lines = self._lines() if self.errors() else {}
        known = {name: stored_scores.held_out.if_ready(self._store, one) for name, one in lines.items()}
        return {name: found.rmse for name, found in known.items() if found}

    def recommendation(self) -> Recommendation:
        if len(known := self._known(self.candidates)) == len(self.candidates):
            from kcdash.evaluation.nested import finest_near_best

            span = f"Of the sizes tried from {self.candidates[0]} to {self._finest} KCs"
            reason = f"{span}, this is the finest that predicts unseen questions about as well as the best."
            return Recommendation(finest_near_best(known), reason, True)
        if self.possible:
            why = "until the scores on unseen questions arrive"
        else:
            why = "since this course has " + (
                "too few responses to go by" if len(self._answers) else "no responses"
            )
        k = choice.knee({k: value for k, value in self.silhouette.items() if k <= self._finest})
        reason = f"From the content alone, {why}: past this, more KCs make the groups little clearer."
        return Recommendation(k, reason, not self.possible)

    def cross_validate(self, progress: Progress) -> None:
        """The paper's Figure 6: DataShop's AFM at the best k of each bin."""
        for number, k in enumerate(ks := choice.coarse_to_fine(self._bins())):
            part = portion(progress, number / len(ks), (number + 1) / len(ks))
            stored_scores.figures(self._store, find_learner("afm"), self._subject(k), progress=part)

    def cross_validations(self) -> pd.DataFrame:
        afm = find_learner("afm")
        known = {k: stored_scores.figures.if_ready(self._store, afm, self._subject(k)) for k in self._bins()}
        found = [{"k": k, **scores} for k, scores in known.items() if scores]
        return pd.DataFrame(found, columns=["k", "rmse_row", "rmse_student", "rmse_item"])

    def _bins(self) -> list[int]:
        return choice.best_of_bins(choice.stable(self.silhouette)) if self.possible else []

    def _score(self, ks: list[int], progress: Progress) -> None:
        for done, k in enumerate(choice.coarse_to_fine(ks)):
            progress(done / len(ks), f"Scoring {k} KCs on unseen questions")
            stored_scores.trial(self._store, self._subject(k))

    def _subject(self, k: int) -> stored_scores.Subject:
        return stored_scores.Subject(self._answers, self._groups, _tagging(self._store, k), self.rows, {})

    def _lines(self) -> dict[str, stored_scores.Subject]:
        """The models to compare with, by their labels."""
        k = self.recommendation().k
        made = [
            baselines.single_kc(self._answers),
            baselines.shuffled(self._drafts.model(k), self._answers),
            baselines.course_order(self._answers),
        ]
        lines = [(model.name, model) for model in made]
        for summary in kc_models.summaries(self._store):
            model = kc_models.load(self._store, summary.name)
            entry = TaggedModel(model, responses.tagging(self._store, model))
            share = entry.tagging.covered[self.rows].mean()
            if model.origin == "human" and share and not entry.trivial:
                lines.append((model.name + f" (covers {share:.0%})" * bool(share < NEARLY_ALL), model))
        taggings = {name: responses.tagging(self._store, model) for name, model in lines}
        return {name: self._subject(k)._replace(tagging=tagging) for name, tagging in taggings.items()}


@cached
def _tagging(store: Store, k: int) -> Tagging:
    return Tagging.of(model_builder(store).model(k), responses.load(store))


def with_candidates(store: Store, model: KCModel, candidates: Mapping[int, KCModel]) -> KCModel:
    """Store what the model was chosen from, so that it can be scored fairly whatever changes later."""
    tags = {k: list(candidate.tags.items()) for k, candidate in candidates.items()}
    with store.write() as db:
        db.execute(
            "INSERT OR REPLACE INTO results VALUES (?, ?)", [key := digest(tags), json.dumps(tags).encode()]
        )
    return replace(model, candidates=key, recipe={**model.recipe, "k_choice": "auto", "k_tried": list(tags)})
