"""The things worth doing, each with its evidence. No title or evidence names a student."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain, zip_longest
from typing import Literal

import pandas as pd

from kcdash.insights.kc_advice import HARD_ERRORS, MOST_SHOWN, is_clearly_above
from kcdash.insights.standing import BEHIND, MISSING_WORK, Standing
from kcdash.insights.suspects import TELLS_NOTHING
from kcdash.insights.term_changes import TermChanges
from kcdash.insights.week import Week
from kcdash.words import count, listed, shorten

Advice = Literal["reteach", "add questions", "trim"]
Kind = Literal[Advice, "suspect question", "go over", "missing work", "students", "term change"]
When = Literal["this week", "when you can", "next year"]


@dataclass(frozen=True)
class Finding:
    kind: Kind
    when: When
    title: str
    evidence: str
    items: tuple[int, ...] = ()  # the questions behind it; to reteach or go over, the most missed
    kcs: tuple[int, ...] = ()
    students: tuple[int, ...] = ()  # by their number in `Insights.students`

    @property
    def is_lesson(self) -> bool:
        """Whether its items are questions to go through with the class."""
        return self.kind in ("reteach", "go over")


def find(
    standing: Standing, week: Week, missed: pd.DataFrame, suspects: pd.DataFrame, terms: TermChanges | None
) -> list[Finding]:
    """This week's first and next year's last, and within each the kinds take turns.

    `missed` is `questions.missed`, and `suspects` has each suspect's `label`, `flags` and `evidence`.
    """
    reteach = list(_to_reteach(standing, week, missed))
    kinds = [
        _only_a_few_now(list(_about_questions(week, suspects))),
        _only_a_few_now(reteach),
        list(_to_go_over(standing, week, reteach)),
        *([finding] for finding in _about_students(week)),
        list(_about_terms(standing, terms)),
        list(_for_next_year(standing, "add questions", "Add questions on")),
        list(_for_next_year(standing, "trim", "Trim the practice on")),
    ]
    found: list[Finding] = []
    for when in ("this week", "when you can", "next year"):
        turns = zip_longest(*([one for one in kind if one.when == when] for kind in kinds))
        found += filter(None, chain.from_iterable(turns))
    return found


def _only_a_few_now(findings: list[Finding]) -> list[Finding]:
    surplus = [one for one in findings if one.when == "this week"][MOST_SHOWN:]
    return [replace(one, when="when you can") if one in surplus else one for one in findings]


def _about_questions(week: Week, suspects: pd.DataFrame) -> Iterator[Finding]:
    for item, row in suspects.iterrows():
        text = [] if row.title.startswith(row.label) else [f"“{shorten(row.title, 160)}”"]
        name, evidence = shorten(row.label, 70), " ".join(text + row.evidence)
        if row["flags"] == [TELLS_NOTHING]:
            yield Finding("suspect question", "next year", f"Rework {name}", evidence, (item,))
        else:
            when: When = "this week" if item in week.unit.items else "when you can"
            yield Finding("suspect question", when, f"Check the key and wording of {name}", evidence, (item,))


def _to_reteach(standing: Standing, week: Week, missed: pd.DataFrame) -> Iterator[Finding]:
    """The week's KCs by their answers in it, and then the others by rank."""
    advised = standing.kcs[standing.kcs.advice == "reteach"].sort_values("rank")
    is_hard_now = week.kcs.error_rate >= max(HARD_ERRORS, week.error_rate_so_far)
    now = week.kcs[(week.kcs.advice == "reteach") & is_hard_now]
    missed, shown = missed[missed.wrong > 0], set[int]()
    for kc in [*now.index, *advised.index.difference(now.index, sort=False)]:
        own, evidence = missed[missed.index.isin(standing.items[kc])], advised.evidence[kc]
        if kc in now.index:
            own = own.sort_index(key=lambda items: ~items.isin(week.unit.items), kind="stable")
            rate, so_far = f"{now.error_rate[kc]:.0%}", f"{week.error_rate_so_far:.0%}"
            evidence = (
                f"On its {count(now.questions[kc], 'question')} in {week.name}, {rate} of "
                f"{count(now.answers[kc], 'answer')} were wrong"
            ) + ("." if rate == so_far else f", against {so_far} of all answers so far.")
        own = own[:MOST_SHOWN]
        if own.suspect.any():
            evidence += " A wrong key may be part of it, so check that first."
        # KCs that share their questions would otherwise fill the week with one lesson.
        when: When = "this week" if kc in now.index and not shown.issuperset(own.index) else "when you can"
        shown.update(own.index)
        title = f"Reteach {_quoted(standing, kc)}"
        yield Finding("reteach", when, title, evidence, tuple(own.index.tolist()), (kc,))


def _to_go_over(standing: Standing, week: Week, reteach: list[Finding]) -> Iterator[Finding]:
    """The week's hard questions, unless there are enough KCs to reteach."""
    lessons = [one for one in reteach if one.when == "this week"]
    covered = week.questions.index.isin([item for one in lessons for item in one.items])
    questions = week.questions[~covered & ~week.questions.suspect]
    usual = min(week.error_rate_so_far, HARD_ERRORS)
    hard = [
        row.Index
        for row in questions.itertuples()
        if row.wrong >= HARD_ERRORS * row.students
        and is_clearly_above(row.wrong / row.students, row.students, usual)
    ][:MOST_SHOWN]
    if hard and len(lessons) < MOST_SHOWN:
        title = f"Go over {count(len(hard), 'more question' if lessons else 'question')} of {week.name}"
        them, they_test = ("it", "It tests") if len(hard) == 1 else ("each", "They test")
        evidence = f"At least a third of the students got {them} wrong at the first try."
        if main_kcs := dict.fromkeys(kc for item in hard for kc in standing.model.tags.get(item, ())[:1]):
            evidence += f" {they_test} {listed([_quoted(standing, kc) for kc in main_kcs])}."
        yield Finding("go over", "this week", title, evidence, tuple(hard))


def _about_students(week: Week) -> Iterator[Finding]:
    missing, behind = (
        tuple(week.students.index[week.students.status == one]) for one in (MISSING_WORK, BEHIND)
    )
    if missing:
        evidence = f"Each missed {week.name}{', or left several of its questions blank' * week.unit.is_quiz}."
        title = f"Ask {count(len(missing), 'student')} about missing work"
        yield Finding("missing work", "this week", title, evidence, students=missing)
    if behind:
        evidence = f"Each is clearly behind the class on a KC that {week.name} tests."
        title = f"Help {count(len(behind), 'student')}"
        yield Finding("students", "this week", title, evidence, students=behind)


def _for_next_year(standing: Standing, advice: Advice, action: str) -> Iterator[Finding]:
    for kc, evidence in standing.kcs[standing.kcs.advice == advice].sort_values("rank").evidence.items():
        title, items = f"{action} {_quoted(standing, kc)}", tuple(standing.items[kc])
        yield Finding(advice, "next year", title, evidence, items, (kc,))


def _about_terms(standing: Standing, terms: TermChanges | None) -> Iterator[Finding]:
    if terms is not None and len(terms.kcs):
        for kc, row in terms.most_notable_first().query("stands_out").iterrows():
            way = "worse" if row.change > 0 else "better"
            title = f"Find out why {_quoted(standing, kc)} went {way} than the term before"
            items = standing.model.items_of[kc]
            yield Finding("term change", "next year", title, terms.sentence_for(kc), items, (kc,))


def _quoted(standing: Standing, kc: int) -> str:
    return f"“{shorten(standing.model.kcs[kc].name, 70)}”"
