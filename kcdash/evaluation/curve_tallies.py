"""The counts behind every KC's learning curve."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from kcdash.domain.responses import Responses
from kcdash.domain.tagging import Tagging
from kcdash.evaluation.trend import FEWEST_STUDENTS


class Tally(NamedTuple):
    """The fields of `Curve` that are counted."""

    students: NDArray[np.int64]
    observed: NDArray[np.float64]
    predicted: NDArray[np.float64] | None
    stayers: NDArray[np.float64]
    order_variety: float


def by_kc(
    responses: Responses, tagging: Tagging, error_rate: NDArray[np.float64] | None, *, least_share: float
) -> Iterator[tuple[int, Tally]]:
    """Each practised KC's column and tally. `error_rate` is predicted, of shape (n_responses,)."""
    members = rows_by_kc(tagging)
    for column in np.flatnonzero(np.diff(members.indptr)).tolist():
        rows = members.indices[members.indptr[column] : members.indptr[column + 1]]
        earlier, totals = count_tries(responses.student[rows])
        wrong, students = 1 - responses.correct[rows], np.bincount(earlier)
        least = max(least_share * students[0], FEWEST_STUDENTS if students[0] >= FEWEST_STUDENTS else 0)
        main_points = int((students >= least).sum())
        main = earlier < main_points
        stayed = main & (totals >= main_points)
        yield (
            column,
            Tally(
                students=students,
                observed=np.bincount(earlier, wrong) / students,
                predicted=None if error_rate is None else np.bincount(earlier, error_rate[rows]) / students,
                stayers=np.bincount(earlier[stayed], wrong[stayed]) / students[main_points - 1],
                order_variety=_order_variety(responses.item[rows[main]], earlier[main]),
            ),
        )


def rows_by_kc(tagging: Tagging) -> sparse.csc_array:
    """Which response has which KC column. Its `indices` are each KC's responses in turn, ascending."""
    return _members(tagging)[tagging.row_set].tocsc()


def rows_of(tagging: Tagging, kc_id: int) -> NDArray[np.intp]:
    """The numbers of the responses that have a KC, ascending."""
    has_kc = _members(tagging) @ (tagging.kc_ids == kc_id)
    return np.flatnonzero(has_kc[tagging.row_set])


def count_tries(student: NDArray[np.int32]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """For rows grouped by student: how many of that student's come earlier, and how many there are in all."""
    firsts = np.flatnonzero(np.diff(student, prepend=-1))
    sizes = np.diff(firsts, append=len(student))
    return np.arange(len(student)) - np.repeat(firsts, sizes), np.repeat(sizes, sizes)


def _members(tagging: Tagging) -> sparse.csr_array:
    """Which set has which KC column."""
    marks = np.ones(len(tagging.columns), bool)
    return sparse.csr_array(
        (marks, tagging.columns, tagging.starts), (len(tagging.starts) - 1, tagging.n_kcs)
    )


def _order_variety(item: NDArray[np.int32], earlier: NDArray[np.intp]) -> float:
    """The variance of `earlier` within items over its whole variance, each by its degrees of freedom."""
    answers = np.bincount(item)
    met = answers > 0
    freedom, whole = len(item) - int(met.sum()), float(earlier.var()) * len(item)
    if not freedom or not whole:
        return 1.0
    between = float((np.bincount(item, earlier - earlier.mean())[met] ** 2 / answers[met]).sum())
    return float(np.clip((1 - between / whole) * (len(item) - 1) / freedom, 0, 1))
