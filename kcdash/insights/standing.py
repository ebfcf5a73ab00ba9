"""Where a class stands after some unit: on each KC, and student by student. It holds their ids and names."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from kcdash.domain.kc_model import KCModel
from kcdash.domain.responses import Responses
from kcdash.domain.tagging import Tagging
from kcdash.evaluation.curves import Curve, observed_curves
from kcdash.insights.kc_advice import MOST_SHOWN, kc_table, with_advice
from kcdash.insights.mastery import Counts, Mastery, estimate_mastery
from kcdash.insights.units import Work

OK, BEHIND, MISSING_WORK = "ok", "behind", "missing work"
WIDE_GAP = 0.2  # below the class's median, in mastery and in the student's own share right
FEWEST_WRONG = 2  # answers on a KC, blanks apart, to be behind on it


def find_behind(mastery: Mastery, blanks: Counts | int = 0) -> NDArray[np.bool_]:
    """By pair. `blanks` are its wrong answers that were left blank.

    A student is measured against their classmates, since a KC that all find hard is one to reteach. Their own
    answers on the KC must show it, and not only those that the estimate borrows.
    """
    median, given = mastery.class_median[mastery.column], mastery.answers - blanks
    is_estimated = (mastery.high < median) & (mastery.chance <= median - WIDE_GAP)
    is_seen = (given - mastery.right >= FEWEST_WRONG) & (mastery.right <= (median - WIDE_GAP) * given)
    return is_estimated & is_seen


@dataclass(frozen=True, eq=False)
class Standing:
    model: KCModel
    responses: Responses  # those that count, in the units of `work`
    tagging: Tagging
    work: Work

    @cached_property
    def mastery(self) -> Mastery:
        places = [place if unit.is_quiz else -1 for place, unit in enumerate(self.work.units)]
        quiz_of_item = np.array(places, np.int16)[self.work.unit_of_item]
        return estimate_mastery(self.responses, self.tagging, quiz_of_item[self.responses.item])

    @cached_property
    def curves(self) -> dict[int, Curve]:
        """By KC id."""
        return observed_curves(self.responses, self.tagging)

    @cached_property
    def items(self) -> dict[int, list[int]]:
        """By KC id: its items that have answers which count."""
        answered = np.bincount(self.responses.item, minlength=self.responses.n_items) > 0
        return {kc: [item for item in own if answered[item]] for kc, own in self.model.items_of.items()}

    @cached_property
    def last_unit(self) -> dict[int, int]:
        """By KC id: the place of the last unit that tests it, or -1."""
        return {kc: int(self.work.unit_of_item[own].max(initial=-1)) for kc, own in self.items.items()}

    @cached_property
    def kcs(self) -> pd.DataFrame:
        """The rows of `Insights.kcs` for the KCs that have answers."""
        current = [kc for kc, unit in self.last_unit.items() if unit == len(self.work.units) - 1]
        table = with_advice(kc_table(self.mastery, self.curves, self.items), self.items, current)
        table.insert(0, "kc", [self.model.kcs[kc].name for kc in table.index])
        return table

    @cached_property
    def behind(self) -> pd.DataFrame:
        """`student`, `kc`, `right`, `answers` and `gap`, with each student's most pressing KCs first.

        Those are the KCs of later units, and then those with the widest and surest gap.
        """
        mastery, pairs = self.mastery, np.flatnonzero(self._is_behind)
        rows = pd.DataFrame({name: getattr(mastery, name)[pairs] for name in ("student", "right", "answers")})
        rows["kc"] = mastery.kc_ids[mastery.column[pairs]]
        rows["gap"] = mastery.class_median[mastery.column[pairs]] - mastery.chance[pairs]
        sureness = rows.gap * np.sqrt(rows.answers)
        return rows.iloc[np.lexsort((-sureness, -rows.kc.map(self.last_unit), rows.student))]

    @cached_property
    def needs(self) -> dict[int, list[list[int]]]:
        """By student: the `kc`, `right` and `answers` of their first few rows of `behind`."""
        found, rows = defaultdict(list), self.behind.groupby("student").head(MOST_SHOWN)
        for student, *need in rows[["student", "kc", "right", "answers"]].to_numpy().tolist():
            found[student].append(need)
        return dict(found)

    @cached_property
    def students(self) -> pd.DataFrame:
        """As `Insights.students` gives it."""
        mastery, work, behind, size = self.mastery, self.work, self.behind, len(self.work.roll)
        kcs = np.bincount(mastery.student, minlength=size)
        kcs_behind = np.bincount(behind.student, minlength=size)
        missed, blanks = work.missed.sum(axis=1), work.blanks.sum(axis=1)
        table = work.roll.assign(
            status=np.select([missed + blanks > 0, kcs_behind > 0], [MISSING_WORK, BEHIND], OK),
            missed_quizzes=missed,
            blanks=blanks,
            answers=np.bincount(self.responses.student, minlength=size),
            kcs=kcs,
            mastery=np.bincount(mastery.student, mastery.chance, size) / np.where(kcs, kcs, np.nan),
            kcs_behind=kcs_behind,
            needs_help_with=[
                [self.model.kcs[kc].name for kc, _, _ in self.needs.get(one, ())] for one in range(size)
            ],
        )
        shortfall = np.bincount(behind.student, behind.gap, size)
        return table.iloc[np.lexsort((table.mastery, -blanks, -shortfall, -missed))]

    def mastery_rows(self, students: list[int] | None = None) -> pd.DataFrame:
        """As `Insights.mastery` gives them, for the students with these numbers, by default all."""
        mastery = self.mastery
        pairs = np.flatnonzero(np.isin(mastery.student, mastery.student if students is None else students))
        pairs = pairs[np.argsort(mastery.student[pairs], kind="stable")]
        names = [self.model.kcs[kc].name for kc in mastery.kc_ids.tolist()]
        return pd.DataFrame(
            {
                "student": pd.Categorical.from_codes(mastery.student[pairs], self.work.roll.student),
                "kc": pd.Categorical.from_codes(mastery.column[pairs], names),
                "mastery": mastery.chance[pairs],
                **{name: getattr(mastery, name)[pairs] for name in ("low", "high", "answers", "right")},
                "class_median": mastery.class_median[mastery.column[pairs]],
                "behind": self._is_behind[pairs],
            }
        )

    @cached_property
    def _is_behind(self) -> NDArray[np.bool_]:
        mastery, blanks = self.mastery, self.work.marked_blanks
        if blanks.empty:
            return find_behind(mastery)
        by_kc = blanks.assign(kc=[self.model.tags.get(item, ()) for item in blanks.item]).explode("kc")
        pairs = pd.MultiIndex.from_arrays([mastery.student, mastery.kc_ids[mastery.column]])
        return find_behind(
            mastery, by_kc.groupby(["student", "kc"]).size().reindex(pairs, fill_value=0).to_numpy()
        )
