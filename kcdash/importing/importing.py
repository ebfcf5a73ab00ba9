"""Adding files to a course: all of them are read first, and then saved in one transaction as sources."""

from collections.abc import Mapping, Sequence, Set
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import PurePath

from kcdash.content.linking import real_questions
from kcdash.content.merging import merged
from kcdash.domain.question import Question
from kcdash.domain.source import Source
from kcdash.importing import notes, terms
from kcdash.importing.formats.reader import Contents
from kcdash.importing.holdings import Holdings
from kcdash.importing.privacy import withdraw_names
from kcdash.importing.rebuilding import Snapshot, rebuild
from kcdash.importing.sources import remove
from kcdash.importing.staging import Decisions, Staging, quiz_order
from kcdash.progress import Progress, portion
from kcdash.store import logs, media, questions, raw_kcs, sources, union
from kcdash.store.database import Store


@dataclass
class ImportReport:
    files: dict[str, list[str]] = field(default_factory=dict)  # what each file or zip turned out to hold
    changes: list[str] = field(
        default_factory=list
    )  # the students and answers added, changed and not counted
    notes: list[str] = field(default_factory=list)  # what was left out, merged or assumed
    # For each plain table of responses, by its name: the column that was used for each role.
    columns: dict[str, dict[str, str]] = field(default_factory=dict)


class _RollBack(Exception):
    """Ends a dry run's transaction."""


def save(
    store: Store,
    files: Sequence[Contents],
    decisions: Decisions,
    *,
    term: int | str | None,
    dry_run: bool,
    progress: Progress,
) -> ImportReport:
    """Add the files to the course, all or nothing. `Course.import_files` explains the options."""
    report = ImportReport()
    for file in files:
        if file.kinds:
            report.files[_unused_name(file.name, report.files.keys())] = file.kinds
        report.notes += file.notes
        report.columns |= file.columns
    files = sorted((file for file in files if not file.is_empty), key=_import_order)
    progress(0, "Saving")
    with suppress(_RollBack), store.write():
        readings = {file.digest: file.columns.values() for file in files if file.columns}
        for source in sources.load(store) if readings else ():
            if list(readings.get(source.file_digest, source.columns.values())) != list(
                source.columns.values()
            ):
                report.changes.append(f"This reading takes the place of the earlier one of {source.name}.")
                report.changes += remove(store, source.name)
        _add_sources(store, files, decisions, term, report, progress)
        if dry_run:
            raise _RollBack
    return report


def _add_sources(
    store: Store,
    files: Sequence[Contents],
    decisions: Decisions,
    term: int | str | None,
    report: ImportReport,
    progress: Progress,
) -> None:
    earlier, before, was = sources.load(store), Snapshot.of(store), notes.Tally.of(store)
    questions_before = real_questions(questions.as_uploaded(store)).keys()
    staging = Staging(store, earlier, decisions, term)
    first = max((source.id for source in earlier), default=0) + 1
    staged = [
        Source(
            number,
            file.name,
            first,
            datetime.now(),
            file.kinds,
            file_digest=file.digest,
            columns=file.columns,
        )
        for number, file in enumerate(files, first)
    ]
    staging.fill(list(zip(staged, files, strict=True)), portion(progress, 0, 0.7))
    added = _without_repeats(store, earlier, staged)
    report.notes += staging.notes
    report.notes += [f"{one.name} is in the course already." for one in staged if one not in added]

    progress(0.7, "Matching questions to items")
    media.add(store, {key: data for file in files for key, data in file.media.items()})
    names = {source.name for source in earlier}
    for source in added:
        source.name = _unused_name(source.name, names)
        names.add(source.name)
        sources.save(store, source)
    brought = {log.id for source in staged for log in source.logs}
    returning = brought & logs.aside(store)
    logs.set_aside(store, returning, None)
    if staging.term is not None:
        terms.pin(store, brought, staging.term)
    if added or returning or staging.term is not None:
        if brought:
            report.notes += withdraw_names(
                store, [one for file in files for quiz in file.quizzes for one in quiz.roster]
            )
        report.changes += notes.on_responses(store, was, added, rebuild(store, before, earlier))
        report.notes += notes.on_items(Holdings.of(earlier), Holdings.of([*earlier, *added]))
        report.notes += notes.on_questions(store, questions_before, added)
    # Only now, so that raw KCs are tied to the questions that came with them.
    for source, file in zip(staged, files, strict=True):
        if source.raw_kcs and source in added:
            saved = next(one for one in sources.load(store) if one.id == source.id)
            saved.displaced_raw_kcs = raw_kcs.save_imported(store, file.raw_kcs)
            sources.save(store, saved)
    progress(1, "Saving")


def _import_order(file: Contents) -> tuple[object, ...]:
    """Responses first, then KC exports, since other files are matched to the items that these give."""
    is_kc_export = any(kc_file.from_datashop for kc_file in file.kc_files)
    return not file.logs, not file.quizzes, not is_kc_export, sorted(map(quiz_order, file.quizzes))


def _unused_name(name: str, taken: Set[str]) -> str:
    """Numbered as a browser numbers a second download."""
    path = PurePath(name)
    numbered = (f"{path.stem} ({number}){path.suffix}" for number in range(2, len(taken) + 2))
    return next(one for one in (name, *numbered) if one not in taken)


def _without_repeats(store: Store, earlier: Sequence[Source], staged: list[Source]) -> list[Source]:
    """A file that the course has had is kept again only if that undoes something that came after it."""
    known = {source.fingerprint for source in earlier}
    stored, outdated = questions.as_uploaded(store), union.outdated_logs(store)
    repeats = []
    for source in staged:
        stands = not source.replaces and outdated.isdisjoint(log.id for log in source.logs)
        if source.fingerprint in known and stands and _content_is_in_use(store, stored, source):
            repeats.append(source)
        known.add(source.fingerprint)
    if not repeats:
        return staged
    wanted = _outcome([*earlier, *staged])
    # All at once first: of two files with one model, each alone would seem to change it.
    for left_out in (repeats, *([source] for source in repeats)):
        fewer = [source for source in staged if source not in left_out]
        if len(fewer) < len(staged) and _outcome([*earlier, *fewer]) == wanted:
            staged = fewer
    return staged


def _outcome(all_sources: Sequence[Source]) -> object:
    holdings = Holdings.of(all_sources)
    return holdings, holdings.models()


def _content_is_in_use(store: Store, stored: Mapping[str, Question], source: Source) -> bool:
    # The texts in a quiz's results are in use whenever its responses are, unless a question bank has them.
    wanted = [question for question in source.questions if not question.from_results]
    updated = {question.id: question for question in merged(stored.values(), wanted)} if wanted else stored
    return updated == stored and raw_kcs.are_in_front(store, source.raw_kcs)
