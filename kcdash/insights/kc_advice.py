"""Each KC's figures and diagnosis, which later answers to other KCs never change, and its advice."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import bdtrc

from kcdash.evaluation.curves import LARGE_CHANGE, LOW_ERROR, VISIBLE_CHANGE, Curve
from kcdash.insights.mastery import MASTERED, Mastery
from kcdash.words import count

HARD, CUT_SHORT, SPARE = "hard", "too little practice", "spare practice"
ADVICE = {HARD: "reteach", CUT_SHORT: "add questions", SPARE: "trim"}  # the most pressing first
ONE_QUESTION = " Only one question tests it, so the question may be hard and not the skill."

MOST_ADVISED = 0.25  # of the KCs that have answers
MOST_SHOWN = 3  # things of one kind, in a week or a message
HARD_ERRORS = 1 / 3  # with fewer wrong answers, a KC is not worth a class's time, however easy the rest is
LEVEL = 0.05  # of the one-sided test that errors are above a given rate
STUDENTS_FOR_ADVICE = 3
MOST = 0.75  # of a class, or of its answers
FEWEST_KEPT, FEWEST_TRIMMED = 2, 3  # tries


def kc_table(
    mastery: Mastery, curves: Mapping[int, Curve], items: Mapping[int, Sequence[int]]
) -> pd.DataFrame:
    """The figures and diagnosis of each KC that has answers, by id. `items` are each KC's that count."""
    total = mastery.sum_by_kc
    students, latest = total(), total(mastery.latest)
    with np.errstate(invalid="ignore"):
        # What the same students get wrong on all KCs says nothing if this one is most of their work so far.
        usual = 1 - total(mastery.latest * mastery.so_far_right / mastery.so_far) / latest
        figures = {
            "questions": [len(items[kc]) for kc in mastery.kc_ids.tolist()],
            "students": students.astype(int),
            "error_rate": 1 - total(mastery.right) / total(mastery.answers),
            "latest_answers": latest.astype(int),
            "latest_error_rate": 1 - total(mastery.latest_right) / latest,
            "usual_error_rate": np.where(
                total(mastery.answers) <= MOST * total(mastery.so_far), usual, np.nan
            ),
            "mastery": total(mastery.chance) / students,
            "class_median": mastery.class_median,
            "mastered": total(mastery.chance >= MASTERED) / students,
            "practice": np.ceil(mastery.median_by_kc(mastery.answers)),
        }
    table = pd.DataFrame(figures, mastery.kc_ids)[students > 0].astype({"practice": int})
    table["practice_needed"] = pd.array([_practice_needed(curves[kc]) for kc in table.index], "Int64")
    found = [_diagnose(row, curves[row.Index]) for row in table.itertuples()]
    return table.join(pd.DataFrame(found, table.index, ["diagnosis", "evidence"], dtype=str))


def with_advice(
    table: pd.DataFrame, items: Mapping[int, Sequence[int]], current: Collection[int]
) -> pd.DataFrame:
    """Add each diagnosis's `rank` in the course, and the `advice` that only the first few get.

    Hard KCs among `current`, those of the newest unit, come before other hard ones. A week's worth of hard
    KCs comes before one of each other diagnosis.
    """
    needed = {item for kc in table.index[table.diagnosis.isin([HARD, CUT_SHORT])] for item in items[kc]}
    # Practice is not spare if most of it also serves a KC that needs it.
    shared = [kc for kc in table.index if 2 * len(needed.intersection(items[kc])) > len(items[kc])]
    found = table[(table.diagnosis != "none") & ~((table.diagnosis == SPARE) & table.index.isin(shared))]
    is_hard, spare_tries = found.diagnosis == HARD, found.practice - found.practice_needed.astype(float)
    stake = found.latest_error_rate + (is_hard & found.index.isin(current))
    stake = stake.mask(found.diagnosis == SPARE, spare_tries)
    place = stake.groupby(found.diagnosis).rank("first", ascending=False)
    turn, kind = place.mask(is_hard, place / MOST_SHOWN), found.diagnosis.map(list(ADVICE).index)
    ranked = found.index[np.lexsort((kind.to_numpy(int), turn))]
    advised = ranked[: max(int(MOST_ADVISED * len(table)), 1)]
    return table.assign(
        rank=pd.Series(np.arange(1, len(ranked) + 1), ranked, "Int64"),
        advice=table.diagnosis[advised].map(ADVICE).reindex(table.index).fillna("none").astype(str),
    )


def is_clearly_above(error_rate: float, answers: int, usual: float) -> bool:
    """Whether so many wrong answers would be rare at the usual rate, and the gap is one that matters."""
    is_rare = bdtrc(round(error_rate * answers) - 1, answers, usual) < LEVEL
    return bool(is_rare and error_rate >= usual + VISIBLE_CHANGE)


def _practice_needed(curve: Curve) -> int | None:
    """The tries after which no point of the curve is above LOW_ERROR. None if its last point is."""
    high = np.flatnonzero(curve.observed[: curve.main_points] > LOW_ERROR)
    needed = int(high[-1]) + 1 if len(high) else 0
    return needed if needed < curve.main_points else None


def _diagnose(kc: Any, curve: Curve) -> tuple[str, str]:
    """From a row of the table. Every figure that the sentence quotes is in that row or on the curve."""
    if kc.students < STUDENTS_FOR_ADVICE:
        return "none", f"Only {count(kc.students, 'student')} answered it, which is too few to tell."
    errors, answers, usual = kc.latest_error_rate, kc.latest_answers, kc.usual_error_rate
    seen = f"Of the latest {count(answers, 'answer')} on it, from {count(kc.students, 'student')}, "
    seen += f"{errors:.0%} were wrong"
    seen += "." if np.isnan(usual) else f", against {usual:.0%} of all their answers up to then."
    only_one = ONE_QUESTION if kc.questions == 1 else ""
    is_unfinished = pd.isna(kc.practice_needed) and is_clearly_above(errors, answers, LOW_ERROR)
    # A large gap counts without a test: it is this class that got them wrong, however few met the KC.
    usual = LOW_ERROR if np.isnan(usual) else usual
    is_hard = errors >= HARD_ERRORS and (
        errors >= usual + LARGE_CHANGE or is_clearly_above(errors, answers, usual)
    )
    last = curve.main_points
    kept = last if pd.isna(kc.practice_needed) else max(kc.practice_needed, FEWEST_KEPT)
    # In one order, errors also fall if the later questions are easier.
    is_cut_short = is_unfinished and not curve.one_order and curve.trend == "falls"

    if is_hard and not (is_cut_short and curve.observed[last - 1] < HARD_ERRORS):
        return HARD, seen + only_one
    if is_cut_short:
        return CUT_SHORT, f"{curve.sentence} Practice helps, but ends while errors are still common."
    if is_unfinished and only_one:
        return CUT_SHORT, seen + only_one
    # The last questions may only be easy ones, so most students must also have mastered it.
    if min(kc.practice, last) - kept >= FEWEST_TRIMMED and kc.mastered >= MOST:
        spare = f"From try {kept + 1} to try {last}, errors are {curve.observed[kept:last].max():.0%} at most"
        return SPARE, f"{spare}, yet the median student has {kc.practice:,} tries."
    return "none", seen
