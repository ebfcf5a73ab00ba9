"""Each question's discrimination, and the questions whose answers suggest a fault, with their evidence.

Every flag from the answers rests on a one-sided test, so a small class gets few flags rather than false ones.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import bdtr, ndtri

from kcdash.domain.responses import Responses
from kcdash.words import shorten

PRIOR_ANSWERS = 4  # average answers added to each rest score, so that two lucky ones make nobody the best
WEAKEST, MIDDLE, STRONGEST = range(3)
NO_SPREAD = 1e-12  # a variance below this is rounding

Floats = NDArray[np.float64]

WRONG_OPTION = "strong students prefer a wrong option"
REVERSED = "stronger students miss it more"
BELOW_CHANCE = "below chance"
HARDLY_EVER_RIGHT = "almost nobody is right"
DOUBTED = "a language model doubts the key"
TELLS_NOTHING = "tells nothing"
# The most serious first.
FLAGS = (WRONG_OPTION, REVERSED, BELOW_CHANCE, HARDLY_EVER_RIGHT, DOUBTED, TELLS_NOTHING)

STUDENTS_FOR_A_FLAG = 15  # for any flag that compares stronger with weaker students
FEWEST_OF_AN_OUTCOME = 5  # with fewer right or fewer wrong answers, a correlation rests on single students
LEVEL = 0.01  # of each one-sided test
Z_LEVEL, Z_95 = float(ndtri(1 - LEVEL)), float(ndtri(0.975))
HARDLY_EVER = 0.1  # a share right, for questions without options
NO_DISCRIMINATION = 0.1
SHARE_OF_USUAL = 0.5  # a question tells nothing only if it is clearly below this share of the usual figure
POPULAR = 0.25  # the share of the strongest third that a preferred option has at least
LEAD = 0.1  # and its lead over the weakest third. One that all thirds choose alike is only a good lure


class Thirds(NamedTuple):
    """The first answers to one item, by students who also answered others."""

    rows: NDArray[np.intp]  # of the responses
    third: NDArray[np.intp]  # WEAKEST, MIDDLE or STRONGEST, by rest score
    correct: NDArray[np.int8]
    rest: Floats

    def share(self, of: NDArray[np.bool_] | NDArray[np.int8], third: int) -> float:
        """The mean of a value for each row, in one third."""
        return float(of[self.third == third].mean())


@dataclass(frozen=True, eq=False)
class ItemStatistics:
    """From each student's first answer to each item. Arrays by item have the shape (n_items,)."""

    students: NDArray[np.intp]  # by item
    right: NDArray[np.intp]  # by item: how many of its students were right
    compared: NDArray[np.intp]  # by item: how many of its students have a rest score
    discrimination: Floats  # by item; NaN if the outcomes or the rest scores do not vary
    rows: NDArray[np.intp]  # the first answers that have a rest score, as rows of the responses
    item: NDArray[np.int32]  # for each of `rows`, as are the next two
    correct: NDArray[np.int8]
    rest: Floats

    @cached_property
    def error_rate(self) -> Floats:
        """By item; NaN without answers."""
        return 1 - self.right / np.where(self.students > 0, self.students, np.nan)

    @cached_property
    def _by_item(self) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """The places in `rows` sorted by item, and where each item's begin."""
        narrow = self.item.astype(np.min_scalar_type(len(self.students)))  # NumPy radix-sorts up to 16 bits
        return np.argsort(narrow, kind="stable"), np.cumsum([0, *self.compared])

    def thirds(self, item: int) -> Thirds:
        """An item's students in three groups of equal size."""
        order, starts = self._by_item
        places = order[starts[item] : starts[item + 1]]
        places = places[np.argsort(self.rest[places], kind="stable")]
        third = np.arange(len(places)) * 3 // max(len(places), 1)
        return Thirds(self.rows[places], third, self.correct[places], self.rest[places])


def item_statistics(responses: Responses, counted: NDArray[np.bool_] | None = None) -> ItemStatistics:
    """Each item's error rate, and the point-biserial correlation of its outcomes with the rest score.

    A rest score is the mean, over a student's other items, of the outcome less that item's share right. So
    choosing easy questions makes nobody strong, and if all answer everything the correlation is the one
    with the number right on the other items. Repeats count nowhere. Only the items in `counted`, a mask of
    shape (n_items,), go into rest scores; by default all do.
    """
    n_items = responses.n_items
    pairs = responses.student.astype(np.int64) * n_items + responses.item
    rows = np.flatnonzero(~pd.Index(pairs).duplicated())
    student, item, correct = responses.student[rows], responses.item[rows], responses.correct[rows]
    students, right = np.bincount(item, minlength=n_items), np.bincount(item[correct > 0], minlength=n_items)

    weight = np.ones(len(rows)) if counted is None else counted[item].astype(float)
    surprise = weight * (correct - (right / np.maximum(students, 1))[item])
    others = np.bincount(student, weight)[student] - weight
    rest = (np.bincount(student, surprise)[student] - surprise) / (others + PRIOR_ANSWERS)
    if not (has_rest := others > 0).all():
        rows, item, correct, rest = rows[has_rest], item[has_rest], correct[has_rest], rest[has_rest]
    compared = np.bincount(item, minlength=n_items)

    def mean(values: Floats | NDArray[np.int8]) -> Floats:
        return np.bincount(item, values, n_items) / np.maximum(compared, 1)

    rate, mean_rest = mean(correct), mean(rest)
    variances = rate * (1 - rate) * (mean(rest**2) - mean_rest**2)
    spread = np.sqrt(np.where(variances > NO_SPREAD, variances, np.nan))
    discrimination = np.clip((mean(rest * correct) - rate * mean_rest) / spread, -1, 1)
    return ItemStatistics(students, right, compared, discrimination, rows, item, correct, rest)


class Flag(NamedTuple):
    name: str  # one of FLAGS
    evidence: str


class Choices(NamedTuple):
    """The options that students chose, where a quiz tells."""

    option: NDArray[np.int32]  # for each response: an index into the next two, or -1
    texts: Sequence[str]
    earns_nothing: NDArray[np.bool_]  # by option: no answer with it got any points


def find_suspects(
    statistics: ItemStatistics,
    n_options: NDArray[np.intp],
    choices: Choices | None = None,
    doubts: Mapping[int, str] | None = None,
) -> dict[int, list[Flag]]:
    """The flags of each item that has any, with the most serious items and flags first.

    `n_options` has the shape (n_items,): among how many options a student picks one, or 0 if unknown.
    `doubts` are a language model's reasons to doubt some items' keys.
    """
    found = defaultdict(list)
    for item, flag in (
        *(_preferred_options(statistics, choices) if choices else ()),
        *_undiscriminating(statistics),
        *_seldom_right(statistics, n_options),
    ):
        found[item].append(flag)
    for item, reason in (doubts or {}).items():
        opinion = f"This is a language model's opinion, from reading the question: “{shorten(reason, 300)}”"
        found[item].append(Flag(DOUBTED, opinion))
    for flags in found.values():
        flags.sort(key=lambda flag: FLAGS.index(flag.name))

    def seriousness(item: int) -> tuple[int, int, float]:
        signs_of_a_wrong_key = sum(flag.name != TELLS_NOTHING for flag in found[item])
        first, figure = found[item][0].name, np.nan_to_num(statistics.discrimination[item])
        if first in (BELOW_CHANCE, HARDLY_EVER_RIGHT):
            figure = -statistics.error_rate[item]
        return -signs_of_a_wrong_key, FLAGS.index(first), figure

    return {item: found[item] for item in sorted(found, key=seriousness)}


def usual_discrimination(statistics: ItemStatistics) -> Floats:
    """By item: what a question of its difficulty has in this course, going by the median biserial.

    A very easy or very hard question has a low point-biserial however sound it is.
    """
    testable = _testable(statistics)
    if not testable.any():
        return np.full(len(testable), np.nan)
    rate = np.where(testable, statistics.error_rate, np.nan)
    factor = np.exp(-(ndtri(rate) ** 2) / 2) / np.sqrt(rate * (1 - rate))
    return factor * np.median((statistics.discrimination / factor)[testable])


def _testable(statistics: ItemStatistics) -> NDArray[np.bool_]:
    rarer = np.minimum(statistics.right, statistics.students - statistics.right)
    enough = (statistics.compared >= STUDENTS_FOR_A_FLAG) & (rarer >= FEWEST_OF_AN_OUTCOME)
    return enough & ~np.isnan(statistics.discrimination)


def _bound(correlation: Floats, n: NDArray[np.intp] | int, z: float) -> Floats:
    """Fisher's confidence bound on a correlation of n pairs: upper for a positive z, else lower."""
    return np.tanh(np.arctanh(np.clip(correlation, -0.999, 0.999)) + z / np.sqrt(np.maximum(n - 3, 1)))


def _seldom_right(statistics: ItemStatistics, n_options: NDArray[np.intp]) -> Iterator[tuple[int, Flag]]:
    floor = np.where(n_options > 1, 1 / np.maximum(n_options, 1), HARDLY_EVER)
    for item in np.flatnonzero(bdtr(statistics.right, statistics.students, floor) < LEVEL).tolist():
        right, students = statistics.right[item], statistics.students[item]
        seen = (
            f"At their first try, {right:,} of {students:,} students ({right / students:.0%}) got it right."
        )
        if n_options[item] > 1:
            guess = f"Picking one of its {n_options[item]} options at random would give {floor[item]:.0%}."
            yield item, Flag(BELOW_CHANCE, f"{seen} {guess}")
        else:
            yield item, Flag(HARDLY_EVER_RIGHT, seen)


def _undiscriminating(statistics: ItemStatistics) -> Iterator[tuple[int, Flag]]:
    found, n, usual = statistics.discrimination, statistics.compared, usual_discrimination(statistics)
    high = _bound(found, n, Z_95)
    flat = (found < NO_DISCRIMINATION) & (usual > NO_DISCRIMINATION) & (high < SHARE_OF_USUAL * usual)
    negative = np.where(flat, high, _bound(found, n, Z_LEVEL)) < 0
    for item in np.flatnonzero(_testable(statistics) & (negative | flat)).tolist():
        thirds = statistics.thirds(item)
        strong, weak = (thirds.share(thirds.correct, third) for third in (STRONGEST, WEAKEST))
        seen = (
            f"Of its {n[item]:,} students, {strong:.0%} of the strongest third got it right, and {weak:.0%} "
            f"of the weakest third."
        )
        if negative[item] and round(strong, 2) < round(weak, 2):
            yield item, Flag(REVERSED, seen)
        elif flat[item]:
            yield (
                item,
                Flag(TELLS_NOTHING, f"{seen} Other questions as hard as this tell them apart far better."),
            )


def _preferred_options(statistics: ItemStatistics, choices: Choices) -> Iterator[tuple[int, Flag]]:
    """Each item's wrong option that the strongest third favours, if a test backs that up.

    Either choosing it correlates with the rest score, or the stronger two thirds choose it more than the
    right answer. The second finds a wrong key in a small class.
    """
    option = choices.option[statistics.rows]
    wrong = np.append(choices.earns_nothing, False)[option]
    choosers = np.bincount(option[wrong], minlength=len(choices.texts))
    item_of = np.zeros(len(choosers), int)
    item_of[option[wrong]] = statistics.item[wrong]
    n = statistics.compared[item_of]
    could_be = (n >= STUDENTS_FOR_A_FLAG) & (choosers >= np.maximum(FEWEST_OF_AN_OUTCOME, POPULAR * (n // 3)))
    item_rest = np.bincount(statistics.item, statistics.rest, len(statistics.compared))[item_of]
    choosers_rest = np.bincount(option[wrong], statistics.rest[wrong], len(choosers))
    could_be &= choosers_rest * n > item_rest * choosers  # those who chose it are above the item's mean
    flagged = set()
    for code in sorted(np.flatnonzero(could_be).tolist(), key=lambda code: -choosers[code]):
        item = int(item_of[code])
        thirds = statistics.thirds(item)
        chose = choices.option[thirds.rows] == code
        strong, weak = thirds.share(chose, STRONGEST), thirds.share(chose, WEAKEST)
        right = thirds.share(thirds.correct, STRONGEST)
        is_favoured = strong >= max(POPULAR, weak + LEAD) and round(strong, 2) > round(right, 2)
        if is_favoured and item not in flagged and _is_clear(thirds, chose):
            flagged.add(item)
            evidence = (
                f"“{shorten(choices.texts[code], 80)}” is marked wrong, yet {strong:.0%} of the strongest "
                f"third chose it, against {weak:.0%} of the weakest third. Of the strongest third, "
                f"{right:.0%} were marked right."
            )
            yield item, Flag(WRONG_OPTION, evidence)


def _is_clear(thirds: Thirds, chose: NDArray[np.bool_]) -> bool:
    stronger = thirds.third != WEAKEST
    right, choosers = thirds.correct[stronger].sum(), chose[stronger].sum()
    if bdtr(right, right + choosers, 0.5) < LEVEL:
        return True
    return bool(
        np.ptp(thirds.rest) and _bound(np.corrcoef(chose, thirds.rest)[0, 1], len(chose), -Z_LEVEL) > 0
    )
