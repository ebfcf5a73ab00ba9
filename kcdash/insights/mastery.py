"""Each student's chance of a right answer on each KC.

Its logit is the class's level on the KC, plus the student's ability as their other answers show it, plus what
their own answers on the KC add to that. Each answer is set against how classmates did on that question.

Nothing is fitted over the whole course, and a student's other answers count only up to their last one on the
KC. So a KC's figures stay as they are until someone answers it again.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, logit

from kcdash.domain.responses import Responses
from kcdash.domain.tagging import Tagging
from kcdash.evaluation.curves import Z_95, rows_by_kc

Vector = NDArray[np.float64]
Counts = NDArray[np.intp]

MASTERED = 0.8  # the chance of a right answer from which a KC counts as mastered
FEWEST_LATEST = 3  # outside quizzes, at least so many of a student's answers on a KC are their latest
# The model's settings, chosen by how well it predicts later answers on real courses.
EARLIER_WEIGHT = 0.3  # of an answer before the latest ones
SKILL_PRECISION = 2  # one over the variance of a student's skill on a KC around their ability, in logits
AVERAGE_ANSWERS = 16  # added to each student's record, so that a lucky start makes nobody strong
USUAL_ANSWERS, USUAL_SHARE = 2, 2 / 3  # added to each question's and KC's answers, with that share right


@dataclass(frozen=True, eq=False)
class Mastery:
    """A pair is a student with a KC that they answered. For any other KC, their mastery is unknown.

    All arrays but `kc_ids` are by pair, KC after KC.
    """

    kc_ids: NDArray[np.int64]
    student: NDArray[np.int32]
    column: Counts  # the KC's place in `kc_ids`
    answers: Counts
    right: Counts
    latest: Counts  # the student's answers in their last quiz on it or, outside quizzes, their later half
    latest_right: Counts
    so_far: Counts  # all their answers, on any KC or none, up to the end of their work on this one
    so_far_right: Counts
    logit: Vector  # of a right answer to one more question
    error: Vector  # the standard error of `logit`

    @cached_property
    def chance(self) -> Vector:
        """Mastery itself."""
        return expit(self.logit)

    @cached_property
    def low(self) -> Vector:
        """With `high`, the 95% interval of `chance`."""
        return expit(self.logit - Z_95 * self.error)

    @cached_property
    def high(self) -> Vector:
        return expit(self.logit + Z_95 * self.error)

    @cached_property
    def class_median(self) -> Vector:
        """Of `chance`, by KC column."""
        return self.median_by_kc(self.chance)

    def sum_by_kc(self, values: NDArray | None = None) -> Vector:
        """The sum over each KC's pairs, or without `values` their number. Shape (n_kcs,)."""
        return np.bincount(self.column, values, len(self.kc_ids)).astype(float)

    def median_by_kc(self, values: NDArray) -> Vector:
        """The median over each KC's pairs, or NaN if nobody answered it. Shape (n_kcs,)."""
        parts = np.split(values, np.searchsorted(self.column, np.arange(len(self.kc_ids))))[1:]
        return np.array([np.median(part) if len(part) else np.nan for part in parts])


def estimate_mastery(responses: Responses, tagging: Tagging, quiz: NDArray | None = None) -> Mastery:
    """`quiz` numbers each response's quiz in order of time, with -1 for none. Shape (n_responses,)."""
    quiz = np.full(len(responses), -1, np.int16) if quiz is None else quiz
    correct, expected = responses.correct, _classmates_share(responses)
    # An entry is a response with one of its KCs. Entries run by KC, then by student, then in order.
    entries = rows_by_kc(tagging)
    row, entry_student = entries.indices, responses.student[entries.indices]
    starts_pair = np.ones(len(row) + 1, bool)
    starts_pair[1:-1] = entry_student[1:] != entry_student[:-1]
    starts_pair[entries.indptr] = True
    bounds = np.flatnonzero(starts_pair)
    first, answers = bounds[:-1], np.diff(bounds)
    student, column = entry_student[first], np.searchsorted(entries.indptr, first, "right") - 1
    is_right, entry_expected = correct[row] > 0, expected[row]
    is_latest = _is_latest(quiz[row], first, answers)

    def by_pair(values: NDArray) -> NDArray:
        return np.add.reduceat(values, first, dtype=np.result_type(values, np.intp))

    start = np.searchsorted(responses.student, np.arange(responses.n_students))[student]
    end = _sitting_ends(responses.student, quiz)[row[bounds[1:] - 1]]

    def so_far(values: NDArray) -> NDArray:
        sums = np.append(0, np.cumsum(values))
        return sums[end] - sums[start]

    right = by_pair(is_right)
    others, others_right = end - start - answers, so_far(correct) - right
    others_expected = (so_far(expected) - by_pair(entry_expected) + USUAL_SHARE) / (others + 1)
    record = (others_right + AVERAGE_ANSWERS * others_expected) / (others + AVERAGE_ANSWERS)
    ability = logit(record) - logit(others_expected)
    ability_variance = 1 / ((others + AVERAGE_ANSWERS) * record * (1 - record))

    weight = np.where(is_latest, 1, EARLIER_WEIGHT)
    own, own_right = by_pair(weight), by_pair(weight * is_right)
    predicted = expit(logit(by_pair(weight * entry_expected) / own) + ability)
    precision = own * predicted * (1 - predicted) + SKILL_PRECISION
    lead = ability + (own_right - own * predicted) / precision
    level = _class_levels(column, lead, own, own_right, tagging.n_kcs)
    error = np.sqrt(1 / precision + (SKILL_PRECISION / precision) ** 2 * ability_variance)
    latest = by_pair(is_latest), by_pair(is_latest & is_right)
    counts = answers, right, *latest, end - start, others_right + right
    return Mastery(tagging.kc_ids, student, column, *counts, level[column] + lead, error)


def _classmates_share(responses: Responses) -> Vector:
    """For each response, the share right among the other responses to its item."""
    outcome = 2 * responses.item + responses.correct
    counts = np.bincount(outcome, minlength=2 * responses.n_items).reshape(-1, 2)
    right, answers = counts[:, [1]] - [0, 1], counts.sum(axis=1, keepdims=True) - 1
    return ((right + USUAL_ANSWERS * USUAL_SHARE) / (answers + USUAL_ANSWERS)).ravel()[outcome]


def _is_latest(quiz: NDArray, first: Counts, answers: Counts) -> NDArray[np.bool_]:
    """By entry, as `quiz` is. `first` and `answers` are each pair's first entry and number of entries."""
    last_quiz = np.repeat(np.maximum.reduceat(quiz, first), answers)
    later_half = np.repeat(first + np.minimum(answers // 2, answers - FEWEST_LATEST), answers)
    return np.where(last_quiz < 0, np.arange(len(quiz)) >= later_half, quiz == last_quiz)


def _sitting_ends(student: NDArray[np.int32], quiz: NDArray) -> Counts:
    """For each response, the number of the row after its student's sitting of its quiz, or after itself."""
    ends = np.flatnonzero(np.diff(student, append=-1) | np.diff(quiz, append=-1) | (quiz < 0)) + 1
    return np.repeat(ends, np.diff(ends, prepend=0))


def _class_levels(column: Counts, lead: Vector, answers: Vector, right: Vector, n_kcs: int) -> Vector:
    """By KC column: the logit at which the chances add up to the right answers, by Newton's method."""
    total = np.bincount(column, answers, n_kcs)
    share = (np.bincount(column, right, n_kcs) + USUAL_ANSWERS * USUAL_SHARE) / (total + USUAL_ANSWERS)
    level = logit(share)
    for _ in range(3):
        chance = expit(level[column] + lead)
        slope = np.bincount(column, answers * chance * (1 - chance), n_kcs)
        level += (share * total - np.bincount(column, answers * chance, n_kcs)) / np.maximum(slope, 1)
    return level
