"""The responses on which KC models are scored, with what all those models share there."""

from collections.abc import Callable
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from kcdash.domain.tagging import Tagging
from kcdash.evaluation.learners.afm.kernels import sigmoid
from kcdash.evaluation.transfer import history
from kcdash.evaluation.transfer.regression import least_squares_residual
from kcdash.evaluation.transfer.results import BaseModel, Vector

MASKS_KEPT = 3  # for each base model


class ScoredRows(NamedTuple):
    """The arrays have shape (n_scored,)."""

    places: slice | NDArray[np.int64]  # among all rows
    student: NDArray[np.int32]
    correct: NDArray[np.int8]
    logit: Vector
    chance: Vector
    # From a value for each of all rows, to what the base's features cannot express of it on the scored ones.
    unexplained: Callable[[Vector], Vector]


_recent: WeakKeyDictionary[BaseModel, dict[bytes, ScoredRows]] = WeakKeyDictionary()


def scored_rows(base: BaseModel, rows: NDArray[np.bool_] | None) -> ScoredRows:
    """For a mask of shape (n_rows,), or all rows. Preparing one costs about as much as scoring a model."""
    mask = np.ones(len(base), bool) if rows is None else rows
    key, known = np.packbits(mask).tobytes(), _recent.get(base, {})
    if key in known:
        return known[key]
    places = slice(None) if mask.all() else np.flatnonzero(mask)
    chance = sigmoid(base.logit)
    residual = least_squares_residual(base.features, base.item, base.n_items, chance * (1 - chance) * mask)
    by_row = base.student[places], base.correct[places], base.logit[places], chance[places]
    scored = ScoredRows(places, *by_row, lambda values: residual(values)[places])
    _recent[base] = dict([*known.items(), (key, scored)][-MASKS_KEPT:])
    return scored


def added_features(base: BaseModel, tagging: Tagging, scored: ScoredRows) -> Vector:
    """Skill and practice on the scored rows, less all that the base's own features express; (2, n_scored).

    Adding these to the base's logits is, to first order, fitting all of its weights anew beside them.
    """
    pair = history.skill_and_practice(base.runs, tagging, base.residual, base.weight)
    return np.stack([scored.unexplained(values) for values in pair])
