"""The compiled loops of transfer. Unsigned indices spare numba a test of each for being negative."""

import numpy as np
from numpy.typing import NDArray

from kcdash.evaluation.learners.afm.kernels import kernel

# The columns of the base model's features. Records come first, the one over all responses at their head.
# From SAME_PROBLEM on, each name stands for two columns.
RECORD, CONSTANT, COUNT, SAME_PROBLEM, SAME_ITEM = 0, 6, 7, 8, 10
SINGLE_KC, COURSE_ORDER, DISCRIMINATION, N_FEATURES = 12, 14, 16, 18
# Sums over earlier responses are kept as whole multiples of 1 / SCALE. Whole numbers add up alike in any
# order, so runs cancel exactly and no figure depends on how the KCs are numbered or listed.
SCALE = 2.0**36


@kernel
def earlier_sums(
    rows: NDArray,
    bounds: NDArray,
    signs: NDArray,
    row_set: NDArray,
    starts: NDArray,
    columns: NDArray,
    n_kcs: int,
    residual: NDArray,
    weight: NDArray,
) -> NDArray:
    """sum(K * residual), sum(K * weight) and sum(K) over each row's predecessors in its runs; (n_rows, 3).

    K is the cosine between two rows' sets of KCs.
    """
    sums = np.zeros((len(row_set), 3))
    shares = np.empty(len(starts) - 1)
    for at in range(len(shares)):
        shares[at] = 1 / np.sqrt(max(starts[at + 1] - starts[at], 1))
    totals, last_run = np.zeros((n_kcs, 3), np.int64), np.full(n_kcs, -1)
    for run, sign in enumerate(signs):
        for place in range(np.uint64(bounds[run]), np.uint64(bounds[run + 1])):
            row = np.uint64(rows[place])
            kc_set = np.uint64(row_set[row])
            unit = shares[kc_set] * SCALE
            own_residual, own_weight = np.int64(unit * residual[row]), np.int64(unit * weight[row])
            residuals = weights = cosines = 0
            for slot in range(np.uint64(starts[kc_set]), np.uint64(starts[kc_set + np.uint64(1)])):
                kc = np.uint64(columns[slot])
                if last_run[kc] != run:
                    last_run[kc] = run
                    totals[kc, 0] = totals[kc, 1] = totals[kc, 2] = 0
                residuals += totals[kc, 0]
                weights += totals[kc, 1]
                cosines += totals[kc, 2]
                totals[kc, 0] += own_residual
                totals[kc, 1] += own_weight
                totals[kc, 2] += np.int64(unit)
            sums[row, 0] += sign * residuals
            sums[row, 1] += sign * weights
            sums[row, 2] += sign * cosines
    for at in range(len(row_set)):
        for column in range(3):
            sums[at, column] *= shares[row_set[at]] / SCALE
    return sums


@kernel
def pair_products(
    rows: NDArray,
    bounds: NDArray,
    signs: NDArray,
    row_set: NDArray,
    starts: NDArray,
    columns: NDArray,
    n_kcs: int,
    first_entry: NDArray,
    values: NDArray,
) -> NDArray:
    """For each row and each of its KCs: its value times the sum over the KC's other rows in its runs.

    A row's entries begin at `first_entry[row]`, which has one more element for their total.
    """
    others, totals = np.zeros(first_entry[-1]), np.zeros(n_kcs)
    whole = np.trunc(values * SCALE)
    for run, sign in enumerate(signs):
        members = rows[bounds[run] : bounds[run + 1]]
        for row in members:
            for kc in columns[starts[row_set[row]] : starts[row_set[row] + 1]]:
                totals[kc] += whole[row]
        for row in members:
            for slot, kc in enumerate(columns[starts[row_set[row]] : starts[row_set[row] + 1]]):
                others[first_entry[row] + slot] += sign * (totals[kc] - whole[row])
        for row in members:
            for kc in columns[starts[row_set[row]] : starts[row_set[row] + 1]]:
                totals[kc] = 0
    for row, value in enumerate(values):
        others[first_entry[row] : first_entry[row + 1]] *= value / SCALE
    return others


@kernel
def records(rows: NDArray, bounds: NDArray, surprise: NDArray, variance: NDArray, decays: NDArray) -> NDArray:
    """sum(surprise) / (sum(variance) + 1) over a run's earlier rows, as they fade; (n_rows, n_decays)."""
    found = np.empty((len(rows), len(decays)), np.float32)
    for run in range(len(bounds) - 1):
        surprises, variances = np.zeros(len(decays)), np.zeros(len(decays))
        for row in rows[bounds[run] : bounds[run + 1]]:
            for column, decay in enumerate(decays):
                found[row, column] = surprises[column] / (variances[column] + 1)
                surprises[column] = decay * surprises[column] + surprise[row]
                variances[column] = decay * variances[column] + variance[row]
    return found


@kernel
def multiply(features: NDArray, item: NDArray, shared: NDArray, own: NDArray) -> NDArray:
    """features @ shared, plus the item's own intercept and its own slope on the record."""
    product = np.empty(len(item))
    for row in range(len(item)):
        total = own[item[row], 0] + own[item[row], 1] * features[row, RECORD]
        for column in range(N_FEATURES):
            total += shared[column] * features[row, column]
        product[row] = total
    return product


@kernel
def multiply_transposed(features: NDArray, item: NDArray, n_items: int, values: NDArray) -> NDArray:
    """The transpose of `multiply`: from a value for each row to one for each parameter."""
    shared, own = np.zeros(N_FEATURES), np.zeros(2 * n_items)
    for row, value in enumerate(values):
        own[2 * item[row]] += value
        own[2 * item[row] + 1] += value * features[row, RECORD]
        for column in range(N_FEATURES):
            shared[column] += value * features[row, column]
    return np.concatenate((shared, own))


@kernel
def item_moments(features: NDArray, item: NDArray, n_items: int, weight: NDArray) -> NDArray:
    """Each item's weighted sums of the features, plain and times the record; (n_items, 2, N_FEATURES)."""
    moments = np.zeros((n_items, 2, N_FEATURES))
    for row, at in enumerate(item):
        plain, by_record = weight[row], weight[row] * features[row, RECORD]
        for column in range(N_FEATURES):
            moments[at, 0, column] += plain * features[row, column]
            moments[at, 1, column] += by_record * features[row, column]
    return moments


@kernel
def weighted_products(pair: NDArray, weight: NDArray) -> NDArray:
    """(pair * weight) @ pair.T for shape (2, n_rows), in one pass."""
    first = both = second = 0.0
    for row in range(np.uint64(len(weight))):
        first += weight[row] * pair[0, row] * pair[0, row]
        both += weight[row] * pair[0, row] * pair[1, row]
        second += weight[row] * pair[1, row] * pair[1, row]
    return np.array([[first, both], [both, second]])
