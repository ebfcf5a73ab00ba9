"""Where a model stands while it is being edited. Only the drafting students' answers count."""

from dataclasses import dataclass

from kcdash.domain.kc_model import KCModel
from kcdash.domain.tagging import Tagging
from kcdash.evaluation import cohorts, compared_models, shaping
from kcdash.evaluation.cohort import TaggedResponses
from kcdash.evaluation.scores import Scores
from kcdash.evaluation.transfer.comparison import Difference, compare
from kcdash.progress import Progress, silent
from kcdash.store import responses
from kcdash.store.database import Store


@dataclass(frozen=True)
class Effect:
    """Each difference is on the responses that both of its sides cover."""

    transfer: float  # on the model's own responses
    rival: str
    standing: Difference  # against the rival
    verdict: Difference | None  # against the model before the last edit; None if that moved no item
    coverage_change: int  # by the last edit, in responses of all students
    shaped: bool  # by these students' answers, so that a lead on them shows nothing


def effect_of(
    store: Store,
    before: KCModel | None,
    after: KCModel,
    progress: Progress = silent,
    rival: str | None = None,
) -> Effect | None:
    """None if the model covers no responses. `rival` defaults to the verdict's."""
    now = responses.tagging(store, after)
    if not now.covered.any():
        return None
    progress(0, "Measuring transfer")
    own = cohorts.tagged(store, now, now.covered, "drafting")
    transfer = own.transfer()

    def against(other: Tagging) -> Difference:
        theirs = cohorts.tagged(store, other, now.covered & other.covered, "drafting")
        if theirs.n_rows == own.n_rows:
            return compare(transfer, theirs.transfer())
        return compare(TaggedResponses(own.cohort, own.tagging, theirs.rows).transfer(), theirs.transfer())

    name = rival or Scores(store).rivals(after.name)[0]
    if name in compared_models.baseline_names(store).values():
        entries = compared_models.compared(store, (after.name,), "drafting").entries
        other = next(one for one in entries if one.name == name)
    else:
        other = compared_models.entry(store, name)
    shaped = shaping.load(store, after.name).shaped
    if before is None or before.digest == after.digest:
        return Effect(transfer.value, other.name, against(other.tagging), None, 0, shaped)
    then = responses.tagging(store, before)
    change = int(now.covered.sum() - then.covered.sum())
    return Effect(transfer.value, other.name, against(other.tagging), against(then), change, shaped)
