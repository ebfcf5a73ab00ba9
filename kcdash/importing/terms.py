"""Sorting a course's logs into terms, and choosing which terms count."""

import re
from collections.abc import Collection, Iterable, Sequence, Set
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from kcdash.domain.source import SourceLog
from kcdash.errors import KcdashError
from kcdash.importing.holdings import Holdings
from kcdash.store import logs, responses, settings, sources, terms, union
from kcdash.store.database import Store
from kcdash.words import unused

NEW = "new"
SAME_WEEKS = timedelta(days=14)  # sections and make-ups lie this close, and terms seldom do
LONGEST_BREAK = timedelta(
    days=250
)  # a resit may wait for the summer, but the same ids a year on are a new class
NEARLY_ALL = 0.9
SMALLEST_CLASS = 10
_CHOSEN = "chosen_logs"  # a term's number and name change as files come and go, so each is kept as its logs


@dataclass(eq=False)
class TermLogs:
    """The logs of one term, or of one class that has no term yet."""

    logs: list[SourceLog] = field(default_factory=list)
    students: set[str] = field(default_factory=set)

    def add(self, *added: SourceLog) -> "TermLogs":
        self.logs += added
        self.students.update(*(log.students for log in added))
        return self

    @property
    def titles(self) -> set[str]:
        return {log.quiz.title for log in self.logs if log.quiz}

    def span(self, titles: Collection[str] = ()) -> list[datetime]:
        """The start, middle and end of its logs, or of its quizzes with these titles. Empty without times.

        Small logs and stragglers are left out, so that one late sitting does not reach into the next term.
        """
        own = [log for log in self.logs if not titles or (log.quiz and log.quiz.title in titles)]
        times, largest = [], max(len(log.students) for log in own)
        for log in own:
            earliest, mean, latest = log.times
            if earliest and mean and latest and 2 * len(log.students) >= largest:
                reach = min(mean - earliest, latest - mean)
                times += [mean - reach, mean, mean + reach]
        times.sort()
        return times and [times[0], times[len(times) // 2], times[-1]]

    def gap(self, other: "TermLogs") -> timedelta | None:
        """How far apart the two lie in the calendar, or None if that is unknown.

        Unless one falls within the other, a quiz that both have decides: terms may follow closely on each
        other, but their first quizzes are months apart.
        """
        gap = _gap(self.span(), other.span())
        shared = self.titles & other.titles
        return _gap(self.span(shared), other.span(shared)) if gap and shared else gap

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


def same_class(ours: Set[str], theirs: Set[str]) -> bool:
    """Whether most students of each list are in the other."""
    return 2 * len(ours & theirs) > max(len(ours), len(theirs))


def is_part(ours: Set[str], theirs: Set[str]) -> bool:
    """Whether nearly all of our students are among theirs, as in a resit or one group's download."""
    return len(ours & theirs) >= NEARLY_ALL * len(ours)


def far_apart(ours: SourceLog, theirs: SourceLog) -> bool:
    """Whether two logs cannot be of one class, whatever their students' ids."""
    return (_gap(TermLogs([ours]).span(), TermLogs([theirs]).span()) or timedelta()) > LONGEST_BREAK


def sort_into_terms(every: Iterable[SourceLog]) -> list[TermLogs]:
    """The terms, oldest first, with their logs in order. The order of import counts only without times."""
    pinned: dict[int, TermLogs] = {}
    classes: list[TermLogs] = []
    parts: list[TermLogs] = []
    by_size = sorted(every, key=lambda log: (-len(log.students), log.times.mean or datetime.max))
    for log in sorted(by_size, key=lambda log: log.pinned_term is None):
        if log.pinned_term is not None:
            pinned.setdefault(log.pinned_term, TermLogs()).add(log)
            continue
        alone = TermLogs().add(log)
        holding = [
            one
            for one in (*pinned.values(), *classes)
            if 2 * len(log.students & one.students) > len(log.students)
            and not all(far_apart(log, other) for other in one.logs)
        ]
        if same := [one for one in holding if same_class(log.students, one.logs[0].students)]:
            (same[0] if len(same) == 1 else _nearest(alone, same)).add(log)
        else:
            (parts if holding or (log.quiz and log.quiz.anonymous) else classes).append(alone)
    found = list(pinned.values())
    for group in classes + parts:
        if home := _term_of(group, found):
            home.add(*group.logs)
        else:
            found.append(group)
    found.sort(key=lambda term: min(log.id for log in term.logs))
    if all(term.span() for term in found):
        found.sort(key=lambda term: term.span()[1])
    return found


def _term_of(group: TermLogs, found: Sequence[TermLogs]) -> TermLogs | None:
    """The term that a class or a small log belongs to: as a resit, by the calendar, or by most students."""
    gaps = {term: group.gap(term) for term in found}
    near = [term for term, gap in gaps.items() if gap is None or gap <= LONGEST_BREAK]
    anonymous = group.logs[0].quiz is not None and group.logs[0].quiz.anonymous
    fitting = (
        [term for term in near if anonymous or is_part(*sorted((group.students, term.students), key=len))]
        or [term for term, gap in gaps.items() if gap is not None and gap <= SAME_WEEKS]
        # A quiz that the term has had, now with newcomers, is the next term's.
        or [
            term
            for term in near
            if 2 * len(group.students & term.students) > len(group.students)
            and group.titles.isdisjoint(term.titles)
        ]
    )
    return _nearest(group, fitting) if fitting else None


def _nearest(group: TermLogs, found: Sequence[TermLogs]) -> TermLogs:
    """Without times it is the one imported last."""
    return min(found, key=lambda term: (group.gap(term) or timedelta(), -min(log.id for log in term.logs)))


def _gap(ours: list[datetime], theirs: list[datetime]) -> timedelta | None:
    """From the middle of either span to the other span, whichever is less."""
    if not ours or not theirs:
        return None
    return min(max(b[0] - a[1], a[1] - b[2], timedelta()) for a, b in ((ours, theirs), (theirs, ours)))


def _current(found: Sequence[TermLogs]) -> list[TermLogs]:
    """The newest term that is more than a small file: half the size of the last, or a class of some weeks."""
    current = list(found[:1])
    for term in found[1:]:
        span, size = term.span(), len(term.students)
        lasts = bool(span) and span[2] - span[0] > SAME_WEEKS
        if 2 * size >= len(current[0].students) or (lasts and size >= SMALLEST_CLASS):
            current = [term]
    return current


def natural_order(name: str) -> list[str]:
    """A sort key that puts Quiz 2 before Quiz 10."""
    return [part.zfill(12) if part.isdigit() else part for part in re.split(r"(\d+)", name.casefold())]


def settle(store: Store, holdings: Holdings) -> int:
    """Store the terms, and the union of each one's logs. Returns how many marks that has changed."""
    found = sort_into_terms(holdings.logs.values())
    chosen = []
    for ids in map(set, settings.load(store, _CHOSEN, [])):
        sizes = {term: sum(len(log.students) for log in term.logs if log.id in ids) for term in found}
        chosen += [max(sizes, key=sizes.__getitem__)] if any(sizes.values()) else []
    _save_choice(store, [[log.id for log in term.logs] for term in chosen])
    chosen = chosen or _current(found)
    # A file without points can only guess at the marks, so it never overrules one that has them.
    precedence = sorted(holdings.logs.values(), key=lambda log: not log.quiz or log.quiz.has_points)
    changed = union.merge(store, [term.logs for term in found], [log.id for log in precedence])
    standing, names = union.standing(store), set[str]()
    rows: list[terms.TermLog] = []
    for number, term in enumerate(found, 1):
        months = term.months
        name = f"{months} (term {number})" if months in names else unused(months or f"Term {number}", names)
        names.add(name)
        for log in sorted(term.logs, key=_log_order):
            if standing[log.id]:
                rows.append(terms.TermLog(log.id, len(rows), number, name, term in chosen))
    terms.save(store, rows)
    # Each log numbers its combinations of KCs in its own way, so together they go by their items' tags.
    in_use = terms.logs_of(store)
    responses.save_logged_tags(store, holdings.logged_tags.get(in_use[0], {}) if len(in_use) == 1 else {})
    return changed


def _log_order(log: SourceLog) -> tuple[datetime, list[str], int]:
    return log.times.mean or datetime.max, natural_order(log.quiz.unit if log.quiz else ""), log.id


def _save_choice(store: Store, chosen: list[list[int]]) -> None:
    if chosen != settings.load(store, _CHOSEN, []):
        settings.save(store, _CHOSEN, chosen)


def choose(store: Store, wanted: Iterable[int | str] | None) -> None:
    """Use these terms, by number or name. None, or the current one alone, means whichever is current."""
    with store.write():
        holdings = Holdings.of(sources.load(store))
        found = sort_into_terms(holdings.logs.values())
        chosen = [] if wanted is None else [found[number - 1] for number in numbers(store, wanted)]
        _save_choice(store, [[log.id for log in term.logs] for term in chosen if chosen != _current(found)])
        settle(store, holdings)


def pin(store: Store, moved: Collection[int], term: int | str) -> None:
    """Put these logs in a term, by number or name or `NEW`, and keep all others where they are."""
    pins = {row.log: row.term for row in terms.term_logs(store)}
    number = max(pins.values(), default=0) + 1 if term == NEW else numbers(store, [term])[0]
    logs.pin(store, pins | dict.fromkeys(moved, number))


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
