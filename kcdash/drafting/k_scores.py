"""The k to recommend, which reads no answers, and scores over k on the drafting students."""

from collections.abc import Mapping
from typing import Any, NamedTuple, TypeVar

import numpy as np

from kcdash.domain.kc_model import KCModel
from kcdash.domain.tagging import Tagging
from kcdash.drafting.clustering import choice
from kcdash.drafting.inputs import model_builder
from kcdash.evaluation import baselines, cohorts, stored_scores
from kcdash.evaluation.cohort import TaggedResponses
from kcdash.evaluation.folds import parallel_map
from kcdash.evaluation.learner_list import find_learner
from kcdash.evaluation.transfer.results import Estimate
from kcdash.progress import Progress, portion, silent
from kcdash.store import kc_models, responses, settings
from kcdash.store.cache import cached, stored
from kcdash.store.database import Store

Key = TypeVar("Key")

TRANSFER_POINTS = 24
NEARLY_ALL = 0.99

ERROR_POINTS = 10


class Recommendation(NamedTuple):
    k: int
    reason: str


@cached
def silhouette(store: Store) -> dict[int, float]:
    """By k, from 2."""
    builder = model_builder(store)
    values = np.nan_to_num(builder.grouping.silhouette).tolist()
    return {k: values[k - 1] for k in range(min(2, builder.max_k), builder.max_k + 1)}


def spread_of_ks(store: Store, points: int) -> list[int]:
    """Evenly spaced on a log scale, with the recommended one."""
    ks = list(silhouette(store))
    return sorted({*choice.spread(ks[0], ks[-1], points), recommendation(store).k})


def at_k(store: Store, k: int) -> TaggedResponses:
    """The draft of k KCs over the drafting students. Every k covers the items that have a question."""
    cohort, tags = cohorts.cohort(store, "drafting"), model_builder(store).tags(k)
    tagging = Tagging.from_sets(
        cohort.responses.item, [tags.get(item, ()) for item in range(cohort.responses.n_items)]
    )
    return TaggedResponses(cohort, tagging, tagging.covered)


def points(store: Store, ks: list[int]) -> dict[int, TaggedResponses]:
    """The draft at each k, or nothing if it cannot be scored."""
    return {k: at_k(store, k) for k in ks} if can_score(store) else {}


@cached
def can_score(store: Store) -> bool:
    """Whether the drafting students gave both right and wrong answers to items that have a question."""
    return at_k(store, 1).outcomes_vary


def transfer_curve(store: Store, progress: Progress = silent) -> dict[int, Estimate]:
    """By k. Empty without responses."""
    if not can_score(store):
        return {}
    note_seen(store)
    return _transfers(store, _curve_points(store), progress=progress)


def note_seen(store: Store) -> None:
    """Once someone has seen scores over k, a k of their choice is shaped by the drafting students."""
    if not were_seen(store):
        settings.save(store, "scores over k were seen", True)


def were_seen(store: Store) -> bool:
    return settings.load(store, "scores over k were seen", False)


def transfer_lines(store: Store) -> dict[str, Estimate]:
    """Each human model on the curve's responses, by its label."""
    return _transfers(store, lines(store, with_baselines=False)) if can_score(store) else {}


@cached
def lines(store: Store, *, with_baselines: bool) -> dict[str, TaggedResponses]:
    """The models to set beside a curve over k. One that covers only some of its responses says so."""
    curve, answers = at_k(store, 1), responses.load(store)
    models: list[KCModel] = []
    if with_baselines:
        draft = model_builder(store).model(recommendation(store).k)
        models += [
            baselines.single_kc(answers),
            baselines.shuffled(draft, answers),
            baselines.course_order(answers),
        ]
    models += [kc_models.load(store, one.name) for one in kc_models.summaries(store) if one.origin == "human"]
    found = {}
    for model in models:
        tagging = cohorts.tagging(store, model, "drafting")
        share = tagging.covered[curve.rows].mean()
        if model.origin == "baseline" or (share and not model.trivial):
            label = model.name if share >= NEARLY_ALL else f"{model.name} (covers {share:.0%})"
            found[label] = TaggedResponses(curve.cohort, tagging, curve.rows)
    return found


@cached
def recommendation(store: Store) -> Recommendation:
    builder = model_builder(store)
    if builder.list_size:
        return Recommendation(builder.list_size, "This is the skill list as it was written.")
    k = choice.recommended(silhouette(store), len(builder.corpus.asked))
    return Recommendation(k, "Past this, more KCs make the groups of questions little clearer.")


@cached
def _curve_points(store: Store) -> dict[int, TaggedResponses]:
    return {k: at_k(store, k) for k in spread_of_ks(store, TRANSFER_POINTS)}


@stored
def _transfers(store: Store, models: dict[Key, TaggedResponses], progress: Progress) -> dict[Key, Estimate]:
    def report(done: float, _: str = "") -> None:
        progress(done, "Measuring transfer at each size")

    report(0)
    tagged = list(models.values())
    found = [one.transfer() for one in tagged[:1]]  # alone, since it prepares what they all share
    if others := tagged[1:]:
        found += parallel_map(TaggedResponses.transfer, others, rows=len(others[0].rows), progress=report)
    return dict(zip(models, map(Estimate.of, found), strict=True))


def score_unseen(store: Store, progress: Progress) -> None:
    """Compute `unseen_curve` and `unseen_lines`. AFM is slow, so each error is stored as it arrives."""
    note_seen(store)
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
    note_seen(store)
    for done, tagged in enumerate(points(store, ks).values()):
        part = portion(progress, done / len(ks), (done + 1) / len(ks))
        stored_scores.figures(store, find_learner("afm"), tagged, progress=part)


def cross_validations(store: Store, ks: list[int]) -> list[dict[str, Any]]:
    """`k` with the figures of DataShop's AFM, for each k that is computed."""
    return [
        {"k": k, **figures}
        for k, tagged in points(store, ks).items()
        if (figures := stored_scores.figures.if_ready(store, find_learner("afm"), tagged))
    ]


def _points(store: Store) -> dict[int, TaggedResponses]:
    return points(store, spread_of_ks(store, ERROR_POINTS))


def _lines(store: Store) -> dict[str, TaggedResponses]:
    return lines(store, with_baselines=True) if can_score(store) else {}


def _known(store: Store, models: Mapping[Key, TaggedResponses]) -> dict[Key, float]:
    known = {name: stored_scores.held_out.if_ready(store, tagged) for name, tagged in models.items()}
    return {name: errors.rmse for name, errors in known.items() if errors}
