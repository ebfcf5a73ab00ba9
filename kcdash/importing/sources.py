"""A course's sources: what each brought, and removing one."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from kcdash.content import linking
from kcdash.domain.source import Source
from kcdash.errors import KcdashError
from kcdash.importing.rebuilding import rebuild
from kcdash.importing.succession import Snapshot
from kcdash.store import kc_models, logs, media, raw_kcs, sources, summary, terms
from kcdash.store.cache import cached
from kcdash.store.database import Store
from kcdash.words import count, listed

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
    responses_in_use: bool  # False once a later source has replaced them, or if scores use another term
    replaced: bool  # whether another source has replaced all of its responses
    terms: list[str]  # the names of those that its responses are in, if the course has several

    @property
    def brought(self) -> str:
        """The counts in words."""
        parts = []
        if self.responses:
            answers = f"{count(self.responses, 'response')} of {count(self.students, 'student')}"
            where = "replaced by a later file" if self.replaced else "; ".join(self.terms)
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
                terms=list(dict.fromkeys(row.term_name for row in own)) if several_terms else [],
            )
        )
    return found


def remove(store: Store, name: str) -> list[str]:
    """Make the course what it would be without that source, keeping the user's work. Returns what changed."""
    with store.write():
        earlier, before, counts = sources.load(store), Snapshot.of(store), summary.info(store)
        in_use = terms.logs_of(store)
        removed = next((source for source in earlier if source.name == name), None)
        if removed is None:
            names = ", ".join(source.name for source in earlier) or "none"
            raise KcdashError(f'This course has no source named "{name}". Its sources: {names}.')
        now = [source for source in earlier if source is not removed]
        sources.delete(store, removed)
        _restore_raw_kcs(store, removed, now)
        rebuild(store, before, earlier, now)
        linking.drop_table_models(store)
        logs.keep_only(store, {log.id for source in now for log in source.logs})
        parts = (part for source in now for question in source.questions for part in question.parts())
        media.keep_only(store, {part.media for part in parts if part.media})
        return _changes(store, counts, in_use, now)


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


def _changes(
    store: Store, before: dict[str, Any], logs_before: list[int], now: Sequence[Source]
) -> list[str]:
    after, notes = summary.info(store), []
    back = set(terms.logs_of(store)).difference(logs_before)
    bringers = {log.id: source.name for source in now for log in source.logs if log.id in back}
    if names := list(dict.fromkeys(bringers.values())):
        whose = listed(names) if len(names) <= MOST_NAMED else count(len(names), "file")
        notes.append(f"The responses of {whose} are in use again.")
    for noun in ("responses", "items", "questions"):
        if before[noun] != after[noun]:
            notes.append(f"{noun.capitalize()}: {after[noun]:,} in place of {before[noun]:,}.")
    left = {model.name for model in kc_models.summaries(store)}
    notes += [f"The KC model {name} went with it." for name in before["models"] if name not in left]
    return notes
