"""Who needs help, and with what.

A student is measured against their classmates. A KC that the whole class finds hard is one to reteach.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from kcdash.insights.mastery.estimates import Mastery, Vector
from kcdash.insights.weak_groups import Group, find_groups

STRUGGLING = 0.7  # a student with more mastery than this is not behind, however well the others do
WIDE_GAP = 0.2  # in mastery, below the class's median
FEWEST_ANSWERS = 10  # in all, to call a student behind throughout
KCS_NAMED = 3  # as those that a student needs help with


@dataclass(frozen=True, eq=False)
class Struggling:
    gap: Vector  # by pair: how far the student's mastery lies below the class's median
    behind: NDArray[np.bool_]  # by pair
    behind_throughout: NDArray[np.bool_]  # by student
    groups: list[Group]  # of other students than those


def find_struggling(mastery: Mastery, items: Sequence[set[int]], n_students: int) -> Struggling:
    """`items` are those of each KC column."""
    median = mastery.class_median[mastery.column]
    gap = median - mastery.chance
    by_student = pd.DataFrame({"gap": gap, "chance": mastery.chance}).groupby(mastery.student)
    usual = by_student.median().reindex(range(n_students))
    enough = np.bincount(mastery.student, mastery.answers, n_students) >= FEWEST_ANSWERS
    throughout = enough & ((usual.gap >= WIDE_GAP) & (usual.chance < STRUGGLING)).to_numpy()
    groups = find_groups(mastery, items, ~throughout)

    behind = (mastery.high < median) | throughout[mastery.student]
    behind &= (gap >= WIDE_GAP) & (mastery.chance < STRUGGLING)
    for group in groups:
        behind[group.pairs] = True
    # The student's own answers on the KC must show it, and not only those that the estimate borrows.
    behind &= mastery.right < np.minimum(median, STRUGGLING) * mastery.answers
    return Struggling(gap, behind, throughout, groups)
