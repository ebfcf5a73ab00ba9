"""What is known of a student before each response, and after their last.

These are transfer's records, without those that fade within a few answers: a bad minute is no lack of skill.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from kcdash.domain.responses import Responses
from kcdash.domain.tagging import Tagging
from kcdash.evaluation.learners.afm.kernels import kernel
from kcdash.evaluation.transfer import history, kernels
from kcdash.evaluation.transfer.results import Vector

Matrix = NDArray[np.float32]

HALF_LIVES = (np.inf, 100, 30)  # of the records on all answers, in responses
KC_HALF_LIFE = 4  # of the recent record on a KC, in responses on that KC
# The columns of the sums over a student's answers on one KC.
SURPRISE, VARIANCE, RECENT_SURPRISE, RECENT_VARIANCE, ANSWERS, RIGHT = range(6)
N_SUMS = 6
SAME_PROBLEM_COUNT, SAME_ITEM_COUNT = 1, 3  # columns of `Records.repeats`


@dataclass(frozen=True, eq=False)
class Records:
    """An entry is a response with one of its KCs. A pair is a student with a KC that they answered."""

    overall: Matrix  # (n_rows, len(HALF_LIVES)), before each response
    repeats: Matrix  # (n_rows, 4): a record and ln(1 + count) on the same problem, then on the same item
    first_entry: NDArray[np.int64]  # (n_rows + 1,)
    entry_column: NDArray[np.int32]  # the KC's column in the tagging
    entry_sums: Matrix  # (n_entries, N_SUMS), before the response
    final_overall: Matrix  # (n_students, len(HALF_LIVES))
    final_variance: Vector  # (n_students,): the summed variance of all their answers
    pair_student: NDArray[np.int32]
    pair_column: NDArray[np.int32]
    pair_sums: Matrix  # (n_pairs, N_SUMS), after the last response


def read_records(responses: Responses, tagging: Tagging, problems: NDArray[np.int32]) -> Records:
    """`problems` gives a number to each item id, equal for the steps of one problem."""
    runs, item = history.student_runs(responses), responses.item
    meeting = _meetings(runs.rows, runs.bounds, item, responses.n_items)
    # A second try at a question is measured against other second tries. It tells less than the first, or
    # the few students who retry one question many times would be judged on that alone.
    kind = 2 * item + (meeting > 1)
    rate = ((np.bincount(kind, responses.correct) + responses.correct.mean()) / (np.bincount(kind) + 1))[kind]
    surprise, variance = (responses.correct - rate) / meeting, rate * (1 - rate) / meeting

    decays = 0.5 ** (1 / np.array(HALF_LIVES))
    first_entry = np.concatenate([[0], np.cumsum(np.diff(tagging.starts)[tagging.row_set])])
    sets = tagging.row_set, tagging.starts, tagging.columns, tagging.n_kcs
    entry_column, entry_sums, pair_student, pair_column, pair_sums = _sums_by_kc(
        runs.rows, runs.bounds, *sets, first_entry, responses.correct, surprise, variance
    )
    return Records(
        kernels.records(runs.rows, runs.bounds, surprise, variance, decays),
        history.repeat_features(responses, problems, surprise, variance),
        first_entry,
        entry_column,
        entry_sums,
        _final_records(runs.rows, runs.bounds, surprise, variance, decays),
        np.bincount(responses.student, variance, responses.n_students).astype(float),
        pair_student,
        pair_column,
        pair_sums,
    )


@kernel
def _meetings(rows: NDArray, bounds: NDArray, item: NDArray, n_items: int) -> NDArray:
    """For each row, how often its run has met its item by then, from 1."""
    meeting, met = np.empty(len(item), np.int32), np.zeros(n_items, np.int32)
    for run in range(len(bounds) - 1):
        for row in rows[bounds[run] : bounds[run + 1]]:
            meeting[row] = met[item[row]] = met[item[row]] + 1
        for row in rows[bounds[run] : bounds[run + 1]]:
            met[item[row]] = 0
    return meeting


@kernel
def _final_records(
    rows: NDArray, bounds: NDArray, surprise: NDArray, variance: NDArray, decays: NDArray
) -> NDArray:
    """`kernels.records` as it stands after each run's last row; (n_runs, n_decays)."""
    found = np.empty((len(bounds) - 1, len(decays)), np.float32)
    for run in range(len(found)):
        for column, decay in enumerate(decays):
            surprises = variances = 0.0
            for row in rows[bounds[run] : bounds[run + 1]]:
                surprises, variances = decay * surprises + surprise[row], decay * variances + variance[row]
            found[run, column] = surprises / (variances + 1)
    return found


@kernel
def _sums_by_kc(
    rows: NDArray,
    bounds: NDArray,
    row_set: NDArray,
    starts: NDArray,
    columns: NDArray,
    n_kcs: int,
    first_entry: NDArray,
    correct: NDArray,
    surprise: NDArray,
    variance: NDArray,
) -> tuple[NDArray, ...]:
    """Each entry's KC and its sums so far; then each pair's student, KC and final sums.

    An answer to a question with n KCs tells 1 / sqrt(n) as much about each, as in transfer.
    """
    n_entries, n_pairs, decay = first_entry[-1], 0, 0.5 ** (1 / KC_HALF_LIFE)
    entry_column, entry_sums = np.empty(n_entries, np.int32), np.empty((n_entries, N_SUMS), np.float32)
    pair_student, pair_column = np.empty(n_entries, np.int32), np.empty(n_entries, np.int32)
    pair_sums, pair_of_kc = np.zeros((n_entries, N_SUMS), np.float32), np.full(n_kcs, -1)
    for student in range(len(bounds) - 1):
        first_pair = n_pairs
        for row in rows[bounds[student] : bounds[student + 1]]:
            own = columns[starts[row_set[row]] : starts[row_set[row] + 1]]
            share = 1 / np.sqrt(max(len(own), 1))
            for slot, kc in enumerate(own):
                if pair_of_kc[kc] < first_pair:
                    pair_of_kc[kc], pair_student[n_pairs], pair_column[n_pairs] = n_pairs, student, kc
                    n_pairs += 1
                entry, sums = first_entry[row] + slot, pair_sums[pair_of_kc[kc]]
                entry_column[entry] = kc
                for column in range(N_SUMS):
                    entry_sums[entry, column] = sums[column]
                sums[SURPRISE] += share * surprise[row]
                sums[VARIANCE] += share * variance[row]
                sums[RECENT_SURPRISE] = decay * sums[RECENT_SURPRISE] + share * surprise[row]
                sums[RECENT_VARIANCE] = decay * sums[RECENT_VARIANCE] + share * variance[row]
                sums[ANSWERS] += 1
                sums[RIGHT] += correct[row]
    return entry_column, entry_sums, pair_student[:n_pairs], pair_column[:n_pairs], pair_sums[:n_pairs]
