"""KC models that know nothing of the content, which a real one should beat."""

import numpy as np

from kcdash.domain.kc_model import KCModel
from kcdash.domain.responses import Responses

SINGLE_KC, SHUFFLED, COURSE_ORDER = NAMES = ("Single-KC", "Shuffled", "Course-order")
ORDER_BINS = 10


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
    """Ten equal bins of items, by their mean position in students' practice."""
    totals = np.bincount(responses.student)
    position = np.arange(len(responses)) - (np.cumsum(totals) - totals)[responses.student]
    answers = np.bincount(responses.item)
    items = np.flatnonzero(answers)
    mean_position = np.bincount(responses.item, position)[items] / answers[items]
    ranked = items[np.argsort(mean_position, kind="stable")].tolist()
    labels = {item: [f"Part {rank * ORDER_BINS // len(ranked) + 1}"] for rank, item in enumerate(ranked)}
    return KCModel.from_labels(COURSE_ORDER, labels, "baseline")
