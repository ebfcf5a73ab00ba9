"""Unseen-item error over k, and the k to recommend."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from kcdash.clustering import choice
from kcdash.clustering.model_builder import ModelBuilder
from kcdash.digest import digest
from kcdash.domain.kc_model import KCModel
from kcdash.domain.tagging import Tagging
from kcdash.evaluation import baselines
from kcdash.evaluation.compared_models import TaggedModel
from kcdash.evaluation.folds import FOLDS
from kcdash.progress import Progress, portion, silent
from kcdash.steps.clustering.inputs import Inputs, drafts
from kcdash.steps.scoring import stored_scores
from kcdash.store import items, kc_models, responses, results
from kcdash.store.database import Store, derived

if TYPE_CHECKING:
    from kcdash.evaluation.nested import Trial
    from kcdash.evaluation.unseen import HeldOutErrors, UnseenItems

VERSION = f"k 2, {stored_scores.VERSION}"
FEWEST_QUESTIONS = 2 * FOLDS
POINTS_BEYOND = 3  # of the curve, on each side of the candidates
NEARLY_ALL = 0.99


class Recommendation(NamedTuple):
    k: int
    reason: str
    final: bool  # False while the error curve can still change it


class KScores:
    """Every k is scored on the same responses: those to items that have a question."""

    def __init__(self, store: Store, drafts: ModelBuilder, key: str) -> None:
        self._store, self._drafts = store, drafts
        self._answers, self._groups = responses.load(store), items.groups(store)
        self._key = digest(VERSION, key, self._answers.digest, self._groups)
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
        if self.possible and not self._stored("choice"):
            from kcdash.evaluation.nested import finest_near_best

            self._record("choice", "k", finest_near_best(self._score(self.candidates, progress)))

    def score_all(self, progress: Progress) -> None:
        """First what the recommendation needs, then the lines to compare with, then the curve's ends."""
        if not self.possible:
            return
        self.score_candidates(portion(progress, 0, 0.45))
        lines, done = self._lines(), self._stored("lines")
        for number, (key, (name, model)) in enumerate(lines.items()):
            progress(0.45 + 0.2 * number / len(lines), f"Scoring {name}")
            if key not in done:
                entry = TaggedModel(model, responses.tagging(self._store, model))
                errors = stored_scores.held_out(self._store, entry, self.rows, silent)
                self._record("lines", key, errors.rmse)
        below = choice.spread(min(2, self.candidates[0]), self.candidates[0], POINTS_BEYOND + 1)
        above = choice.spread(self._finest, self._drafts.max_k, POINTS_BEYOND + 1)
        self._score(sorted({*below, *above} - self.errors().keys()), portion(progress, 0.65, 1))

    def errors(self) -> dict[int, float]:
        return dict(sorted((int(k), rmse) for k, rmse in self._stored("errors").items()))

    def references(self) -> dict[str, float]:
        done = self._stored("lines")
        return {name: done[key] for key, (name, _) in self._lines().items() if key in done} if done else {}

    def recommendation(self) -> Recommendation:
        if chosen := self._stored("choice"):
            span = f"Of the sizes tried from {self.candidates[0]} to {self._finest} KCs"
            reason = f"{span}, this is the finest that predicts unseen questions about as well as the best."
            return Recommendation(chosen["k"], reason, True)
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
        from kcdash.evaluation import afm_scores

        ks = choice.best_of_bins(choice.stable(self.silhouette)) if self.possible else []
        for number, k in enumerate(choice.coarse_to_fine(ks)):
            if str(k) not in self._stored("afm"):
                part = portion(progress, number / len(ks), (number + 1) / len(ks))
                unseen, tagging = stored_scores.unseen(self._store), self._tagging(k)
                self._record("afm", str(k), afm_scores.unshrunk(unseen, tagging, self.rows, progress=part))

    def cross_validations(self) -> pd.DataFrame:
        found = [{"k": int(k), **scores} for k, scores in self._stored("afm").items()]
        frame = pd.DataFrame(found, columns=["k", "rmse_row", "rmse_student", "rmse_item"])
        return frame.sort_values("k", ignore_index=True)

    def _score(self, ks: list[int], progress: Progress) -> dict[int, HeldOutErrors]:
        found: dict[int, HeldOutErrors] = {}
        for k in choice.coarse_to_fine(ks):
            progress(len(found) / len(ks), f"Scoring {k} KCs on unseen questions")
            found[k] = _trial(
                self._store, stored_scores.unseen(self._store), self._tagging(k), self.rows
            ).errors
            self._record("errors", str(k), found[k].rmse)
        return found

    def _tagging(self, k: int) -> Tagging:
        return Tagging.of(self._drafts.model(k), self._answers)

    def _lines(self) -> dict[str, tuple[str, KCModel]]:
        return _lines(self._store, self, self.recommendation().k)

    def make_lines(self, k: int) -> dict[str, tuple[str, KCModel]]:
        """The models to compare with and their labels, by a key that changes when their tags do."""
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
        return {digest(name, model.digest): (name, model) for name, model in lines}

    def _stored(self, part: str) -> dict[str, Any]:
        return results.load_json(self._store, digest(self._key, part)) or {}

    def _record(self, part: str, name: str, value: object) -> None:
        with self._store.write():
            results.save_json(self._store, digest(self._key, part), {**self._stored(part), name: value})


@derived("responses", "items", "links")
def k_scores(store: Store, inputs: Inputs) -> KScores:
    return KScores(store, drafts(store, inputs), inputs.key)


@derived("models")
def _lines(store: Store, scores: KScores, k: int) -> dict[str, tuple[str, KCModel]]:
    return scores.make_lines(k)


def with_candidates(store: Store, model: KCModel, candidates: Mapping[int, KCModel]) -> KCModel:
    """Store what the model was chosen from, so that it can be scored fairly whatever changes later."""
    tags = {k: list(candidate.tags.items()) for k, candidate in candidates.items()}
    results.save_json(store, key := digest("candidates", tags), tags)
    return replace(
        model, recipe={**model.recipe, "k_choice": "auto", "k_tried": list(tags), "candidates": key}
    )


def nested_errors(
    store: Store, model: KCModel, unseen: UnseenItems, rows: NDArray[np.bool_] | None
) -> HeldOutErrors:
    from kcdash.evaluation.nested import errors_of_choice

    rows = Tagging.of(model, unseen.responses).covered if rows is None else rows
    trials = {}
    for k, tags in results.load_json(store, model.recipe["candidates"]).items():
        tagging = Tagging.of(replace(model, tags=dict(tags)), unseen.responses)
        trials[int(k)] = _trial(store, unseen, tagging, rows)
    return errors_of_choice(trials)


def _trial(store: Store, unseen: UnseenItems, tagging: Tagging, rows: NDArray[np.bool_]) -> Trial:
    from kcdash.evaluation.nested import Trial, trial

    folds = unseen.groups, unseen.fold_of_row
    key = digest(VERSION, unseen.responses.digest, *folds, tagging.digest, np.packbits(rows))
    if stored := results.load_arrays(store, key):
        return Trial(**stored)
    found = trial(unseen, tagging, rows)
    results.save_arrays(store, key, found._asdict())
    return found
