"""Adding files to a course that may already hold items, models and work. Each file becomes a source."""

from collections.abc import Mapping, Sequence, Set
from datetime import datetime
from pathlib import PurePath

from kcdash.content.linking import real_questions
from kcdash.content.merging import merged
from kcdash.domain.question import Question
from kcdash.domain.source import Source
from kcdash.importing.formats.contents import Contents
from kcdash.importing.holdings import Holdings
from kcdash.importing.notes import on_items, on_questions, on_responses
from kcdash.importing.quiz_staging import quiz_turn
from kcdash.importing.rebuilding import rebuild
from kcdash.importing.staging import Staging
from kcdash.importing.succession import Snapshot
from kcdash.importing.terms import cohorts
from kcdash.progress import Progress, portion, silent
from kcdash.store import media, questions, raw_kcs, sources
from kcdash.store.database import Store


def save(
    store: Store, files: Sequence[Contents], *, replace: bool = False, progress: Progress = silent
) -> list[str]:
    """Add the files to the course, all or nothing. Returns notes for the user.

    Raises `ForeignFile` for responses or a KC export of another course, unless `replace` is set.
    """
    files = sorted((file for file in files if not file.is_empty), key=_turn)
    progress(0, "Saving")
    with store.write():
        return _add_sources(store, files, replace, progress)


def _add_sources(store: Store, files: Sequence[Contents], replace: bool, progress: Progress) -> list[str]:
    earlier, before = sources.load(store), Snapshot.of(store)
    questions_before = real_questions(questions.as_uploaded(store)).keys()
    staging = Staging(store, earlier, replace=replace)
    first_id = max((source.id for source in earlier), default=0) + 1
    staged = [
        Source(first_id + number, file.name, first_id, datetime.now(), file.kinds)
        for number, file in enumerate(files)
    ]
    staging.fill(list(zip(staged, files, strict=True)), portion(progress, 0, 0.7))
    added = _without_repeats(store, earlier, staged)
    notes = staging.notes + [
        f"{source.name} is in the course already, so it changed nothing."
        for source in staged
        if source not in added
    ]

    progress(0.7, "Matching questions to items")
    media.add(store, {key: data for file in files for key, data in file.media.items()})
    names = {source.name for source in earlier}
    for source in added:
        source.name = unused_name(source.name, names)
        names.add(source.name)
        sources.save(store, source)
    if added:
        rebuild(store, before, earlier, [*earlier, *added])
        old, new = Holdings.of(earlier), Holdings.of([*earlier, *added])
        notes += on_responses(store, old, new, added) + on_items(old, new)
        notes += on_questions(store, questions_before, added)
    # Only now, so that raw KCs are tied to the questions that came with them.
    for source, file in zip(staged, files, strict=True):
        if source.raw_kcs and source in added:
            source.displaced_raw_kcs = raw_kcs.save_imported(store, file.raw_kcs)
            sources.save(store, source)
    progress(1, "Saving")
    return notes


def _turn(file: Contents) -> tuple[object, ...]:
    """Responses first, then KC exports, since other files are matched to the items that these give."""
    is_kc_export = any(kc_file.from_datashop for kc_file in file.kc_files)
    return not file.logs, not file.quizzes, not is_kc_export, sorted(map(quiz_turn, file.quizzes))


def unused_name(name: str, taken: Set[str]) -> str:
    """Numbered as a browser numbers a second download."""
    path = PurePath(name)
    numbered = (f"{path.stem} ({number}){path.suffix}" for number in range(2, len(taken) + 2))
    return next(one for one in (name, *numbered) if one not in taken)


def _without_repeats(store: Store, earlier: Sequence[Source], staged: list[Source]) -> list[Source]:
    """A file that the course has had is kept again only if that undoes something that came after it."""
    known = {source.fingerprint for source in earlier}
    stored = questions.as_uploaded(store)
    repeats = []
    for source in staged:
        if source.fingerprint in known and _content_is_in_use(store, stored, source):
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
    return holdings, holdings.models(), [[log.id for log in cohort.logs] for cohort in cohorts(holdings)]


def _content_is_in_use(store: Store, stored: Mapping[str, Question], source: Source) -> bool:
    # The texts in a quiz's results are in use whenever its responses are, unless a question bank has them.
    wanted = [question for question in source.questions if not question.from_results]
    updated = {question.id: question for question in merged(stored.values(), wanted)} if wanted else stored
    return updated == stored and raw_kcs.are_in_front(store, source.raw_kcs)
