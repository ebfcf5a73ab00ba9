"""Transfer as a picture: how students who did well or badly on a KC's earlier questions fare on its next."""

import numpy as np
from numpy.typing import NDArray

from kcdash.domain.tagging import Tagging
from kcdash.evaluation.transfer import history
from kcdash.evaluation.transfer.results import PER_RESPONSES, Band, BaseModel, critical_value, rate_and_error
from kcdash.evaluation.transfer.scored_rows import added_features, scored_rows

OUTER_SHARE = 0.25
LEAST_SKILL_GAP = 1e-4  # in logits; any less is rounding error, as under one KC for all


def bands(base: BaseModel, tagging: Tagging, rows: NDArray[np.bool_] | None = None) -> list[Band]:
    """The lowest quarter, middle half and top quarter of responses by skill, against the base's prediction.

    Only responses that follow another question of one of their KCs count. The list is empty if there are
    none, or if the KCs say nothing that the base does not. `rows` is as for `transfer`.
    """
    scored = scored_rows(base, rows)
    follows = history.earlier_sums(base.runs, tagging, base.residual, base.weight)[scored.places, 2] > 0
    if not follows.any():
        return []
    skill = added_features(base, tagging, scored)[0, follows]
    student, correct, chance = scored.student[follows], scored.correct[follows], scored.chance[follows]
    low, high = np.quantile(skill, [OUTER_SHARE, 1 - OUTER_SHARE])
    if high - low < LEAST_SKILL_GAP:
        return []

    def figures(members: NDArray[np.bool_]) -> tuple[int, int, float, float, float, float]:
        counts = np.bincount(student[members])
        surprises = np.bincount(student[members], (correct - chance)[members]).astype(float)
        students, observed = int(np.count_nonzero(counts)), float(correct[members].mean())
        margin = critical_value(students) * rate_and_error(surprises, counts)[1] / PER_RESPONSES
        interval = max(observed - margin, 0.0), min(observed + margin, 1.0)
        return int(counts.sum()), students, float(chance[members].mean()), observed, *interval

    middle = (low < skill) & (skill < high)
    if not middle.any():
        return []
    return [
        Band("badly", *figures(skill <= low)),
        Band("as expected", *figures(middle)),
        Band("well", *figures(skill >= high)),
    ]
