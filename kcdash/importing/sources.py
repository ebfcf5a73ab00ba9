"""A course's sources: what each brought, and removing one, setting it aside or moving it to another term."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime

from kcdash.content import linking
from kcdash.domain.source import Source
from kcdash.errors import KcdashError
from kcdash.importing.notes import Tally
from kcdash.importing.rebuilding import Snapshot, rebuild
from kcdash.importing.terms import pin
from kcdash.store import logs, media, raw_kcs, sources, terms
from kcdash.store.cache import cached
from kcdash.store.database import Store
from kcdash.words import count

MOST_NAMED = 4


@dataclass(frozen=True)
class SourceSummary:
    """One imported file, and what it brought."""

    name: str
    imported_at: datetime | None  # None for what a course held before kcdash kept sources
    kinds: list[str]
    students: int
    responses: int  # with a known outcome
    items: int
    questions: int
    raw_kcs: int  # the number of questions that it has raw KCs for
    models: list[str]
    quizzes: list[str]  # the names of their units
    responses_in_use: bool  # False if they are replaced or set aside, or if scores use another term
    replaced: bool  # whether none of its responses counts: other files have them all, or it is set aside
    set_aside: bool
    terms: list[str]  # the names of those that its responses are in, if the course has several

    @property
    def brought(self) -> str:
        """The counts in words."""
        parts = []
        if self.responses:
            answers = f"{count(self.responses, 'response')} of {count(self.students, 'student')}"
            unused = "set aside" if self.set_aside else "other files have them all"
            where = unused if self.replaced else "; ".join(self.terms)
            parts.append(f"{answers} ({where})" if where else answers)
        if len(self.quizzes) > 1:
            parts.append(f"{len(self.quizzes):,} quizzes")
        parts += [count(n, noun) for n, noun in ((self.items, "item"), (self.questions, "question")) if n]
        if self.raw_kcs:
            parts.append(f"raw KCs for {count(self.raw_kcs, 'question')}")
        if len(self.models) > MOST_NAMED:
            parts.append(count(len(self.models), "KC model"))
        elif self.models:
            parts.append(f"KC model{'s' if len(self.models) > 1 else ''} {', '.join(self.models)}")
        return "; ".join(parts) or "nothing new"


@cached
def summaries(store: Store) -> list[SourceSummary]:
    """Oldest first."""
    every, sizes = sources.load(store), logs.sizes(store)
    held, found = {row.log: row for row in terms.term_logs(store)}, []
    several_terms = any(row.term > 1 for row in held.values())
    for source in every:
        own = [held[log.id] for log in source.logs if log.id in held]
        students = sizes[source.logs[0].id][1] if source.logs else 0
        if len(source.logs) > 1:
            students = len(frozenset().union(*(log.students for log in source.logs)))
        columns = [name for question in source.questions for name in question.labels if question.labels[name]]
        found.append(
            SourceSummary(
                name=source.name,
                imported_at=source.imported_at,
                kinds=source.kinds,
                students=students,
                responses=sum(sizes[log.id][0] for log in source.logs),
                items=len(source.items),
                questions=len(source.questions),
                raw_kcs=len(source.raw_kcs),
                models=list(dict.fromkeys([model.name for model in source.models] + columns)),
                quizzes=[log.quiz.unit for log in source.logs if log.quiz],
                responses_in_use=any(row.in_use for row in own),
                replaced=bool(source.logs) and not own,
                set_aside=any(log.set_aside_by is not None for log in source.logs),
                terms=list(dict.fromkeys(row.term_name for row in own)) if several_terms else [],
            )
        )
    return found


def remove(store: Store, name: str) -> list[str]:
    """Make the course what it would be without that source, keeping the user's work. Returns what changed."""
    with _changing(store, name) as (removed, notes):
        sources.delete(store, removed)
        now = sources.load(store)
        _restore_raw_kcs(store, removed, now)
        logs.keep_only(store, {log.id for source in now for log in source.logs})
        parts = (part for source in now for question in source.questions for part in question.parts())
        media.keep_only(store, {part.media for part in parts if part.media})
    return notes


def set_aside(store: Store, name: str, aside: bool) -> list[str]:
    """Keep a source's responses out of every term, or bring them back. Returns what changed."""
    with _changing(store, name) as (source, notes):
        logs.set_aside(store, _log_ids(source), 0 if aside else None)
    return notes


def move(store: Store, name: str, term: int | str) -> list[str]:
    """Put a source's responses in a term, by number or name or "new". Returns what changed."""
    with _changing(store, name) as (source, notes):
        pin(store, _log_ids(source), term)
    return notes


@contextmanager
def _changing(store: Store, name: str) -> Iterator[tuple[Source, list[str]]]:
    """The source of that name, and a list that tells afterwards what the block has changed."""
    with store.write():
        earlier, before, was = sources.load(store), Snapshot.of(store), Tally.of(store)
        source = next((source for source in earlier if source.name == name), None)
        if source is None:
            names = ", ".join(source.name for source in earlier) or "none"
            raise KcdashError(f'This course has no source named "{name}". Its sources: {names}.')
        notes: list[str] = []
        yield source, notes
        changed = rebuild(store, before, earlier)
        linking.drop_table_models(store)
        notes += was.changes(Tally.of(store), changed)


def _log_ids(source: Source) -> list[int]:
    if not source.logs:
        raise KcdashError(f"{source.name} has no responses.")
    return [log.id for log in source.logs]


def _restore_raw_kcs(store: Store, removed: Source, others: Sequence[Source]) -> None:
    """What its raw KCs displaced comes back, or waits behind the later source that displaced its own."""
    lines, displaced = dict(removed.raw_kcs), removed.displaced_raw_kcs
    for later in (source for source in others if source.id > removed.id):
        shared = lines.keys() & later.raw_kcs.keys()
        for question in shared:
            row = later.displaced_raw_kcs.get(question)
            if row is not None and row[-1] == lines[question]:
                del later.displaced_raw_kcs[question]
                if question in displaced:
                    later.displaced_raw_kcs[question] = displaced[question]
            del lines[question]
        if shared:
            sources.save(store, later)
    raw_kcs.withdraw(store, lines, displaced)
