"""How an edit moved the score on unseen questions."""

from dataclasses import dataclass

from kcdash.domain.kc_model import KCModel
from kcdash.domain.tagging import Tagging
from kcdash.evaluation.verdict import Verdict, compare
from kcdash.progress import Progress, silent
from kcdash.steps.scoring.scores import Scores
from kcdash.store import responses
from kcdash.store.database import Store


@dataclass(frozen=True)
class Effect:
    rmse: float  # of afm-shrunk, on the model's own responses
    verdict: Verdict | None = (
        None  # on the responses covered both before and after; None if nothing regrouped
    )
    coverage_change: int = 0  # in responses


def effect_of(
    store: Store, before: KCModel | None, after: KCModel, progress: Progress = silent
) -> Effect | None:
    answers = responses.load(store)
    now = Tagging.of(after, answers)
    if not now.covered.any():
        return None
    scores = Scores(store)
    rmse = scores.held_out(after, progress=progress).rmse
    if before is None or before.digest == after.digest:
        return Effect(rmse)
    then = Tagging.of(before, answers)
    shared = now.covered & then.covered
    change = int(now.covered.sum() - then.covered.sum())
    if not shared.any():
        return Effect(rmse, None, change)
    return Effect(rmse, compare(scores.held_out(after, shared), scores.held_out(before, shared)), change)
