"""A course's students as all, the drafting half or the test half.

Whatever shapes a KC model takes the drafting cohort, so it cannot see a test student's answers.
"""

import numpy as np
from numpy.typing import NDArray

from kcdash.domain.kc_model import KCModel
from kcdash.domain.tagging import Tagging
from kcdash.evaluation.cohort import Cohort, Students, TaggedResponses
from kcdash.store import items, responses
from kcdash.store.cache import cached
from kcdash.store.database import Store

Mask = NDArray[np.bool_]


@cached
def cohort(store: Store, who: Students) -> Cohort:
    answers = responses.load(store)
    if who != "all":
        answers = answers.drafting_students() if who == "drafting" else answers.test_students()
    return Cohort(answers, items.groups(store), _problems(store))


def tagging(store: Store, model: KCModel, who: Students) -> Tagging:
    """The model over that cohort's responses."""
    return responses.tagging(store, model).only(rows_of(store, who))


def tagged(store: Store, tagging: Tagging, rows: Mask, who: Students) -> TaggedResponses:
    """Cut a tagging and a mask, both over all responses, down to one cohort."""
    theirs = rows_of(store, who)
    return TaggedResponses(cohort(store, who), tagging.only(theirs), rows[theirs])


@cached
def rows_of(store: Store, who: Students) -> Mask:
    """Which of all responses belong to the cohort."""
    answers = responses.load(store)
    if who == "all":
        return np.ones(len(answers), bool)
    return answers.is_drafting[answers.student] == (who == "drafting")


@cached
def _problems(store: Store) -> NDArray[np.int32]:
    numbers: dict[tuple[str, str], int] = {}
    names = ((step.hierarchy, step.problem) for step in items.every_step(store))
    return np.fromiter((numbers.setdefault(name, len(numbers)) for name in names), np.int32)
