"""Whether each KC's questions hang together for students, and which one does not.

Take two responses by one student to different questions of a KC, with residuals r and variances w under the
base model. If the student's skill on the KC has variance v in logits, r1 * r2 has a mean of about
v * w1 * w2. So the sum of the first over all such pairs, divided by the sum of w1 * w2, estimates v.
What any two questions of the course share is taken off.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from kcdash.domain.tagging import Tagging
from kcdash.evaluation.transfer import kernels
from kcdash.evaluation.transfer.comparison import FEWEST_STUDENTS
from kcdash.evaluation.transfer.results import CONFIDENCE, BaseModel, Cohesion, Vector, critical_value

# In squared logits: about what the questions of a sound KC share beyond the base model.
TYPICAL_COVARIANCE = 0.15


class _Estimates(NamedTuple):
    """Sums over pairs of responses, for each of several groups."""

    products: Vector  # sum(r1 * r2)
    information: Vector  # sum(w1 * w2)
    variance: Vector  # of `products`
    students: NDArray[np.int64]


def cohesion(base: BaseModel, tagging: Tagging) -> dict[int, Cohesion]:
    """By KC id, for every KC of the tagging, which lies over the responses that `base` was fitted on."""
    row, column, products, information = _pair_sums(base, tagging)
    products -= information * _covariance_of_all(base)

    # Each pair stands in the entries of both its responses.
    kcs = _estimates(column, tagging.n_kcs, base.student[row], products / 2, information / 2)
    members, member = np.unique(column.astype(np.int64) * base.n_items + base.item[row], return_inverse=True)
    items = _estimates(member, len(members), base.student[row], products, information)
    bounds = np.searchsorted(members // base.n_items, np.arange(tagging.n_kcs + 1))
    found = {}
    for at, kc_id in enumerate(tagging.kc_ids.tolist()):
        own = slice(bounds[at], bounds[at + 1])
        item_ids = members[own] % base.n_items
        whole, parts = (_Estimates._make(v[at] for v in kcs), _Estimates._make(v[own] for v in items))
        single = any(len(np.unique(scope[item_ids])) == 1 for scope in (base.problems, base.questions))
        found[kc_id] = _judge(whole, _misfit(whole, parts, item_ids), single)
    return found


@lru_cache(maxsize=1)
def _covariance_of_all(base: BaseModel) -> float:
    *_, products, information = _pair_sums(base, Tagging.from_sets(np.zeros_like(base.item), [[0]]))
    return products.sum() / information.sum() if information.any() else 0.0


def _pair_sums(
    base: BaseModel, tagging: Tagging
) -> tuple[NDArray[np.int64], NDArray[np.int32], Vector, Vector]:
    """An entry for each row and each of its KCs: the row, the KC's column, sum(r1 * r2) and sum(w1 * w2)."""
    sizes = np.diff(tagging.starts)[tagging.row_set]
    first_entry = np.cumsum(np.append(0, sizes))
    row = np.repeat(np.arange(len(base)), sizes)
    column = tagging.columns[tagging.starts[tagging.row_set[row]] + np.arange(len(row)) - first_entry[row]]
    chance = expit(base.logit)
    layout = *base.runs, tagging.row_set, tagging.starts, tagging.columns, tagging.n_kcs, first_entry
    products = kernels.pair_products(*layout, base.correct - chance)
    return row, column, products, kernels.pair_products(*layout, chance * (1 - chance))


def _estimates(
    group: NDArray[np.integer],
    n_groups: int,
    student: NDArray[np.int32],
    products: Vector,
    information: Vector,
) -> _Estimates:
    cells, cell = np.unique(student.astype(np.int64) * n_groups + group, return_inverse=True)
    owner = cells % max(n_groups, 1)
    own_products, own_information = np.bincount(cell, products), np.bincount(cell, information)
    total, known = (
        np.bincount(owner, sums, n_groups).astype(float) for sums in (own_products, own_information)
    )
    covariance = np.divide(total, known, out=np.zeros(n_groups), where=known > 0)
    spread = np.bincount(owner, np.square(own_products - covariance[owner] * own_information), n_groups)
    # Where errors are rare the students' own spread is too small, so chance's is the least that is assumed.
    students = np.bincount(owner[own_information > 0], minlength=n_groups)
    return _Estimates(total, known, np.maximum(spread, known), students)


def _judge(kc: _Estimates, misfit: int | None, single: bool) -> Cohesion:
    students = int(kc.students)
    if not students:
        return Cohesion("one question" if single else "too few answers", 0.0, 0.0, 0.0, 0.0, 0, None)
    covariance, error = float(kc.products / kc.information), float(np.sqrt(kc.variance) / kc.information)
    margin = critical_value(students) * error
    figures = covariance, covariance - margin, covariance + margin, covariance / error, students
    if students < FEWEST_STUDENTS:
        return Cohesion("too few answers", *figures, None)
    if covariance > margin:
        return Cohesion("hangs together", *figures, misfit)
    return Cohesion(
        "no sign" if covariance + margin < TYPICAL_COVARIANCE else "too few answers", *figures, misfit
    )


def _misfit(kc: _Estimates, items: _Estimates, item_ids: NDArray[np.int64]) -> int | None:
    """The item that falls furthest short of what the others share, if that is beyond chance."""
    rest_information = kc.information - items.information
    testable = (items.students >= FEWEST_STUDENTS) & (rest_information > 1e-9)
    if not testable.any():
        return None
    own = items.products[testable] / items.information[testable]
    own_error = np.sqrt(items.variance[testable]) / items.information[testable]
    rest = (kc.products - items.products[testable]) / rest_information[testable]
    rest_error = np.sqrt(kc.variance / kc.information / rest_information[testable])
    shortfall = (rest - own) / np.hypot(own_error, rest_error)
    # One-sided, and allowing for the number of items looked at.
    needed = critical_value(int(kc.students), 1 - 2 * (1 - CONFIDENCE) / max(len(own), 2))
    shortfall[(rest < needed * rest_error) | (own > critical_value(int(kc.students)) * own_error)] = 0
    return int(item_ids[testable][shortfall.argmax()]) if shortfall.max() > needed else None
