"""What a student's earlier responses on an item's KCs say: skill and practice."""

import numpy as np
from numpy.typing import NDArray

from kcdash.domain.responses import Responses
from kcdash.domain.tagging import Tagging
from kcdash.evaluation.transfer import kernels
from kcdash.evaluation.transfer.results import Runs, Vector

# The precision of a student's skill before any answer, which is a spread of half a logit.
SKILL_PRECISION = 4.0


def student_runs(responses: Responses) -> Runs:
    """One run for each student, with all their rows."""
    order = responses.attempt_order
    rows = np.arange(len(responses), dtype=np.int32) if order is None else order
    bounds = np.searchsorted(responses.student, np.arange(responses.n_students + 1))
    return Runs(rows, bounds, np.ones(responses.n_students, np.int8))


def other_question_runs(
    responses: Responses, problems: NDArray[np.int32], questions: NDArray[np.int32]
) -> Runs:
    """All of a student's rows, less those of one problem and of one question, plus those of both."""
    everything = student_runs(responses)
    both = np.unique(np.stack([problems, questions]), axis=1, return_inverse=True)[1].ravel()
    n_both = len(np.unique(both))
    if len(np.unique(questions)) == n_both:  # every question lies within one problem
        scopes = [(problems, -1)]
    elif len(np.unique(problems)) == n_both:
        scopes = [(questions, -1)]
    else:
        scopes = [(problems, -1), (questions, -1), (both.astype(np.int32), 1)]
    rows, sizes, signs = [everything.rows], [np.diff(everything.bounds)], [everything.signs]
    for scope, sign in scopes:
        keys = responses.student.astype(np.int64) * (int(scope.max()) + 1) + scope[responses.item]
        ordered = everything.rows[np.argsort(keys[everything.rows], kind="stable")]
        size = np.diff(np.flatnonzero(np.diff(keys[ordered], prepend=-1, append=-1)))
        # A row that is alone in its run has no predecessor there.
        rows.append(ordered[np.repeat(size > 1, size)])
        sizes.append(size[size > 1])
        signs.append(np.full(len(sizes[-1]), sign, np.int8))
    return Runs(np.concatenate(rows), np.cumsum(np.concatenate([[0], *sizes])), np.concatenate(signs))


def earlier_sums(runs: Runs, tagging: Tagging, residual: Vector, weight: Vector) -> Vector:
    """sum(K * residual), sum(K * weight) and sum(K) over each row's earlier responses; (n_rows, 3).

    K is the cosine between two rows' sets of KCs.
    """
    if len(tagging.row_set) != len(residual):
        raise ValueError(
            f"The tagging has {len(tagging.row_set)} rows, but there are {len(residual)} responses."
        )
    return kernels.earlier_sums(
        *runs, tagging.row_set, tagging.starts, tagging.columns, tagging.n_kcs, residual, weight
    )


def skill_and_practice(
    runs: Runs, tagging: Tagging, residual: Vector, weight: Vector
) -> tuple[Vector, Vector]:
    """Each row's skill, in logits, and its practice, as ln(1 + earlier responses); both (n_rows,)."""
    residuals, weights, cosines = earlier_sums(runs, tagging, residual, weight).T
    return residuals / (weights + SKILL_PRECISION), np.log(1 + cosines)


def repeat_features(
    responses: Responses, problems: NDArray[np.int32], surprise: Vector, variance: Vector
) -> NDArray[np.float32]:
    """A record and ln(1 + count) over earlier responses to the same problem, then to the same item.

    `problems` gives a number to each item id. The shape is (n_rows, 4).
    """
    runs, features = student_runs(responses), np.empty((len(responses), 4), np.float32)
    for column, scope in ((0, problems), (2, np.arange(responses.n_items))):
        same = Tagging.from_sets(responses.item, scope[:, None].tolist())
        surprises, variances, counts = earlier_sums(runs, same, surprise, variance).T
        features[:, column], features[:, column + 1] = surprises / (variances + 1), np.log1p(counts)
    return features
