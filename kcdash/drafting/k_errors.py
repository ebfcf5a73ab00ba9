"""AFM's errors over k on the drafting students. They are slow, so each is stored as it arrives."""

from collections.abc import Mapping
from typing import Any, TypeVar

from kcdash.drafting import k_scores
from kcdash.evaluation import stored_scores
from kcdash.evaluation.cohort import TaggedResponses
from kcdash.evaluation.learner_list import find_learner
from kcdash.progress import Progress, portion
from kcdash.store.database import Store

Key = TypeVar("Key")

ERROR_POINTS = 10


def score_unseen(store: Store, progress: Progress) -> None:
    """Compute `unseen_curve` and `unseen_lines`."""
    k_scores.note_seen(store)
    tasks = [*_points(store).values(), *_lines(store).values()]
    for done, tagged in enumerate(tasks):
        progress(done / len(tasks), "Scoring each size on unseen questions")
        stored_scores.held_out(store, tagged)


def unseen_curve(store: Store) -> dict[int, float]:
    """afm-shrunk's RMSE on unseen questions by k, as far as it is computed."""
    return _known(store, _points(store))


def unseen_lines(store: Store) -> dict[str, float]:
    """The same for the baselines and the human models, by label."""
    return _known(store, _lines(store))


def cross_validate(store: Store, ks: list[int], progress: Progress) -> None:
    """Compute `cross_validations`."""
    k_scores.note_seen(store)
    for done, tagged in enumerate(points := k_scores.points(store, ks).values()):
        part = portion(progress, done / len(points), (done + 1) / len(points))
        stored_scores.figures(store, find_learner("afm"), tagged, progress=part)


def cross_validations(store: Store, ks: list[int]) -> list[dict[str, Any]]:
    """`k` with the figures of DataShop's AFM, for each k that is computed."""
    return [
        {"k": k, **figures}
        for k, tagged in k_scores.points(store, ks).items()
        if (figures := stored_scores.figures.if_ready(store, find_learner("afm"), tagged))
    ]


def _points(store: Store) -> dict[int, TaggedResponses]:
    return k_scores.points(store, k_scores.spread_of_ks(store, ERROR_POINTS))


def _lines(store: Store) -> dict[str, TaggedResponses]:
    return k_scores.lines(store, with_baselines=True) if k_scores.can_score(store) else {}


def _known(store: Store, models: Mapping[Key, TaggedResponses]) -> dict[Key, float]:
    known = {name: stored_scores.held_out.if_ready(store, tagged) for name, tagged in models.items()}
    return {name: errors.rmse for name, errors in known.items() if errors}
