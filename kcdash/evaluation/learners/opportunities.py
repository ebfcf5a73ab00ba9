"""How often a student had met each KC of a row before that row."""

from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from kcdash.domain.responses import Responses
from kcdash.domain.tagging import Tagging


class Opportunities(NamedTuple):
    """One entry for each row and each of its KCs, in the order of the rows and then of their KCs."""

    row: NDArray[np.int32]
    column: NDArray[np.int32]
    earlier: NDArray[np.int32]  # DataShop's Opportunity is one more


def opportunities(responses: Responses, tagging: Tagging) -> Opportunities:
    """List every (response, KC) pair with the student's count of earlier responses on that KC."""
    sizes = np.diff(tagging.starts)[tagging.row_set]
    row = np.repeat(np.arange(len(responses), dtype=np.int32), sizes)
    shift = tagging.starts[tagging.row_set] - (np.cumsum(sizes) - sizes)
    column = tagging.columns[np.arange(len(row)) + shift[row]]
    return Opportunities(row, column, earlier_opportunities(responses, tagging).astype(np.int32))


def earlier_opportunities(responses: Responses, tagging: Tagging) -> NDArray[np.float32]:
    """`opportunities(...).earlier` alone, as float32, of shape (n_pairs,)."""
    return _count(responses.student, tagging.row_set, tagging.starts, tagging.columns, tagging.n_kcs)


@njit(cache=True, nogil=True)
def _count(student: NDArray, row_set: NDArray, starts: NDArray, columns: NDArray, n_kcs: int) -> NDArray:
    size = 0
    for kc_set in row_set:
        size += starts[kc_set + 1] - starts[kc_set]
    earlier = np.empty(size, np.float32)
    met, last_student = np.empty(n_kcs, np.int32), np.empty(n_kcs, np.int32)
    last_student[:] = -1
    entry = 0
    for row, kc_set in enumerate(row_set):
        for place in range(starts[kc_set], starts[kc_set + 1]):
            kc = columns[place]
            earlier[entry] = met[kc] = met[kc] + 1 if last_student[kc] == student[row] else 0
            last_student[kc] = student[row]
            entry += 1
    return earlier
