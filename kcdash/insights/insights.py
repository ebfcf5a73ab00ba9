"""What to do this week and next year, and who needs help, by one KC model."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pandas as pd

from kcdash.domain.kc_model import KCModel
from kcdash.errors import KcdashError
from kcdash.evaluation.curve_detail import CurveDetail
from kcdash.importing.terms import numbers as term_numbers
from kcdash.insights import questions, units
from kcdash.insights.findings import Finding, find
from kcdash.insights.outreach import HelpPlan, help_plan
from kcdash.insights.standing import Standing
from kcdash.insights.term_changes import TermChanges, compare_terms
from kcdash.insights.week import Week, last_week
from kcdash.progress import Progress, silent
from kcdash.store import items, kc_models, left_out, responses, terms
from kcdash.store.cache import cached
from kcdash.store.database import Store
from kcdash.words import listed

FIRST_FINDINGS = 5
NO_MODEL = KCModel("", "baseline", {}, {})


class Insights:
    """All students of the terms in use count, and questions that are left out do not.

    Without a model, it gives all that needs no KCs. With `unit`, it is as if no later unit had been answered.
    """

    def __init__(self, store: Store, model: str | None = None, unit: str | None = None) -> None:
        self._store, self._unit = store, unit
        self.name = kc_models.load(store, model).name if model else None

    def units(self) -> list[units.Unit]:
        """The course's quizzes and other units that have answers, the newest last."""
        return units.work(self._store).units

    def after(self, unit: str) -> "Insights":
        """The insights as they stood after the quiz or unit of that name."""
        names = [one.name for one in self.units()]
        if unit not in names:
            raise KcdashError(
                f'This course has no quiz or unit "{unit}". It has {listed(names or ["none"])}.'
            )
        return Insights(self._store, self.name, None if unit == names[-1] else unit)

    def week(self) -> Week:
        """How the newest quiz or unit went."""
        return _week(self._store, self.name, self._unit)

    def findings(self, limit: int | None = FIRST_FINDINGS, progress: Progress = silent) -> list[Finding]:
        """The things most worth doing, in that order. With no limit, all of them."""
        progress(0, "Estimating mastery")
        items.load(self._store)  # with the responses, once for both threads
        with ThreadPoolExecutor(1) as pool:
            pool.submit(questions.missed, self._store)  # if it fails, it does so again where it is needed
            _ = self._standing.kcs
        progress(0.8, "Finding who needs help")
        return _findings(self._store, self.name, self._unit)[:limit]

    def kcs(self) -> pd.DataFrame:
        """A row for each KC, by id, in the order of the course. docs/insights.md lists the columns."""
        model, table, aside = self._standing.model, self._standing.kcs, left_out.load(self._store)
        ids = sorted(model.kcs, key=lambda kc: min(model.items_of[kc], default=float("inf")))
        why_not = dict.fromkeys(ids, "Nobody has answered it.")
        why_not |= {kc: "You left out its questions." for item in aside for kc in model.tags.get(item, ())}
        counts = dict.fromkeys(["questions", "students", "latest_answers", "practice"], 0)
        return (
            table.reindex(ids)
            .fillna({**counts, "diagnosis": "none", "advice": "none", "evidence": why_not})
            .astype(dict.fromkeys(counts, int))
            .assign(kc=[model.kcs[kc].name for kc in ids])
        )

    def curve(self, kc: int) -> CurveDetail | None:
        """The learning curve that the KC's evidence quotes, or None if it has no answers."""
        standing = self._standing
        curve = standing.curves.get(kc)
        return None if curve is None else CurveDetail.of(curve, standing.responses, standing.tagging, kc)

    def questions(self) -> pd.DataFrame:
        """The questions by item id, the most missed first, with their commonest wrong answers."""
        return questions.missed(self._store)

    def students(self) -> pd.DataFrame:
        """A row for each student, by number, the neediest first. docs/insights.md lists the columns."""
        return self._standing.students

    def help_for(self, student: str) -> HelpPlan:
        """What the student with this id has missed and should practise, with a draft message."""
        return help_plan(self._standing, self._numbers([student])[0], self.questions())

    def mastery(self, of: Sequence[str] | None = None) -> pd.DataFrame:
        """A row for each student and each KC that they answered. `of` picks students by id.

        The columns are `student`, `kc`, `mastery`, `low` and `high` (its 95% interval), `answers`, `right`,
        `class_median` and `behind`. Mastery of any other KC is unknown.
        """
        return self._standing.mastery_rows(None if of is None else self._numbers(of))

    def terms(self, earlier: int | str | None = None, later: int | str | None = None) -> TermChanges | None:
        """What changed between two terms, by default the newest two. None with one term, or no model."""
        return term_changes(self._store, self.name, earlier, later) if self.name else None

    @property
    def _standing(self) -> Standing:
        return _standing(self._store, self.name, self._unit)

    def _numbers(self, ids: Sequence[str]) -> list[int]:
        numbers = pd.Index(self._standing.work.roll.student).get_indexer(ids).tolist()
        if -1 in numbers:
            raise KcdashError(f'No student "{ids[numbers.index(-1)]}" is in the terms in use.')
        return numbers


def standing_of(store: Store, model: KCModel, unit: str | None = None) -> Standing:
    """Where the class stands by a model, which may be unsaved, after the named unit or else the newest."""
    log, tagging, work = responses.load(store), responses.tagging(store, model), units.work(store)
    if not work.units:
        raise KcdashError("Insights come from students' responses, and this course has none.")
    if unit is not None:
        work = work.up_to([one.name for one in work.units].index(unit))
        rows = work.unit_of_item[log.item] >= 0
        kept = {name: getattr(log, name)[rows] for name in ("student", "item", "correct")}
        log, tagging = replace(log, **kept, attempt_order=None, time=None), tagging.only(rows)
    return Standing(model, log, tagging, work)


@cached
def _standing(store: Store, name: str | None, unit: str | None) -> Standing:
    return standing_of(store, kc_models.load(store, name) if name else NO_MODEL, unit)


@cached
def _week(store: Store, name: str | None, unit: str | None) -> Week:
    return last_week(_standing(store, name, unit), questions.missed(store))


@cached
def _findings(store: Store, name: str | None, unit: str | None) -> list[Finding]:
    checks, standing = questions.QuestionChecks(store), _standing(store, name, unit)
    suspects = checks.suspects().join(checks.labels().rename("label"))
    if unit is not None:  # later quizzes had not been taken
        suspects = suspects[standing.work.unit_of_item[suspects.index] >= 0]
    # Only the change into the newest term in use is about this class.
    term = max(log.term for log in terms.term_logs(store) if log.in_use)
    changes = term_changes(store, name, later=term) if name and term > 1 else None
    return find(standing, _week(store, name, unit), questions.missed(store), suspects, changes)


def term_changes(
    store: Store, model_name: str, earlier: int | str | None = None, later: int | str | None = None
) -> TermChanges | None:
    """Terms go by number or name. `later` defaults to the newest, and `earlier` to the one before `later`.

    The change always runs from the older to the newer. Returns None if the course has fewer than two terms.
    """
    known = len(terms.load(store))
    if known < 2:
        return None
    second = known if later is None else term_numbers(store, [later])[0]
    first = second - 1 if earlier is None else term_numbers(store, [earlier])[0]
    if first in (0, second):
        raise KcdashError("Choose two different terms to compare.")
    return _term_changes(store, model_name, *sorted((first, second)))


@cached
def _term_changes(store: Store, model_name: str, earlier: int, later: int) -> TermChanges:
    model, known = kc_models.load(store, model_name), {term.number: term for term in terms.load(store)}
    changes = compare_terms(
        responses.load(store, (earlier,)), responses.load(store, (later,)), model.items_of
    )
    kcs = changes.kcs.assign(name=[model.kcs[kc].name for kc in changes.kcs.index])
    return TermChanges(kcs, changes.course, changes.items, known[earlier], known[later])
