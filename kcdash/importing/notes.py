"""What an import has changed, in sentences for the user."""

from collections.abc import Sequence, Set

from kcdash.domain.source import Source, same_cohort
from kcdash.importing.holdings import Holdings
from kcdash.importing.terms import cohorts
from kcdash.store import questions, terms
from kcdash.store.database import Store
from kcdash.words import count, listed

MOST_NAMED = 3


def on_responses(store: Store, old: Holdings, new: Holdings, added: Sequence[Source]) -> list[str]:
    brought = [(source, log) for source in added for log in source.logs]
    gone, notes = [log for log in old.logs.values() if log.id not in new.logs], []
    refreshed = {log.quiz.unit for _, log in brought if log.quiz and log.id in new.logs}
    if quizzes := [log.quiz.unit for log in gone if log.quiz and log.quiz.unit in refreshed]:
        notes.append(
            f"The new download of {_some(quizzes)} replaces the earlier one. Other quizzes are as they were."
        )
    if len(gone) > len(quizzes):
        name = next(source.name for source in added if source.items)
        notes.append(
            f"{name} replaces the earlier responses. Removing it from the course's sources brings them back. "
            "All KC models are kept."
        )
    tables = [source.name for source, log in brought if not log.quiz and log.id not in old.logs]
    if tables and old.logs and not gone and len(cohorts(new)) <= len(cohorts(old)):
        notes.append(f"{tables[0]} has other questions than the earlier responses, so it was added to them.")
    if stale := [source.name for source, log in brought if log.quiz and log.id not in new.logs]:
        notes.append(
            f"The responses of {_some(stale)} are not used, since the course has a later or fuller download "
            "of the same quiz."
        )
    return notes + _on_terms(store, old, new)


def on_items(old: Holdings, new: Holdings) -> list[str]:
    notes = []
    if old.listed and new.listed.keys().isdisjoint(old.listed):
        notes.append("The earlier KC export shares no step with this import, so it was set aside.")
    steps = new.steps()
    if moved := [item for item, step in old.steps().items() if item in steps and steps[item].key != step.key]:
        notes.append(f"Kept all work on {count(len(moved), 'item')} whose unit has changed.")
        if any(item in new.listed and new.listed[item].key != steps[item].key for item in moved):
            notes.append("Their Step IDs may have changed too: import a new KC export before you export.")
    return notes


def on_questions(store: Store, earlier_ids: Set[str], added: Sequence[Source]) -> list[str]:
    known, notes = questions.as_uploaded(store), []
    if replaced := len(earlier_ids - known.keys()):
        notes.append(f"The new questions replace {count(replaced, 'earlier question')} for the same items.")
    strays = sorted({key for source in added for key in source.raw_kcs} - known.keys())
    if known and strays:
        notes.append(
            f"The raw KCs of {count(len(strays), 'id')}, such as {strays[0]}, are unused until a "
            f"question has that id. This course's ids look like {next(iter(known))}."
        )
    return notes


def _on_terms(store: Store, old: Holdings, new: Holdings) -> list[str]:
    earlier, now = cohorts(old), cohorts(new)
    names = {row.term: row.term_name for row in terms.term_logs(store)}
    arrived = [
        names[number]
        for number, cohort in enumerate(now, 1)
        if not any(same_cohort(cohort.students, other.students) for other in earlier)
    ]
    if len(now) < 2 or not arrived:
        return []
    used = dict.fromkeys(row.term_name for row in terms.term_logs(store) if row.in_use)
    return [
        f"Other students make another term, so the course now has {len(now)}. All are kept: "
        f"{listed(list(names.values()))}. Scores use {listed(list(used))}."
    ]


def _some(names: Sequence[str]) -> str:
    distinct = list(dict.fromkeys(names))
    if len(distinct) > MOST_NAMED:
        distinct[MOST_NAMED - 1 :] = [f"{len(distinct) - MOST_NAMED + 1:,} more"]
    return listed(distinct)
