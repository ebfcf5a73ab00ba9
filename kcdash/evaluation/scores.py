"""Scoring KC models. Each score is stored, so asking again costs nothing."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from kcdash.domain.kc_model import KCModel
from kcdash.errors import KcdashError
from kcdash.evaluation import baselines, cohorts, stored_scores, tables, verdicts
from kcdash.evaluation.compared_models import ComparedModels, TaggedModel, best_rival, compatible
from kcdash.evaluation.curves import Curve, learning_curves
from kcdash.evaluation.judgement import Judgement
from kcdash.evaluation.learner_list import DEFAULT_LEARNERS, find_learner
from kcdash.progress import Progress, portion, silent
from kcdash.store import kc_models, responses, terms
from kcdash.store.cache import cached
from kcdash.store.database import Store
from kcdash.words import count, listed

if TYPE_CHECKING:
    from kcdash.evaluation.error_difference import HeldOutErrors
    from kcdash.evaluation.unseen import UnseenItems


class Scores:
    def __init__(self, store: Store) -> None:
        self.store = store

    def compare(
        self,
        models: Sequence[str] | None = None,
        learners: Sequence[str] = DEFAULT_LEARNERS,
        progress: Progress = silent,
    ) -> list[dict[str, Any]]:
        """One flat record for each model and learner, baselines included, on the responses they all cover.

        `models` defaults to `default_models()`. If the drafting students shaped any of them, only the test
        students count. Where a learner cannot run, `note` says why.
        """
        chosen = [find_learner(name) for name in dict.fromkeys(learners)]
        compared = self._compared_models(models)
        compared.check_outcomes(responses.load(self.store))
        tasks = [(entry, learner) for learner in chosen for entry in compared.entries]
        return [
            tables.record(
                self.store,
                entry,
                learner,
                compared,
                _stage(progress, done, tasks, f"{entry.name} with {learner.label}"),
            )
            for done, (entry, learner) in enumerate(tasks)
        ]

    def stored(self, models: Sequence[str] | None = None) -> list[dict[str, Any]]:
        """The records of `compare`, for all learners, that have been computed so far."""
        return [dict(record) for record in tables.known_records(self.store, self._compared_models(models))]

    def basis(self, models: Sequence[str] | None = None) -> str:
        """A sentence on whose responses the scores of `compare` use."""
        compared = self._compared_models(models)
        rows = compared.rows & cohorts.rows_of(self.store, compared.students)
        students = len(np.unique(responses.load(self.store).student[rows]))
        shared = f"The scores use the {count(int(rows.sum()), 'response')} that all these models cover"
        shaped = [
            entry.name
            for entry in compared.entries
            if entry.model.shaped and entry.model.origin != "baseline"
        ]
        who = count(students, "student")
        if shaped:
            who = f"{count(students, 'test student')}: the other half shaped {listed(shaped)}"
        return f"{shared}, by {who}. {terms.basis(self.store)}".strip()

    def overview(self, models: Sequence[str] | None = None) -> list[dict[str, Any]]:
        """Each model's size, KCs per item and share of the responses."""
        return [dict(entry.overview) for entry in self._compared_models(models).entries]

    def default_models(self, first: str | None = None) -> list[str]:
        """Every model but those that would cost a table over half of its responses.

        The measure is `first`, or else the model that covers most. One's own models lead, newest first.
        """
        own = [entry for entry in reversed(self._saved()) if entry.model.origin != "human"]
        human = [entry for entry in self._saved() if entry.model.origin == "human"]
        entries = own + sorted(human, key=lambda entry: entry.model.trivial)
        lead = next((entry for entry in entries if entry.name == first), None)
        return [entry.name for entry in compatible(entries, lead)] if entries else []

    def rivals(self, model: str) -> list[str]:
        """What a model can be judged against.

        The first is the default: the human model that shares most responses with it, or else Course-order.
        """
        entry, *baseline_entries = self._compared_models([model]).entries
        best = best_rival(entry, self._saved()) or baseline_entries[-1]
        names = [other.name for other in (best, *self._saved(), *baseline_entries)]
        return [name for name in dict.fromkeys(names) if name != model]

    def rival(self, model: str, name: str | None = None) -> TaggedModel:
        """The rival of that name, or the default one."""
        name = name or self.rivals(model)[0]
        if name == model:
            raise KcdashError(f"{model} cannot be compared with itself. Choose another rival.")
        baseline = next((one for one in self._compared_models([model]).entries if one.name == name), None)
        return baseline or _entry(self.store, name)

    def verdict(
        self,
        model: str,
        rival: str | None = None,
        progress: Progress = silent,
        *,
        second_opinion: bool = True,
    ) -> Judgement:
        """Whether a model has more transfer than a rival, and than each baseline.

        Without the second opinion it is quicker, and its `error` is None.
        """
        other = self.rival(model, rival)
        entry, *baseline_entries = self._compared_models([model]).entries
        others = [baseline for baseline in baseline_entries if baseline.name != other.name]
        return verdicts.judge(self.store, entry, other, others, progress, second_opinion=second_opinion)

    def curves(self, model_name: str) -> dict[int, Curve]:
        """Learning curves by KC id."""
        return _curves(self.store, model_name)

    def unseen(self) -> UnseenItems:
        """The folds of questions behind the error on unseen questions, over all students."""
        return cohorts.cohort(self.store, "all").unseen

    def held_out(
        self, model: KCModel, rows: NDArray[np.bool_] | None = None, progress: Progress = silent
    ) -> HeldOutErrors:
        """afm-shrunk's errors on unseen questions, over all students. The model may be unsaved.

        `rows` is a mask over the responses, by default those that the model covers.
        """
        tagging = responses.tagging(self.store, model)
        tagged = cohorts.tagged(self.store, tagging, tagging.covered if rows is None else rows, "all")
        return stored_scores.held_out(self.store, tagged, progress=progress)

    def _saved(self) -> list[TaggedModel]:
        return _saved(self.store)

    def _compared_models(self, models: Sequence[str] | None) -> ComparedModels:
        if not len(responses.load(self.store)):
            raise KcdashError(
                "This course has no responses to score on. Import quiz results or a DataShop export first."
            )
        return _compared_models(self.store, tuple(dict.fromkeys(models or self.default_models())))


def _stage(progress: Progress, done: int, tasks: Sequence[object], what: str) -> Progress:
    part = portion(progress, done / len(tasks), (done + 1) / len(tasks))
    part(0, f"Scoring {what}")
    return lambda share, _: part(share, f"Scoring {what}")


@cached
def _saved(store: Store) -> list[TaggedModel]:
    return [_entry(store, summary.name) for summary in kc_models.summaries(store)]


@cached
def _entry(store: Store, name: str) -> TaggedModel:
    return _tagged(store, kc_models.load(store, name))


@cached
def _fixed_baselines(store: Store) -> list[TaggedModel]:
    """Those that no edit changes."""
    answers = responses.load(store)
    return [_tagged(store, baselines.single_kc(answers)), _tagged(store, baselines.course_order(answers))]


def _tagged(store: Store, model: KCModel) -> TaggedModel:
    return TaggedModel(model, responses.tagging(store, model))


@cached
def _compared_models(store: Store, names: tuple[str, ...]) -> ComparedModels:
    """The named models, then the baselines. Shuffled is made from the first that is not trivial."""
    saved, answers = {summary.name for summary in kc_models.summaries(store)}, responses.load(store)
    entries = [_entry(store, name) for name in names if name in saved or name not in baselines.NAMES]
    made = list(_fixed_baselines(store))
    if entries:
        source = min(entries, key=lambda entry: entry.model.trivial)
        made.insert(1, _tagged(store, baselines.shuffled(source.model, answers)))
    for baseline in made:
        model = baseline.model
        namesake = next((entry for entry in entries if entry.name == model.name), None)
        if namesake is None:
            entries.append(baseline)
        elif not (namesake.tagging.n_kcs == baseline.tagging.n_kcs == 1 and namesake.rows == baseline.rows):
            # DataShop's own Single-KC usually is the baseline. Any other namesake is a different model.
            entries.append(TaggedModel(replace(model, name=f"{model.name} (baseline)"), baseline.tagging))
    return ComparedModels(entries)


@cached
def _curves(store: Store, name: str) -> dict[int, Curve]:
    return learning_curves(responses.load(store), _entry(store, name).tagging)
