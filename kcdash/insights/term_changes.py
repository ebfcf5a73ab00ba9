"""How each KC's error rate changed between two terms, on the items that both answered."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse, special

from kcdash.domain.responses import Responses
from kcdash.domain.term import Term
from kcdash.words import count

Vector = NDArray[np.float64]

FEWEST_ANSWERS = 3  # to an item in each term, for it to count as shared
STUDENTS_A_TERM = 5  # in each term, for an interval
ALPHA = 0.05
COLUMNS = {
    **dict.fromkeys(["questions", "students_earlier", "students_later"], int),
    **dict.fromkeys(["error_earlier", "error_later", "change", "low", "high"], float),
    **dict.fromkeys(["clear", "survives"], bool),
    **dict.fromkeys(["beyond", "beyond_low", "beyond_high"], float),
    "stands_out": bool,
}


@dataclass(frozen=True, eq=False)
class Changes:
    """Rates and changes run from 0 to 1, and a change below 0 means fewer errors in the later term.

    `kcs` has a row for each KC with a shared item, by id:

    - `questions`, `students_earlier`, `students_later`, `error_earlier`, `error_later`;
    - `change`, with its 95% interval from `low` to `high`, which are NaN with too few students;
    - `clear`: the interval leaves out 0. `survives`: it is still clear after Holm's correction;
    - `beyond`, `beyond_low`, `beyond_high`: the change less what the other items' change leads one to expect;
    - `stands_out`: both `change` and `beyond` go one way, and survive the correction.

    `course` has the first of these fields, up to `clear`, for all shared items, or is None without any.
    `items` has `error_earlier`, `error_later` and `change` for each shared item, by id.
    """

    kcs: pd.DataFrame
    course: pd.Series | None
    items: pd.DataFrame


class _FirstAnswers(NamedTuple):
    """One term's first answer of each student to each item."""

    student: NDArray[np.int32]
    item: NDArray[np.int32]
    wrong: NDArray[np.bool_]
    answers: NDArray[np.intp]  # by item
    error_rate: Vector  # by item

    @classmethod
    def of(cls, responses: Responses) -> "_FirstAnswers":
        rows = np.arange(len(responses)) if responses.attempt_order is None else responses.attempt_order
        pairs = responses.student[rows].astype(np.int64) * responses.n_items + responses.item[rows]
        rows = rows[~pd.Index(pairs).duplicated()]
        item, wrong = responses.item[rows], responses.correct[rows] == 0
        answers = np.bincount(item, minlength=responses.n_items)
        error_rate = np.bincount(item, wrong, responses.n_items) / np.maximum(answers, 1)
        return cls(responses.student[rows], item, wrong, answers, error_rate)

    def by_student(self, values: Vector) -> sparse.csr_array:
        """A value for each answer, as a matrix of shape (n_students, n_items)."""
        shape = self.student.max(initial=0) + 1, len(self.answers)
        return sparse.csr_array((values, (self.student, self.item)), shape)


class _Sums(NamedTuple):
    """What one term gives each set of items. Shapes are (n_sets,), and the last set is the whole course."""

    students: Vector
    answers: Vector
    error_rate: Vector
    variance: Vector  # of the error rate, from each student's own part in it
    covariance: Vector  # with the whole course's error rate

    @classmethod
    def of(cls, term: _FirstAnswers, weights: sparse.csr_array) -> "_Sums":
        size = np.maximum(term.answers[term.item], 2)
        parts = (
            term.by_student((term.wrong - term.error_rate[term.item]) / np.sqrt(size * (size - 1))) @ weights
        )
        answered = term.by_student(np.ones(len(term.item))) @ weights.sign()
        return cls(
            students=answered.sign().sum(axis=0),
            answers=answered.sum(axis=0),
            error_rate=term.error_rate @ weights,
            variance=parts.power(2).sum(axis=0),
            covariance=parts[:, [-1]].toarray().ravel() @ parts,
        )


def compare_terms(earlier: Responses, later: Responses, items_of: Mapping[int, Sequence[int]]) -> Changes:
    """`items_of` is by KC id.

    An item has the same weight in both terms, n1 n2 / (n1 + n2), so a different mix of items is no change.
    """
    one, two = _FirstAnswers.of(earlier), _FirstAnswers.of(later)
    shared = np.minimum(one.answers, two.answers) >= FEWEST_ANSWERS
    rates = {"error_earlier": one.error_rate, "error_later": two.error_rate}
    by_item = pd.DataFrame(rates).assign(change=two.error_rate - one.error_rate)[shared]
    if not shared.any():
        return Changes(pd.DataFrame(columns=list(COLUMNS)).astype(COLUMNS).rename_axis("kc"), None, by_item)
    sets = {kc: [item for item in items if shared[item]] for kc, items in items_of.items()}
    sets = {kc: items for kc, items in sets.items() if items}
    members = _members([*sets.values(), np.flatnonzero(shared).tolist()], len(shared))
    both = np.maximum(one.answers + two.answers, 1)
    weight = one.answers * two.answers / both
    totals = weight @ members
    weights = sparse.csr_array(members * weight[:, None] / totals)
    before, after = _Sums.of(one, weights), _Sums.of(two, weights)

    change = after.error_rate - before.error_rate
    margin, p_change = _test(change, before, after, before.variance, after.variance)

    # A stronger class shifts every logit alike, which moves an error rate p in proportion to p(1 - p).
    pooled = (one.error_rate * one.answers + two.error_rate * two.answers) / both
    spread = (pooled * (1 - pooled) * weight) @ members
    has_rest = spread[-1] - spread > 1e-9 * spread[-1]
    ratio = spread / np.where(has_rest, spread[-1] - spread, np.nan)
    own, whole = 1 + ratio, ratio * totals[-1] / totals
    beyond = own * change - whole * change[-1]
    variances = (
        own**2 * sums.variance - 2 * own * whole * sums.covariance + whole**2 * sums.variance[-1]
        for sums in (before, after)
    )
    beyond_margin, p_beyond = _test(beyond, before, after, *variances)

    table = pd.DataFrame(
        {
            "questions": members.sum(axis=0).astype(int),
            "students_earlier": before.students.astype(int),
            "students_later": after.students.astype(int),
            "error_earlier": before.error_rate,
            "error_later": after.error_rate,
            "change": change,
            "low": np.maximum(change - margin, -1),
            "high": np.minimum(change + margin, 1),
            "clear": np.abs(change) > margin,
        }
    )
    p_both = np.where(change * beyond > 0, np.maximum(p_change, p_beyond), 1)
    kcs = table[:-1].assign(
        survives=holm(p_change[:-1]),
        beyond=beyond[:-1],
        beyond_low=(beyond - beyond_margin)[:-1],
        beyond_high=(beyond + beyond_margin)[:-1],
        stands_out=holm(p_both[:-1]),
    )
    kcs.index = pd.Index(list(sets), name="kc", dtype=int)
    return Changes(kcs, table.astype(object).iloc[-1], by_item)


def holm(p_values: Vector) -> NDArray[np.bool_]:
    """Which tests pass, with a chance of ALPHA that any does so falsely. NaN counts as no test."""
    order = np.argsort(p_values)[: np.isfinite(p_values).sum()]
    passed = np.zeros(len(p_values), bool)
    passed[order] = np.logical_and.accumulate(p_values[order] < ALPHA / np.arange(len(order), 0, -1))
    return passed


def _members(sets: Sequence[Sequence[int]], n_items: int) -> sparse.csr_array:
    """Ones of shape (n_items, n_sets)."""
    item, column = np.concatenate(sets), np.repeat(np.arange(len(sets)), [len(items) for items in sets])
    return sparse.csr_array((np.ones(len(item)), (item, column)), (n_items, len(sets)))


def _test(
    estimate: Vector, before: _Sums, after: _Sums, variance_before: Vector, variance_after: Vector
) -> tuple[Vector, Vector]:
    """The half-width of the 95% interval, and the two-sided p-value, by a t test over students."""
    m, n = before.students, after.students
    freedom = np.where(np.minimum(m, n) >= STUDENTS_A_TERM, m + n - 2, np.nan)
    # A small class that made few errors shows too little spread, so it may borrow the other term's.
    pooled = (m * (m - 1) * variance_before + n * (n - 1) * variance_after) / freedom * (1 / m + 1 / n)
    # With no errors at all, Agresti and Caffo's added answers still give the interval a width.
    least = (before.answers + 2.0) ** -2 + (after.answers + 2.0) ** -2
    error = np.sqrt(np.max([variance_before + variance_after, pooled, least], axis=0))
    # The correction looks far into the tails, where only the smaller term's degrees of freedom are safe.
    p_value = 2 * special.stdtr(np.minimum(m, n) - 1, -np.abs(estimate) / error)
    return special.stdtrit(freedom, 1 - ALPHA / 2) * error, p_value


@dataclass(frozen=True, eq=False)
class TermChanges(Changes):
    """With the two terms, and each KC's `name`."""

    earlier: Term
    later: Term

    @property
    def sentence(self) -> str:
        """The change over the whole course."""
        if self.course is None:
            both = f"{self.earlier.name} and {self.later.name}"
            return f"{both} have no question that several students of each answered."
        shared = count(self.course.questions, "question")
        return f"On the {shared} that both terms share, errors {self._went(self.course)}"

    def sentence_for(self, kc: int) -> str:
        """One KC's change, and whether the rest of the course explains it."""
        row = self.kcs.loc[kc]
        change = f"On {count(row.questions, 'shared question')}, errors {self._went(row)}"
        return f"{change} The rest of the course does not explain that." if row.stands_out else change

    def most_notable_first(self) -> pd.DataFrame:
        """`kcs`: those that stand out, then those with a clear change, each by the size of the change."""
        ranked = self.kcs.sort_values("change", key=abs, ascending=False)
        return ranked.sort_values(["stands_out", "clear"], ascending=False, kind="stable")

    def _went(self, row: pd.Series) -> str:
        first = f"{row.error_earlier:.0%} in {self.earlier.name}"
        second = f"{row.error_later:.0%} in {self.later.name}"
        if pd.isna(row.low):
            return f"were {first} and {second}. A comparison needs {STUDENTS_A_TERM} students in each term."
        interval = f"95% interval: {100 * row.low:+.1f} to {100 * row.high:+.1f} points"
        if not row.clear:
            return f"were {first} and {second}, which is no clear change ({interval})."
        return f"{'rose' if row.change > 0 else 'fell'} from {first} to {second} ({interval})."
