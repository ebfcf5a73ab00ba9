"""What to change in the course, and who needs help, by one KC model."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from math import nan

import pandas as pd

from kcdash.evaluation.scores import Scores
from kcdash.insights import estimates, findings, students
from kcdash.insights.findings import Finding
from kcdash.insights.kc_advice import KCOutcome
from kcdash.insights.questions import QuestionChecks
from kcdash.insights.terms import TermChanges, term_changes
from kcdash.progress import Progress, silent
from kcdash.store import items, kc_models, responses
from kcdash.store.cache import cached
from kcdash.store.database import Store

FIRST_FINDINGS = 5
UNANSWERED = KCOutcome(0, nan, nan, nan, 0, None, "none", "Nobody has answered it.", 0)


class Insights:
    """All students of the terms in use count, and questions that are left out do not."""

    def __init__(self, store: Store, model: str) -> None:
        self._store = store
        self.name = kc_models.load(store, model).name

    def findings(self, limit: int | None = FIRST_FINDINGS, progress: Progress = silent) -> list[Finding]:
        """The things most worth doing, in that order. With no limit, all of them."""
        progress(0, "Estimating mastery")
        responses.load(self._store)  # once, for both threads
        with ThreadPoolExecutor(1) as pool:
            # These only fill the cache. If one fails, it does so again where its result is asked for.
            pool.submit(Scores(self._store).curves, self.name)
            pool.submit(QuestionChecks(self._store).suspects)
            estimates.mastery(self._store, self.name)
        progress(0.8, "Finding who needs help")
        return _findings(self._store, self.name)[:limit]

    def kcs(self) -> pd.DataFrame:
        """A row for each KC, by id, in the order of the course.

        The columns are `kc` (its name), `questions`, `class_median`, `students`, `error_rate`, `mastery`
        (the students' mean), `mastered` (a share of them), `practice`, `practice_needed`, `advice` and
        `evidence`.
        """
        return _kcs(self._store, self.name)

    def students(self) -> pd.DataFrame:
        """A row for each student, by number, with those who most need help first.

        The columns are `student` (the id), `name`, `answers`, `kcs` (how many they answered), `mastery` (the
        mean over those), `kcs_behind` and `needs_help_with` (a list of up to three KC names).
        """
        return students.students(self._store, self.name)

    def mastery(self, of: Sequence[str] | None = None) -> pd.DataFrame:
        """A row for each student and each KC that they answered. `of` picks students by id.

        The columns are `student`, `kc`, `mastery`, `low` and `high` (its 95% interval), `answers`, `right`,
        `class_median` and `behind`. Mastery of any other KC is unknown.
        """
        numbers = None if of is None else students.numbers_of(self._store, of)
        return students.mastery_rows(self._store, self.name, numbers)

    def terms(self, earlier: int | str | None = None, later: int | str | None = None) -> TermChanges | None:
        """What changed between two terms, by default the newest two. None if the course has only one."""
        return term_changes(self._store, self.name, earlier, later)


@cached
def _findings(store: Store, name: str) -> list[Finding]:
    model, mastery = kc_models.load(store, name), estimates.mastery(store, name)
    answers, struggling = responses.load(store), estimates.struggling(store, name)
    return findings.ranked(
        [
            *findings.about_questions(QuestionChecks(store).suspects().join(items.load(store).unit)),
            *findings.about_kcs(model, estimates.outcomes(store, name)),
            *findings.about_students(model, answers, mastery, struggling),
            *_about_terms(store, name),
        ]
    )


def _about_terms(store: Store, name: str) -> Iterator[Finding]:
    if (changes := term_changes(store, name)) and len(changes.kcs):
        model, kcs = kc_models.load(store, name), changes.kcs
        for kc, change in kcs.change[kcs.stands_out].sort_values(key=abs, ascending=False).items():
            yield findings.about_term(model, kc, worse=change > 0, evidence=changes.sentence_for(kc))


@cached
def _kcs(store: Store, name: str) -> pd.DataFrame:
    model, outcomes = kc_models.load(store, name), estimates.outcomes(store, name)
    items = estimates.counted_items(store, name)
    ids = sorted(model.kcs, key=lambda kc: min(model.items_of[kc], default=float("inf")))
    table = pd.DataFrame([outcomes.get(kc, UNANSWERED) for kc in ids], ids).drop(
        columns=["stake", "doubtful"]
    )
    table.insert(0, "kc", [model.kcs[kc].name for kc in ids])
    table.insert(1, "questions", [len(items[kc]) for kc in ids])
    table.insert(2, "class_median", _medians(store, name).reindex(ids))
    return table.astype({"practice_needed": "Int64"})


def _medians(store: Store, name: str) -> pd.Series:
    mastery = estimates.mastery(store, name)
    return pd.Series(mastery.class_median, mastery.kc_ids)
