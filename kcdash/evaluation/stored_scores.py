"""Each kind of score, computed once and kept in the course.

The learners are imported only when a score is missing, so a page of stored scores opens at once.
"""

from collections.abc import Sequence
from dataclasses import replace

from kcdash.evaluation.cohort import TaggedResponses
from kcdash.evaluation.error_difference import HeldOutErrors
from kcdash.evaluation.learner_list import Figures, Learner
from kcdash.evaluation.task import Task
from kcdash.evaluation.transfer.results import Band, Transfer
from kcdash.progress import Progress
from kcdash.store.cache import stored
from kcdash.store.database import Store


@stored
def transfers_and_bands(
    store: Store, pairs: Sequence[Sequence[TaggedResponses]], progress: Progress
) -> tuple[list[list[Transfer]], list[list[Band]]]:
    """The transfer of each side of each pair, and the bands of the first pair's sides.

    A verdict's figures are stored as one, since a write to the course takes longer than a transfer.
    """
    from kcdash.evaluation.transfer.bands import bands

    transfers = []
    for done, pair in enumerate(pairs):
        progress(done / len(pairs), "Measuring transfer")
        transfers.append([side.transfer() for side in pair])
    return transfers, [
        bands(side.cohort.base, side.tagging, side.rows) if side.outcomes_vary else [] for side in pairs[0]
    ]


@stored
def held_out(store: Store, tagged: TaggedResponses, progress: Progress) -> HeldOutErrors:
    """afm-shrunk's errors on unseen questions."""
    return replace(tagged.cohort.unseen.errors(tagged.tagging, rows=tagged.rows, progress=progress), fits=())


@stored
def figures(store: Store, learner: Learner, tagged: TaggedResponses, progress: Progress) -> Figures:
    if not tagged.outcomes_vary:
        return {"note": "The test students gave too few answers to score."}
    task = Task(
        tagged.cohort, tagged.tagging, tagged.rows, lambda part: held_out(store, tagged, progress=part)
    )
    return learner.score(task, progress)
