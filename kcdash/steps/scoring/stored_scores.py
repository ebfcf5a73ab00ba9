"""Each kind of score, computed once and kept in the course.

The learners are imported only when a score is missing, so a page of stored scores opens at once.
"""

from dataclasses import replace

from kcdash.evaluation.cohort import TaggedResponses
from kcdash.evaluation.error_difference import HeldOutErrors
from kcdash.evaluation.learners import Figures, Learner
from kcdash.evaluation.task import Task
from kcdash.evaluation.transfer.results import Band, Transfer
from kcdash.progress import Progress
from kcdash.store.cache import stored
from kcdash.store.database import Store


@stored
def transfer(store: Store, tagged: TaggedResponses, progress: Progress) -> Transfer:
    return tagged.transfer()


@stored
def bands(store: Store, tagged: TaggedResponses, progress: Progress) -> list[Band]:
    """How students fare after doing well or badly on a KC's earlier questions."""
    from kcdash.evaluation.transfer.bands import bands

    return bands(tagged.cohort.base, tagged.tagging, tagged.rows) if tagged.outcomes_vary else []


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
