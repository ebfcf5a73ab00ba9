"""Where students end up on each KC, and what to do about it."""

from collections.abc import Mapping, Set
from math import ceil, sqrt
from typing import Literal, NamedTuple

import numpy as np

from kcdash.evaluation.curves import Curve
from kcdash.evaluation.trend import FEWEST_STUDENTS
from kcdash.insights.mastery.estimates import MASTERED, Mastery
from kcdash.words import count

Advice = Literal["reteach", "add questions", "trim", "none"]

MOST = 0.75  # "three in four": the share of a class that must master a KC for the class to have done so
# Levels of the class's mean mastery. An advice needs the mean to lie clearly below its level.
POOR, MIDDLING, NEARLY_MASTERED = 0.6, 0.7, 0.78
Z_ONE_SIDED = 1.64
AMPLE_PRACTICE = 5  # questions, after which a class that has not improved is unlikely to
LONG_PRACTICE = 10  # questions, after which more are advised only with a forecast
FARTHEST_FORECAST = 8  # questions beyond the practice that students had, or as many again
FEWEST_KEPT, FEWEST_TRIMMED = 2, 3  # questions
TELLING_SHARE = 0.2  # of a KC's questions: so many suspects can account for its advice
SPARE_SHARE = 0.6  # of the practice, at least, must come after mastery
SPARE_ERRORS = 0.13  # the highest error rate at which practice counts as spare


class KCOutcome(NamedTuple):
    students: int
    error_rate: float
    mastery: float  # the students' mean
    mastered: float  # the share of them
    practice: int  # the answers that the median student gave
    practice_needed: int | None  # until three in four have mastered it, if the answers can tell
    advice: Advice
    evidence: str
    stake: float  # for ordering KCs with the same advice
    doubtful: bool = False  # suspect questions may be the reason for its advice


def advise(
    mastery: Mastery, curves: Mapping[int, Curve], items: Mapping[int, Set[int]], suspects: Set[int]
) -> dict[int, KCOutcome]:
    """By KC id, for the KCs that anyone answered.

    `items` are each KC's that count, and `suspects` those whose key may be wrong.
    """
    outcomes = {
        kc: _outcome(mastery, column, curves[kc])
        for column, kc in enumerate(mastery.kc_ids.tolist())
        if len(mastery.pairs_of_column[column])
    }
    still_needed = {item for kc, one in outcomes.items() if one.mastered < MOST for item in items[kc]}
    for kc, outcome in outcomes.items():
        if outcome.advice == "trim" and 2 * len(items[kc] & still_needed) > len(items[kc]):
            shared = "But most of its questions also test KCs that students have not mastered."
            outcomes[kc] = outcome._replace(advice="none", evidence=f"{outcome.evidence} {shared}")
        elif outcome.advice in ("reteach", "add questions"):
            outcomes[kc] = _with_suspects(outcome, len(items[kc] & suspects), len(items[kc]))
    return outcomes


def _with_suspects(outcome: KCOutcome, suspects: int, questions: int) -> KCOutcome:
    """A wrong key makes a small KC look unlearned."""
    if not suspects or suspects < TELLING_SHARE * questions:
        return outcome
    are = "is a suspect" if suspects == 1 else "are suspects"
    which = f"{suspects:,} of its {questions:,} questions" if questions > 1 else "Its only question"
    return outcome._replace(evidence=f"{outcome.evidence} {which} {are}: check that first.", doubtful=True)


def _outcome(mastery: Mastery, column: int, curve: Curve) -> KCOutcome:
    pairs = mastery.pairs_of_column[column]
    chance, answers = mastery.chance[pairs], mastery.answers[pairs]
    students, masters = len(pairs), int(np.count_nonzero(chance >= MASTERED))
    mean, mastered = float(chance.mean()), masters / students
    error_rate, practice = mastery.error_rate(pairs), ceil(np.median(answers))
    ending = (
        f"Students' chance of a right answer ends at {mean:.0%}, and the KC is mastered by "
        f"{f'{masters:,}' if masters else 'none'} of the {students:,}."
    )
    if students < FEWEST_STUDENTS:
        too_few = f"Only {count(students, 'student')} answered it, which is too few to tell."
        return KCOutcome(students, error_rate, mean, mastered, practice, None, "none", too_few, 0)

    needed = _practice_needed(mastery.answers_to_master(column, MOST), practice, mastered, curve)
    # The end of a KC is known from about half of its answers.
    at_best = mean + Z_ONE_SIDED * sqrt(2 * mean * (1 - mean) / answers.sum())
    advice, reason = _advice(at_best, practice, needed, curve)
    stake = students * max(MASTERED - mean, 0) ** 2 * np.log1p(practice)
    if advice == "trim":
        stake = students * (practice - max(needed or 0, FEWEST_KEPT))
    evidence = f"{ending} {reason}".strip()
    return KCOutcome(students, error_rate, mean, mastered, practice, needed, advice, evidence, float(stake))


def _practice_needed(estimate: float, practice: int, mastered: float, curve: Curve) -> int | None:
    """An estimate past the practice that students had is a forecast, which needs a falling curve."""
    if mastered >= MOST:
        return ceil(min(estimate, practice))
    if curve.trend == "falls" and estimate <= practice + max(FARTHEST_FORECAST, practice):
        return max(ceil(estimate), practice + 1)
    return None


def _advice(at_best: float, practice: int, needed: int | None, curve: Curve) -> tuple[Advice, str]:
    """`at_best` is the upper bound of the class's mean mastery."""
    questions, improving = count(practice, "question"), curve.trend == "falls"
    if needed is not None and needed <= practice:
        return _once_mastered(needed, practice, curve)
    if at_best >= NEARLY_MASTERED:
        return "none", ""
    too_low = at_best < (MIDDLING if practice >= AMPLE_PRACTICE else POOR)
    if improving and (needed is not None or (not too_low and practice < LONG_PRACTICE)):
        reason = f"Errors fall with practice, but it usually ends after {questions}."
        if needed is not None:
            reason += f" At this rate, three in four would master it after about {needed:,}."
        return "add questions", f"{reason} {curve.caveat}"
    if improving and too_low:
        return "reteach", f"Errors fall over its {questions}, but too slowly for practice alone to do it."
    if practice == 1 and at_best < MIDDLING:
        return "add questions", "They usually answer only one, so the question may be hard and not the skill."
    if too_low:
        return "reteach", curve.sentence
    if practice < AMPLE_PRACTICE and at_best < MIDDLING:
        return "add questions", f"They usually answer only {questions} on it."
    return "none", ""


def _once_mastered(needed: int, practice: int, curve: Curve) -> tuple[Advice, str]:
    when = f"after {count(needed, 'question')}" if needed else "from the start"
    reason, kept = f"Three in four have mastered it {when}", max(needed, FEWEST_KEPT)
    if practice - kept >= max(FEWEST_TRIMMED, SPARE_SHARE * practice):
        errors = np.average(curve.observed[kept:], weights=curve.students[kept:])
        if errors <= SPARE_ERRORS:
            spare = f"yet they usually answer {practice:,}. After the first {kept:,}, {errors:.0%} are wrong"
            return "trim", f"{reason}, {spare}."
    return "none", f"{reason}."
