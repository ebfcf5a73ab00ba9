"""Which KC models are compared, and on which responses."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from kcdash.domain.kc_model import KCModel
from kcdash.domain.tagging import Tagging
from kcdash.errors import KcdashError
from kcdash.evaluation import baselines, cohorts, shaping, stored_scores
from kcdash.evaluation.cohort import Students, TaggedResponses
from kcdash.store import kc_models, responses, terms
from kcdash.store.cache import cached
from kcdash.store.database import Store
from kcdash.words import count, listed

# A model joins a default table only if that share of the first model's responses stays in it.
LEAST_SHARE_KEPT = 0.5
SUFFIX = " (baseline)"  # for a baseline whose name a saved model has


@dataclass(frozen=True, eq=False)
class TaggedModel:
    model: KCModel
    tagging: Tagging

    @property
    def name(self) -> str:
        return self.model.name

    @cached_property
    def rows(self) -> int:
        return int(np.count_nonzero(self.tagging.covered))


@dataclass(frozen=True, eq=False)
class ComparedModels:
    """Models, with the responses that all of them cover."""

    entries: Sequence[TaggedModel]

    @cached_property
    def rows(self) -> NDArray[np.bool_]:
        shared = np.logical_and.reduce([entry.tagging.covered for entry in self.entries])
        if not shared.any():
            empty = [entry.name for entry in self.entries if not entry.rows]
            names = [entry.name for entry in self.entries if entry.model.origin != "baseline"]
            raise KcdashError(
                f"{empty[0]} gives no KC to any item that students answered, so it cannot be scored."
                if empty
                else f"No response has a KC in each of {', '.join(names)}. Compare fewer models."
            )
        return shared

    @property
    def students(self) -> Students:
        """Those who may judge these models: only the test half, if the drafting half shaped any of them."""
        return "test" if any(entry.model.shaped for entry in self.entries) else "all"

    def admits(self, entry: TaggedModel) -> bool:
        """Whether one more model can be scored on these same responses."""
        return bool(entry.tagging.covered[self.rows].all()) and (
            self.students == "test" or not entry.model.shaped
        )


@cached
def entry(store: Store, name: str) -> TaggedModel:
    """The saved model of that name."""
    return tagged_model(store, shaping.load(store, name))


def saved(store: Store) -> list[TaggedModel]:
    """Oldest first."""
    return [entry(store, summary.name) for summary in kc_models.summaries(store)]


def tagged_model(store: Store, model: KCModel) -> TaggedModel:
    return TaggedModel(model, responses.tagging(store, model))


@cached
def compared(store: Store, names: tuple[str, ...], students: Students | None = None) -> ComparedModels:
    """The named models, then the baselines. Shuffled is made from the first that is not trivial.

    Course-order is cut to suit `students`, by default those who may judge the models.
    """
    answers, single = responses.load(store), _single_kc(store)
    if not len(answers):
        raise KcdashError(
            "This course has no responses to score on. Import quiz results or a DataShop export first."
        )
    labels = baseline_names(store)
    entries = [entry(store, name) for name in names if name not in labels.values() or _is_saved(store, name)]
    named, made = ComparedModels([*entries, single]), [single]
    if entries:
        source = min(entries, key=lambda entry: entry.model.trivial)
        made.append(tagged_model(store, baselines.shuffled(source.model, answers)))
    scored = cohorts.tagged(store, single.tagging, named.rows, students or named.students)
    order = _practice_order(store)
    made.append(tagged_model(store, baselines.cut(order, stored_scores.best_cut(store, scored, order))))
    made = [replace(one, model=replace(one.model, name=labels[one.name])) for one in made]
    return ComparedModels(
        entries + [one for one in made if one.name not in [entry.name for entry in entries]]
    )


def baseline_names(store: Store) -> dict[str, str]:
    """What each baseline is called in this course. DataShop's own Single-KC usually is the baseline."""

    def is_another_model(name: str) -> bool:
        tagging = entry(store, name).tagging
        return not (name == baselines.SINGLE_KC and tagging.n_kcs == 1 and tagging.covered.all())

    return {
        name: name + SUFFIX * (_is_saved(store, name) and is_another_model(name)) for name in baselines.NAMES
    }


@cached
def on_shared_rows(store: Store, entry: TaggedModel, models: ComparedModels) -> TaggedResponses:
    """One of the models over the responses on which they are all scored."""
    return cohorts.tagged(store, entry.tagging, models.rows, models.students)


def basis(store: Store, models: ComparedModels) -> str:
    """Sentences on whose responses the models' scores use."""
    rows = models.rows & cohorts.rows_of(store, models.students)
    students = int(np.count_nonzero(np.bincount(responses.load(store).student[rows])))
    shaped = [one.name for one in models.entries if one.model.shaped and one.model.origin != "baseline"]
    who = count(students, "student")
    if shaped:
        names = listed(sorted({*shaped}))
        who = f"{count(students, 'test student')}, since the other half may have shaped {names}"
    which = "" if models.rows.all() else " that all these models cover"
    return (
        f"The scores use {count(int(rows.sum()), 'response')}{which}, by {who}. {terms.basis(store)}".strip()
    )


def check_outcomes(store: Store, models: ComparedModels) -> None:
    """Raise KcdashError unless the shared responses hold both right and wrong answers."""
    correct = responses.load(store).correct[models.rows]
    if correct.min() == correct.max():
        outcome = "right" if correct[0] else "wrong"
        raise KcdashError(f"Every response is {outcome}, so there is nothing for a KC model to explain.")


def compatible(entries: Sequence[TaggedModel], first: TaggedModel | None = None) -> list[TaggedModel]:
    """Those that can share a table without leaving it few responses, in their given order."""
    ranked = sorted(
        entries, key=lambda entry: (entry is not first, not entry.rows, entry.model.trivial, -entry.rows)
    )
    kept, shared = ranked[:1], ranked[0].tagging.covered
    for entry in ranked[1:]:
        narrowed = shared & entry.tagging.covered
        if np.count_nonzero(narrowed) >= LEAST_SHARE_KEPT * ranked[0].rows:
            kept.append(entry)
            shared = narrowed
    return [entry for entry in entries if entry in kept]


def best_rival(entry: TaggedModel, others: Sequence[TaggedModel]) -> TaggedModel | None:
    """The human model that shares most responses with this one. A copy of a shaped model is not human."""
    overlap = {
        other: np.count_nonzero(entry.tagging.covered & other.tagging.covered)
        for other in others
        if other.model.origin == "human"
        and other.name != entry.name
        and not (other.model.trivial or other.model.shaped)
    }
    return max((other for other in overlap if overlap[other]), key=overlap.__getitem__, default=None)


def _is_saved(store: Store, name: str) -> bool:
    return any(summary.name == name for summary in kc_models.summaries(store))


@cached
def _single_kc(store: Store) -> TaggedModel:
    return tagged_model(store, baselines.single_kc(responses.load(store)))


@cached
def _practice_order(store: Store) -> list[int]:
    return baselines.practice_order(responses.load(store))
