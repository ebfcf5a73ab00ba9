"""Mastery from transfer's logistic model, with a learning rate for each KC.

A response's logit has three parts:

- the student's standing: their records on all answers, and their skill on the question's KCs;
- practice: for each KC, its learning rate times ln(1 + earlier answers);
- the question's level: an intercept for each KC and a shrunk one for the item.

Mastery is the chance at the student's final standing and practice, on a question of the KC's mean level.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from kcdash.domain.responses import Responses
from kcdash.domain.tagging import Tagging
from kcdash.evaluation.learners.afm.kernels import kernel
from kcdash.evaluation.learners.logistic import kernels
from kcdash.evaluation.learners.logistic.model import fit
from kcdash.evaluation.transfer.history import SKILL_PRECISION
from kcdash.evaluation.transfer.regression import SHARED_PENALTY, SLOPE_PENALTY
from kcdash.evaluation.transfer.results import Vector
from kcdash.insights.mastery import records as sums
from kcdash.insights.mastery.estimates import Mastery
from kcdash.insights.mastery.records import Matrix, Records, read_records
from kcdash.progress import Progress, portion, silent

# Each is one over a prior variance, in logits.
ITEM_PENALTY = 2.0
KC_LEVEL_PENALTY, KC_LEARNING_PENALTY, KC_SKILL_PENALTY = 1.0, 8.0, 1.0
# The columns of a KC's features. Each KC has weights of its own on the first three, beside the shared ones.
LEVEL, PRACTICE, SKILL, RECENT_SKILL, OWN_SHARE = range(5)
N_KC_FEATURES, N_OWN = 5, 3
N_OVERALL = len(sums.HALF_LIVES) + 1


class Weights(NamedTuple):
    overall: Vector  # (N_OVERALL,)
    repeats: Vector  # on the columns of `Records.repeats`
    kc: Vector  # (n_kcs, N_KC_FEATURES), the shared and each KC's own together
    item: Vector  # (n_items, 2): an intercept, and a slope on the record over all answers


class Questions(NamedTuple):
    """What each KC's questions are like, in logits."""

    mean_level: Vector  # (n_kcs,), before any practice
    record_slope: Vector  # (n_kcs,): the mean of their own slopes on the record over all answers
    spread: Vector  # (n_kcs,): the standard deviation of their levels


def estimate_mastery(
    responses: Responses, tagging: Tagging, problems: NDArray[np.int32], *, progress: Progress = silent
) -> Mastery:
    """Each student's chance on one more question of each KC that they answered.

    `problems` gives a number to each item id, shape (n_items,). A response without a KC tells only about
    the student's overall record.
    """
    progress(0, "Reading students' records")
    records = read_records(responses, tagging, problems)
    row = np.repeat(np.arange(len(responses), dtype=np.int32), np.diff(records.first_entry))
    features = _kc_features(records.entry_sums, records.overall[row, 0])
    weights = _fit(responses, tagging, records, features, portion(progress, 0.3, 0.9))

    questions = _questions_of_kcs(responses, tagging, records, row, features[:, PRACTICE], weights)

    column, overall = records.pair_column, records.final_overall[records.pair_student]
    final = _kc_features(records.pair_sums, overall[:, 0])
    logit = questions.mean_level[column] + _overall_features(overall) @ weights.overall
    logit += questions.record_slope[column] * overall[:, 0]
    logit += np.einsum("pf,pf->p", final[:, PRACTICE:], weights.kc[column, PRACTICE:])
    error = _standard_errors(records, weights.kc[column, SKILL] + weights.kc[column, RECENT_SKILL])
    return Mastery(
        records.pair_student,
        column,
        records.pair_sums[:, sums.ANSWERS].astype(np.int32),
        records.pair_sums[:, sums.RIGHT].astype(np.int32),
        logit.astype(np.float32),
        error.astype(np.float32),
        tagging.kc_ids,
        weights.kc[:, PRACTICE].copy(),
        questions.spread,
    )


def _questions_of_kcs(
    responses: Responses,
    tagging: Tagging,
    records: Records,
    row: NDArray[np.int32],
    practice: Matrix,
    weights: Weights,
) -> Questions:
    """Every item counts alike, as students first met it. `row` and `practice` are by entry."""
    first_meeting = records.repeats[row, sums.SAME_ITEM_COUNT] == 0
    item, column = responses.item[row], records.entry_column
    share = first_meeting / np.maximum(np.bincount(item, first_meeting), 1)[item]
    share /= np.maximum(np.bincount(column, share), 1e-9)[column]

    def mean_by_kc(values: Vector) -> Vector:
        return np.bincount(column, values * share, tagging.n_kcs).astype(float)

    learned = weights.kc[column, PRACTICE] * practice
    # A question with several KCs is as hard as it was with the practice that students had on the others.
    kc_part = np.bincount(row, weights.kc[column, LEVEL] + learned)[row] / np.diff(records.first_entry)[row]
    place_in_problem = (
        records.repeats[row, sums.SAME_PROBLEM_COUNT] * weights.repeats[sums.SAME_PROBLEM_COUNT]
    )
    level = weights.item[item, 0] + place_in_problem + kc_part - learned
    mean_level = mean_by_kc(level)
    spread = np.sqrt(mean_by_kc((level - mean_level[column]) ** 2))
    return Questions(mean_level, mean_by_kc(weights.item[item, 1]), spread)


def _overall_features(records: Matrix) -> Matrix:
    """The records, and the first one squared: guessing puts a floor under the weakest students' chances."""
    return np.column_stack([records, records[:, 0] ** 2])


def _kc_features(kc_sums: Matrix, record: Matrix) -> Matrix:
    """From sums of shape (n, N_SUMS) and the record over all answers, to shape (n, N_KC_FEATURES).

    Skill is how far the answers on the KC beat what that record predicts, shrunk toward 0.
    """
    features = np.ones((len(record), N_KC_FEATURES), np.float32)
    features[:, PRACTICE] = np.log1p(kc_sums[:, sums.ANSWERS])
    for column, at in ((SKILL, sums.SURPRISE), (RECENT_SKILL, sums.RECENT_SURPRISE)):
        surprise, variance = kc_sums[:, at], kc_sums[:, at + 1]
        features[:, column] = (surprise - record * variance) / (variance + SKILL_PRECISION)
    features[:, OWN_SHARE] = (
        record * kc_sums[:, sums.VARIANCE] / (kc_sums[:, sums.VARIANCE] + SKILL_PRECISION)
    )
    return features


def _fit(
    responses: Responses, tagging: Tagging, records: Records, features: Matrix, progress: Progress
) -> Weights:
    """The weights come in panels: the shared ones, then one for each KC, then one for each item."""
    width = N_KC_FEATURES + N_OVERALL + records.repeats.shape[1]
    first_item_panel = 1 + tagging.n_kcs
    block_of_row, keys = pd.factorize(responses.item.astype(np.int64) * len(tagging.starts) + tagging.row_set)
    columns = []
    for item, kc_set in zip(*np.divmod(keys, len(tagging.starts)), strict=True):
        kcs = tagging.columns[tagging.starts[kc_set] : tagging.starts[kc_set + 1]]
        of_kcs = (1 + kcs[:, None]) * width + np.arange(N_OWN)
        of_item = (first_item_panel + item) * width + np.arange(2)
        columns.append(np.concatenate([np.arange(width), of_kcs.ravel(), of_item]))
    sizes, widths = np.bincount(block_of_row), np.array([len(own) for own in columns])
    bounds, starts, first_values = (np.append(0, np.cumsum(part)) for part in (sizes, widths, sizes * widths))
    values = np.zeros(first_values[-1], np.float32)
    blocks = kernels.Blocks(bounds, starts, np.concatenate(columns), first_values, values)
    place, overall = kernels.places(block_of_row, bounds), _overall_features(records.overall)
    _write_values(blocks, block_of_row, place, records.first_entry, features, overall, records.repeats)
    correct = np.empty_like(responses.correct)
    correct[place] = responses.correct
    penalty = np.full((first_item_panel + responses.n_items, width), SHARED_PENALTY)
    penalty[1:first_item_panel, :N_OWN] = KC_LEVEL_PENALTY, KC_LEARNING_PENALTY, KC_SKILL_PENALTY
    penalty[first_item_panel:, :2] = ITEM_PENALTY, SLOPE_PENALTY
    panels = fit(blocks, correct, penalty, progress=progress)
    shared_kc, on_records, on_repeats = np.split(panels[0], [N_KC_FEATURES, N_KC_FEATURES + N_OVERALL])
    kc = shared_kc + panels[1:first_item_panel, :N_KC_FEATURES]
    return Weights(on_records, on_repeats, kc, panels[first_item_panel:, :2])


@kernel
def _write_values(
    blocks: kernels.Blocks,
    block_of_row: NDArray,
    place: NDArray,
    first_entry: NDArray,
    features: Matrix,
    overall: Matrix,
    repeats: Matrix,
) -> None:
    """Fill blocks of zeros, in `_fit`'s order. A question's KCs count alike, and together as one."""
    values, n_shared = blocks.values, N_KC_FEATURES + N_OVERALL + repeats.shape[1]
    for row, block in enumerate(block_of_row):
        size, n_kcs = blocks.bounds[block + 1] - blocks.bounds[block], first_entry[row + 1] - first_entry[row]
        at = blocks.first_values[block] + place[row] - blocks.bounds[block]
        for slot in range(n_kcs):
            for column in range(N_KC_FEATURES):
                value = features[first_entry[row] + slot, column] / n_kcs
                values[at + column * size] += value
                if column < N_OWN:
                    values[at + (n_shared + slot * N_OWN + column) * size] = value
        for column in range(N_OVERALL):
            values[at + (N_KC_FEATURES + column) * size] = overall[row, column]
        for column in range(repeats.shape[1]):
            values[at + (N_KC_FEATURES + N_OVERALL + column) * size] = repeats[row, column]
        of_item = at + (n_shared + n_kcs * N_OWN) * size
        values[at + LEVEL * size] = values[of_item] = 1
        values[of_item + size] = overall[row, 0]


def _standard_errors(records: Records, skill_weight: Vector) -> Vector:
    """Of each pair's logit: what its answers leave open about the skill, and about the overall ability.

    A weight above 1 on skill shows that students differ more on the KC than SKILL_PRECISION supposes.
    """
    variance, precision = records.pair_sums[:, sums.VARIANCE], SKILL_PRECISION / np.maximum(skill_weight, 1)
    borrowed = precision / (variance + precision)
    return np.sqrt(
        1 / (variance + precision) + borrowed**2 / (records.final_variance[records.pair_student] + 1)
    )
