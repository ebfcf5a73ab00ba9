"""How an edit moved the score on unseen questions."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from kcdash.domain.kc_model import KCModel
from kcdash.domain.tagging import Tagging
from kcdash.evaluation.verdict import Verdict, compare
from kcdash.progress import Progress, silent
from kcdash.store import items, responses
from kcdash.store.database import Store, derived

if TYPE_CHECKING:
    from kcdash.evaluation.unseen import HeldOutErrors, UnseenItems

REMEMBERED = 16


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
    unseen, recent = _scorer(store)

    def errors(model: KCModel, like: HeldOutErrors | None) -> HeldOutErrors:
        if (known := recent.get(model.digest)) is None or (like and known.kc_penalties != like.kc_penalties):
            known = recent[model.digest] = unseen.errors(
                Tagging.of(model, answers), like=like, progress=progress
            )
            for stale in list(recent)[:-REMEMBERED]:
                recent.pop(stale, None)
        return known

    if before is None or before.digest == after.digest:
        return Effect(errors(after, None).rmse)
    then = Tagging.of(before, answers)
    shared = now.covered & then.covered
    change = int(now.covered.sum() - then.covered.sum())
    if not shared.any():
        return Effect(errors(after, None).rmse, None, change)
    # Both sides use the same shrinkage, so the difference is the edit's alone.
    old = errors(before, None)
    new = own = errors(after, old)
    if shared.sum() < now.covered.sum():
        new = unseen.errors(now, rows=shared, like=new)
    if shared.sum() < then.covered.sum():
        old = unseen.errors(then, rows=shared, like=old)
    return Effect(own.rmse, compare(new, old), change)


@derived("responses", "items", "links")
def _scorer(store: Store) -> tuple[UnseenItems, dict[str, HeldOutErrors]]:
    """The folds, and the latest results on them, whose fits give the next edit a head start."""
    from kcdash.evaluation.unseen import UnseenItems

    return UnseenItems(responses.load(store), items.groups(store)), {}
