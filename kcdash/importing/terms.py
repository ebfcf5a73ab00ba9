"""Sorting a course's logs into terms, and choosing which terms count."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from heapq import nsmallest

from kcdash.digest import digest
from kcdash.domain.source import SourceLog, same_cohort
from kcdash.errors import KcdashError
from kcdash.importing.holdings import Holdings
from kcdash.store import responses, settings, sources, terms
from kcdash.store.database import Store
from kcdash.words import unused

# A term's number and name change as files come and go, so a choice is kept as a sample of its students.
_CHOSEN = "chosen_terms"
SAMPLE_SIZE = 40


@dataclass
class Cohort:
    """The logs of one term."""

    logs: list[SourceLog] = field(default_factory=list)
    students: set[str] = field(default_factory=set)  # but for those of anonymous quizzes

    @property
    def time(self) -> datetime | None:
        """The mean time of its middle log."""
        means = sorted(log.times.mean for log in self.logs if log.times.mean)
        return means[len(means) // 2] if means else None

    @property
    def months(self) -> str:
        """Such as "Sep to Dec 2025". Empty without times."""
        times = [time for log in self.logs for time in log.times if time]
        if not times:
            return ""
        first, last = min(times), max(times)
        if first.year != last.year:
            return f"{first:%b %Y} to {last:%b %Y}"
        return f"{last:%b %Y}" if first.month == last.month else f"{first:%b} to {last:%b %Y}"


def cohorts(holdings: Holdings) -> list[Cohort]:
    """The terms, oldest first, with their logs in order. The order of import counts only without times."""
    every = sorted(holdings.logs.values(), key=lambda log: (-len(log.students), min(log.students)))
    anonymous = [log for log in every if log.quiz and log.quiz.anonymous]
    found = _by_students([log for log in every if not (log.quiz and log.quiz.anonymous)])
    if anonymous and not found:
        found = [Cohort()]
    found.sort(key=lambda cohort: min((holdings.arrivals[log.id] for log in cohort.logs), default=0))
    if all(cohort.time for cohort in found):
        found.sort(key=lambda cohort: cohort.time or datetime.min)
    for log, nearest in [(log, _nearest(found, log.times.mean)) for log in anonymous]:
        nearest.logs.append(log)
    for cohort in found:
        cohort.logs.sort(
            key=lambda log: (
                log.times.mean or datetime.max,
                natural_order(log.quiz.unit if log.quiz else ""),
                holdings.arrivals[log.id],
            )
        )
    return found


def natural_order(name: str) -> list[str]:
    """A sort key that puts Quiz 2 before Quiz 10."""
    return [part.zfill(12) if part.isdigit() else part for part in re.split(r"(\d+)", name.casefold())]


def settle(store: Store, holdings: Holdings) -> None:
    """Store the terms. Those that the user chose are in use or, with none of these left, the newest."""
    found, samples = cohorts(holdings), settings.load(store, _CHOSEN, [])
    chosen = [
        cohort for cohort in found if any(same_cohort(set(sample), cohort.students) for sample in samples)
    ] or found[-1:]
    rows: list[terms.TermLog] = []
    names: set[str] = set()
    for number, cohort in enumerate(found, 1):
        months = cohort.months
        name = f"{months} (term {number})" if months in names else unused(months or f"Term {number}", names)
        names.add(name)
        in_use = any(cohort is one for one in chosen)
        for log in cohort.logs:
            rows.append(terms.TermLog(log.id, len(rows), number, name, in_use))
    terms.save(store, rows)
    # Each log numbers its combinations of KCs in its own way, so together they go by their items' tags.
    logs = terms.logs_of(store)
    responses.save_logged_tags(store, holdings.logged_tags.get(logs[0], {}) if len(logs) == 1 else {})


def choose(store: Store, wanted: Iterable[int | str] | None) -> None:
    """Use these terms, by number or name. None, or the newest alone, means whichever is newest."""
    with store.write():
        holdings = Holdings.of(sources.load(store))
        found = cohorts(holdings)
        chosen = (len(found),) if wanted is None else numbers(store, wanted)
        samples = [
            nsmallest(SAMPLE_SIZE, found[number - 1].students, key=digest) for number in chosen if found
        ]
        settings.save(store, _CHOSEN, [] if chosen == (len(found),) else samples)
        settle(store, holdings)


def numbers(store: Store, wanted: Iterable[int | str]) -> tuple[int, ...]:
    """The sorted numbers of terms that are given by number or name."""
    names = {row.term: row.term_name for row in terms.term_logs(store)}
    known = {key.casefold(): number for number, name in names.items() for key in (str(number), name)}
    keys = [str(wanted)] if isinstance(wanted, str) else [str(one) for one in wanted]
    if not keys:
        raise KcdashError("Choose at least one term.")
    if unknown := [key for key in keys if key.casefold() not in known]:
        choices = ", ".join(f"{number} ({name})" for number, name in names.items()) or "none"
        raise KcdashError(f'This course has no term "{unknown[0]}". Its terms: {choices}.')
    return tuple(sorted({known[key.casefold()] for key in keys}))


def _by_students(logs: list[SourceLog]) -> list[Cohort]:
    """Each term starts from the first log that is left, and takes in every log of mostly its students."""
    found = []
    while logs:
        cohort, joining = Cohort(), logs[:1]
        while joining:
            cohort.logs += joining
            cohort.students.update(*(log.students for log in joining))
            taken = {log.id for log in joining}
            logs = [log for log in logs if log.id not in taken]
            joining = [log for log in logs if same_cohort(log.students, cohort.students)]
        found.append(cohort)
    return found


def _nearest(found: Sequence[Cohort], time: datetime | None) -> Cohort:
    """The term of a quiz that names no students. Without times it is the newest."""
    return min(
        reversed(found), key=lambda cohort: abs(cohort.time - time) if cohort.time and time else timedelta.max
    )
