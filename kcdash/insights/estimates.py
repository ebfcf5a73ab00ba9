"""Mastery and what follows from it, for a saved KC model."""

import numpy as np

from kcdash.errors import KcdashError
from kcdash.evaluation import cohorts
from kcdash.evaluation.scores import Scores
from kcdash.insights import kc_advice
from kcdash.insights.mastery.estimates import Mastery
from kcdash.insights.questions import QuestionChecks
from kcdash.insights.struggling import Struggling, find_struggling
from kcdash.insights.suspects import TELLS_NOTHING
from kcdash.store import kc_models, responses
from kcdash.store.cache import cached
from kcdash.store.database import Store


class NoAnswers(KcdashError):
    """No response has a KC of the model."""


@cached
def mastery(store: Store, name: str) -> Mastery:
    from kcdash.insights.mastery.model import estimate_mastery

    tagging = responses.tagging(store, kc_models.load(store, name))
    if not tagging.covered.any():
        raise NoAnswers(f"Insights come from students' responses, and no question of {name} has any.")
    return estimate_mastery(responses.load(store), tagging, cohorts.cohort(store, "all").problems)


@cached
def counted_items(store: Store, name: str) -> dict[int, set[int]]:
    """Each KC's items that have answers and are not left out."""
    answered = set(np.flatnonzero(np.bincount(responses.load(store).item)).tolist())
    return {kc: answered.intersection(items) for kc, items in kc_models.load(store, name).items_of.items()}


@cached
def outcomes(store: Store, name: str) -> dict[int, kc_advice.KCOutcome]:
    """By KC id, for the KCs that anyone answered."""
    estimates, flags = mastery(store, name), QuestionChecks(store).suspects()["flags"]
    suspects = {item for item, own in flags.items() if own != [TELLS_NOTHING]}
    return kc_advice.advise(estimates, Scores(store).curves(name), counted_items(store, name), suspects)


@cached
def struggling(store: Store, name: str) -> Struggling:
    estimates, items = mastery(store, name), counted_items(store, name)
    by_column = [items[kc] for kc in estimates.kc_ids.tolist()]
    return find_struggling(estimates, by_column, responses.load(store).n_students)
