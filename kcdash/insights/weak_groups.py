"""Groups of students who keep up elsewhere, and go wrong on the same few KCs.

What to expect of a student on a KC comes from a Rasch model that knows nothing of their skills.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import bdtr, bdtrc, expit, logit, ndtri

from kcdash.insights.mastery.estimates import Mastery

Numbers = NDArray[np.int64]

FEW_RIGHT = 0.55  # a student with a larger share right is in no group, however strong they are elsewhere
# Chances of so few right answers. Students below the first show which other KCs go with one; those below
# the second, over all those KCs, are the group.
UNUSUAL, RARE = 0.06, 0.02
ACCIDENTAL = 0.015  # the share of students who fall below RARE by accident. Whole counts make it smaller
LEVEL = 0.05  # of the tests that a KC goes with another and that a group is no accident, shared among KCs
NOTABLY_LOW = -0.75  # the mean standardised residual of a group's students on a KC that joins it
FEWEST_STUDENTS, MOST_KCS, KCS_TRIED = 3, 4, 8
NEWTON_STEPS = 4


class Group(NamedTuple):
    columns: tuple[int, ...]
    students: NDArray[np.int32]
    pairs: Numbers  # of these students with those KCs
    other_pairs: Numbers  # of everyone else with those KCs


class _Expected(NamedTuple):
    """By pair, but for `precision`, which is that of each student's ability."""

    right: NDArray[np.float64]
    variance: NDArray[np.float64]
    precision: NDArray[np.floating]


def find_groups(mastery: Mastery, items: Sequence[set[int]], eligible: NDArray[np.bool_]) -> list[Group]:
    """The clearest first. `items` are those of each KC column, and `eligible` is by student.

    No item serves two KCs of these groups, or its answers would count twice.
    """
    expected, n_kcs = _expect(mastery, len(eligible)), len(items)
    low = np.flatnonzero((mastery.right < FEW_RIGHT * mastery.answers) & eligible[mastery.student])
    sums = mastery.right[low], mastery.answers[low], expected.right[low], expected.variance[low]
    unusual = low[_chance_of_so_few(*sums, expected.precision[mastery.student[low]]) < UNUSUAL]
    counts, sizes = (
        np.bincount(column, minlength=n_kcs) for column in (mastery.column[unusual], mastery.column)
    )
    residual = (mastery.right - expected.right) / np.sqrt(expected.variance)

    groups: list[Group] = []
    used: set[int] = set()
    for first in np.argsort(bdtrc(counts - 1, sizes, UNUSUAL / 2), kind="stable")[:KCS_TRIED].tolist():
        if counts[first] < FEWEST_STUDENTS or not used.isdisjoint(items[first]):
            continue
        theirs = np.isin(mastery.student, mastery.student[unusual[mastery.column[unusual] == first]])
        columns, covered = [first], used | items[first]
        for column in _low_too(mastery.column[theirs], residual[theirs], n_kcs):
            if len(columns) < MOST_KCS and covered.isdisjoint(items[column]):
                columns.append(column)
                covered |= items[column]
        if group := _group(mastery, expected, columns, eligible):
            groups.append(group)
            used = covered
    return groups


def _expect(mastery: Mastery, n_students: int) -> _Expected:
    student, column, answers = mastery.student, mastery.column, mastery.answers
    ease = logit((np.bincount(column, mastery.right) + 1) / (np.bincount(column, answers) + 2))
    ability = np.zeros(n_students)
    for step in range(NEWTON_STEPS + 1):
        chance = expit(ease[column] + ability[student])
        surprise, variance = mastery.right - answers * chance, answers * chance * (1 - chance)
        precision = np.bincount(student, variance, n_students) + 1.0
        if step < NEWTON_STEPS:
            ability += np.clip((np.bincount(student, surprise, n_students) - ability) / precision, -1, 1)
            surprise = mastery.right - answers * expit(ease[column] + ability[student])
            ease += np.bincount(column, surprise) / (np.bincount(column, variance) + 1)
    return _Expected(answers * chance, variance, precision)


def _chance_of_so_few(
    right: NDArray, answers: NDArray, expected: NDArray, variance: NDArray, precision: NDArray
) -> NDArray[np.float64]:
    """Binomial, at the ability that the student's other answers show."""
    lift = (expected - right) / (precision - variance)
    return bdtr(right, answers.astype(int), expit(logit(expected / answers) + lift))


def _low_too(column: NDArray[np.int32], residual: NDArray[np.float64], n_kcs: int) -> list[int]:
    """The KC columns on which these pairs' standardised residuals are clearly low, the clearest first."""
    students = np.maximum(np.bincount(column, minlength=n_kcs), 1)
    mean = np.bincount(column, residual, n_kcs) / students
    score = mean * np.sqrt(students)
    clear = (score < ndtri(LEVEL / n_kcs)) & (mean < NOTABLY_LOW)
    return [one for one in np.argsort(score).tolist() if clear[one]]


def _group(mastery: Mastery, expected: _Expected, columns: list[int], eligible: NDArray) -> Group | None:
    pairs = np.concatenate([mastery.pairs_of_column[column] for column in columns])
    students, place = np.unique(mastery.student[pairs], return_inverse=True)
    by_pair = mastery.right, mastery.answers, expected.right, expected.variance
    right, answers, likely, variance = (np.bincount(place, values[pairs]) for values in by_pair)
    rare = _chance_of_so_few(right, answers, likely, variance, expected.precision[students]) < RARE
    members = rare & (right < FEW_RIGHT * answers) & eligible[students]
    size = int(members.sum())
    if size < FEWEST_STUDENTS or bdtrc(size - 1, len(students), ACCIDENTAL) >= LEVEL / len(mastery.kc_ids):
        return None
    return Group(tuple(columns), students[members], pairs[members[place]], pairs[~members[place]])
