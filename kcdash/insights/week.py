"""How one quiz or unit went: who took it, what went worst, what changed, and whom to write to."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import ndtri

from kcdash.insights.kc_advice import LEVEL, MOST_SHOWN
from kcdash.insights.standing import BEHIND, MISSING_WORK, Standing
from kcdash.insights.units import SET_WORK, Unit
from kcdash.words import count, listed, shorten


@dataclass(frozen=True, eq=False)
class Week:
    """A unit as it stood before any later one. Only `students` names anyone."""

    unit: Unit
    # By unit up to this one: `students` who took it, their `answers` that count, and the `error_rate`.
    history: pd.DataFrame
    class_size: int
    is_optional: bool  # so few took it that nobody has missed it
    error_rate_so_far: float  # over all of `history`
    # By KC that it tests, the most missed first: `kc`, `advice`, `questions`, `answers` and `error_rate` in
    # this unit, and `earlier_answers` and `earlier_error_rate` in those before it.
    kcs: pd.DataFrame
    questions: pd.DataFrame  # its rows of `questions.missed`
    untagged: int  # how many of those have no KC
    # By number in the roll, the neediest first: `student`, `name`, and this unit's `status` and `reason`.
    students: pd.DataFrame

    @property
    def name(self) -> str:
        """For the middle of a sentence."""
        return self.unit.name if self.unit.is_quiz or len(self.history) > 1 else "the course"

    @property
    def summary(self) -> str:
        """Who took it and how it went, beside the unit before."""
        history, verb = self.history, "took it" if self.unit.is_quiz else "worked on it"
        took, everyone = history.students.iloc[-1], count(self.class_size, "student")
        who = f"{everyone} {verb}" if took == self.class_size else f"{took:,} of {everyone} {verb}"
        if not history.answers.iloc[-1]:
            return f"{who}, but none of their answers count."
        sentence = f"{who}, and {history.error_rate.iloc[-1]:.0%} of their answers were wrong."
        if len(before := history[:-1].dropna()):
            name, took, _, error_rate = next(before[-1:].itertuples())
            sentence += f" {name} had {count(took, 'student')} and {error_rate:.0%} wrong."
        return sentence

    @property
    def without_kcs(self) -> str:
        """A sentence if any of its questions has no KC, and else empty."""
        if not self.untagged:
            return ""
        which = (
            "its questions" if self.untagged == len(self.questions) else f"{self.untagged:,} of its questions"
        )
        return f"No skill (KC) is tagged on {which} yet, so nobody is listed as behind on that part."

    @property
    def changes(self) -> list[str]:
        """A sentence on the KCs that went clearly worse than in earlier units, and one on the better."""
        kcs = self.kcs[self.kcs.earlier_answers > 0]
        change, both = kcs.error_rate - kcs.earlier_error_rate, kcs.answers + kcs.earlier_answers
        pooled = kcs.earlier_error_rate + change * kcs.answers / both
        variance = pooled * (1 - pooled) * both / (kcs.answers * kcs.earlier_answers)
        margin = ndtri(1 - LEVEL / 2) * np.sqrt(variance)
        sentences = []
        for way, size in (("rose", change), ("fell", -change)):
            moved = [
                f"“{shorten(kc.kc, 70)}” ({kc.earlier_error_rate:.0%} before, now {kc.error_rate:.0%})"
                for kc in kcs.loc[size[size > margin].nlargest(MOST_SHOWN).index].itertuples()
            ]
            if moved:
                sentences.append(f"Errors {way} on {listed(moved)}.")
        return sentences


def last_week(standing: Standing, missed: pd.DataFrame) -> Week:
    """The last unit of `standing`. `missed` is `questions.missed`."""
    work, log = standing.work, standing.responses
    answers = np.bincount(log.item, minlength=log.n_items)
    wrong = answers - np.bincount(log.item[log.correct > 0], minlength=log.n_items)

    def tally(items: list[int]) -> tuple[int, float]:
        total = int(answers[items].sum())
        return total, wrong[items].sum() / total if total else np.nan

    history = pd.DataFrame(
        [(took, *tally(unit.items)) for unit, took in zip(work.units, work.took.sum(axis=0), strict=True)],
        [unit.name for unit in work.units],
        ["students", "answers", "error_rate"],
    )
    unit, asked, rows = work.units[-1], set(work.units[-1].items), {}
    for kc in standing.kcs.index:
        if now := [item for item in standing.items[kc] if item in asked]:
            rows[kc] = len(now), *tally(now), *tally(list(set(standing.items[kc]) - asked))
    columns = ["questions", "answers", "error_rate", "earlier_answers", "earlier_error_rate"]
    figures = pd.DataFrame(list(rows.values()), list(rows), columns, dtype=None if rows else float)
    kcs = standing.kcs.loc[list(rows), ["kc", "advice"]].join(figures)
    questions = missed[missed.index.isin(unit.items)]
    return Week(
        unit,
        history,
        len(work.roll),
        work.took[:, -1].mean() < SET_WORK and not work.missed[:, -1].any(),
        wrong.sum() / max(answers.sum(), 1),
        kcs.sort_values("error_rate", ascending=False, kind="stable"),
        questions,
        len(set(questions.index) - standing.model.tags.keys()),
        _to_write_to(standing, list(rows)),
    )


def _to_write_to(standing: Standing, tested: list[int]) -> pd.DataFrame:
    """Those with missing work in the last unit, and then those who took it and are behind on its KCs."""
    work, unit = standing.work, standing.work.units[-1]
    missed, blanks, reasons = work.missed[:, -1], work.blanks[:, -1], {}
    neediest_first = np.lexsort((-work.blanks.sum(axis=1), -blanks, -work.missed.sum(axis=1) * missed))
    for student in neediest_first.tolist():
        if missed[student]:
            names = [work.units[place].name for place in np.flatnonzero(work.missed[student])]
            if len(names) > MOST_SHOWN:
                names = [unit.name, f"{len(names) - 1} earlier ones"]
            reasons[student] = MISSING_WORK, f"Missed {listed(names)}"
        elif blanks[student]:
            reasons[student] = MISSING_WORK, f"Left {blanks[student]} of {len(unit.items)} questions blank"
    behind = standing.behind[standing.behind.kc.isin(tested) & work.took[standing.behind.student, -1]]
    by_student = behind.groupby("student").agg(kc=("kc", "first"), kcs=("kc", "size"), gap=("gap", "sum"))
    for student, kc, kcs, _ in by_student.sort_values("gap", ascending=False, kind="stable").itertuples():
        more = f" and {kcs - 1} more" if kcs > 1 else ""
        reasons.setdefault(student, (BEHIND, f"On “{shorten(standing.model.kcs[kc].name, 70)}”{more}"))
    table = pd.DataFrame(list(reasons.values()), list(reasons), ["status", "reason"], dtype=str)
    return work.roll.loc[list(reasons), ["student", "name"]].join(table)
