"""KC models that know nothing of the content, which a real one should beat."""

import numpy as np

from kcdash.domain.kc_model import KC, KCModel
from kcdash.domain.responses import Responses

SINGLE_KC, SHUFFLED, COURSE_ORDER = NAMES = ("Single-KC", "Shuffled", "Course-order")
# Transfer counts only what goes beyond the first of these cuts, so that one scores 0. The Course-order that a
# model is judged against is the best of them all, which finds a course's units or assignments.
STRETCHES = (10, 2, 3, 4, 5, 6, 7, 8, 12, 15, 20, 30, 40)


def single_kc(responses: Responses) -> KCModel:
    """One KC for every item."""
    return KCModel.from_labels(SINGLE_KC, dict.fromkeys(range(responses.n_items), (SINGLE_KC,)), "baseline")


def shuffled(model: KCModel, responses: Responses, *, seed: int = 0) -> KCModel:
    """The same KCs, given at random to the model's answered items, so that it covers the same rows."""
    items = [item for item in np.flatnonzero(np.bincount(responses.item)).tolist() if item in model.tags]
    donors = np.random.default_rng(seed).permutation(items).tolist()
    tags = {item: model.tags[donor] for item, donor in zip(items, donors, strict=True)}
    return KCModel(SHUFFLED, "baseline", model.kcs, tags, parent=model.name, shaped=model.shaped)


def course_order(responses: Responses) -> KCModel:
    """Ten equal stretches of the items, by their mean position in students' practice."""
    return cut(practice_order(responses), STRETCHES[0])


def practice_order(responses: Responses) -> list[int]:
    """The answered items, by their mean position in students' practice."""
    totals = np.bincount(responses.student)
    position = np.arange(len(responses)) - (np.cumsum(totals) - totals)[responses.student]
    answers = np.bincount(responses.item)
    items = np.flatnonzero(answers)
    return items[
        np.argsort(np.bincount(responses.item, position)[items] / answers[items], stable=True)
    ].tolist()


def cut(order: list[int], stretches: int) -> KCModel:
    """The items in that many equal stretches."""
    tags = {item: (rank * stretches // len(order),) for rank, item in enumerate(order)}
    return KCModel(COURSE_ORDER, "baseline", {kc: KC(f"Part {kc + 1}") for (kc,) in {*tags.values()}}, tags)
