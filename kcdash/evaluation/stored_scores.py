"""Each kind of score, computed once and kept in the course.

The learners are imported only when a score is missing, so a page of stored scores opens at once.
"""

from collections.abc import Callable, Sequence
from functools import partial
from operator import call
from typing import Any

import numpy as np

from kcdash.domain.tagging import Tagging
from kcdash.evaluation import baselines
from kcdash.evaluation.cohort import Cohort, TaggedResponses, Task
from kcdash.evaluation.error_difference import HeldOutErrors
from kcdash.evaluation.folds import parallel_map
from kcdash.evaluation.learner_list import Figures, Learner
from kcdash.evaluation.transfer.results import Transfer
from kcdash.progress import Progress
from kcdash.store.cache import stored
from kcdash.store.database import Store

# Enough to find a cut of the course with a transfer of 0.1, which is about the least that matters.
ROWS_TO_CHOOSE_A_CUT = 160_000


@stored
def verdict_figures(
    store: Store, scored: Sequence[TaggedResponses], everyone: Sequence[TaggedResponses], progress: Progress
) -> tuple[list[Transfer], list[Figures]]:
    """The transfer of each of `scored`, and DataShop's figures for each of `everyone`.

    They are stored as one, since a write to the course takes longer than a transfer.
    """
    from kcdash.evaluation.afm_scores import in_sample

    def report(start: float) -> Progress:
        return lambda done, _: progress(start + done / 2, "Measuring transfer")

    # The first transfer prepares what the others share, so DataShop's fits run beside it.
    tasks: list[Callable[[], Any]] = [scored[0].transfer, *(partial(in_sample, one) for one in everyone)]
    rows = len(everyone[0].rows)
    first, *fits = parallel_map(call, tasks, rows=rows, progress=report(0))
    return [first, *parallel_map(TaggedResponses.transfer, scored[1:], rows=rows, progress=report(0.5))], fits


@stored
def best_cut(store: Store, scored: TaggedResponses, order: list[int], progress: Progress) -> int:
    """The number of stretches of the items in `order` that has most transfer. A large course is sampled."""
    cohort, rows = scored.cohort, scored.rows
    if (every := -(-len(rows) // ROWS_TO_CHOOSE_A_CUT)) > 1:
        sample = np.arange(cohort.responses.n_students) % every == 0
        rows = rows[sample[cohort.responses.student]]
        cohort = Cohort(cohort.responses.only_students(sample), cohort.groups, cohort.problems)

    def transfer(stretches: int) -> float:
        tagging = Tagging.of(baselines.cut(order, stretches), cohort.responses)
        return round(TaggedResponses(cohort, tagging, rows).transfer().value, 2)  # the first cut wins ties

    return max(baselines.STRETCHES, key=transfer)


@stored
def held_out(store: Store, tagged: TaggedResponses, progress: Progress) -> HeldOutErrors:
    """afm-shrunk's errors on unseen questions."""
    return tagged.cohort.unseen.errors(tagged.tagging, rows=tagged.rows, progress=progress)


@stored
def figures(store: Store, learner: Learner, tagged: TaggedResponses, progress: Progress) -> Figures:
    """What a learner gives for one KC model."""
    if not tagged.outcomes_vary:
        return {"note": "The test students gave too few answers to score."}
    task = Task(
        tagged.cohort, tagged.tagging, tagged.rows, lambda part: held_out(store, tagged, progress=part)
    )
    return learner.score(task, progress)
