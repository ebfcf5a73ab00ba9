"""Adding files to a course that may already hold items, models and work. Each file becomes a source."""

from collections.abc import Sequence, Set
from datetime import datetime
from pathlib import PurePath

from kcdash.content.merging import merged
from kcdash.domain.source import Source
from kcdash.formats.contents import Contents
from kcdash.progress import Progress, silent
from kcdash.steps.content.linking import real_questions
from kcdash.steps.importing.holdings import Holdings
from kcdash.steps.importing.rebuilding import rebuild
from kcdash.steps.importing.staging import Staging
from kcdash.steps.importing.succession import Snapshot
from kcdash.store import media, questions, raw_kcs, sources
from kcdash.store.database import Store
from kcdash.words import count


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
    for source, file in zip(staged, files, strict=True):
        staging.fill(source, file)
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
        source.name = _unused_name(source.name, names)
        names.add(source.name)
        sources.save(store, source)
    if added:
        rebuild(store, before, earlier, [*earlier, *added])
        notes += _export_notes(earlier, added) + _question_notes(store, questions_before, added)
    # Only now, so that raw KCs are tied to the questions that came with them.
    for source, file in zip(staged, files, strict=True):
        if source.raw_kcs and source in added:
            source.displaced_raw_kcs = raw_kcs.save_imported(store, file.raw_kcs)
            sources.save(store, source)
    progress(1, "Saving")
    return notes


def _turn(file: Contents) -> tuple[bool, bool]:
    """Responses first, then KC exports, since other files are matched to the items that these give."""
    return not file.logs, not any(kc_file.from_datashop for kc_file in file.kc_files)


def _unused_name(name: str, taken: Set[str]) -> str:
    """Numbered as a browser numbers a second download."""
    path = PurePath(name)
    numbered = (f"{path.stem} ({number}){path.suffix}" for number in range(2, len(taken) + 2))
    return next(one for one in (name, *numbered) if one not in taken)


def _without_repeats(store: Store, earlier: Sequence[Source], staged: list[Source]) -> list[Source]:
    """A file that the course has had is kept again only if that undoes something that came after it."""
    known = {source.fingerprint for source in earlier}
    repeats = []
    for source in staged:
        if source.fingerprint in known and _content_is_in_use(store, source):
            repeats.append(source)
        known.add(source.fingerprint)
    if not repeats:
        return staged
    wanted = _outcome([*earlier, *staged])
    # All at once first: of two files with one model, each alone would seem to change it.
    for left_out in (repeats, *([source] for source in repeats)):
        fewer = [source for source in staged if source not in left_out]
        if _outcome([*earlier, *fewer]) == wanted:
            staged = fewer
    return staged


def _outcome(all_sources: Sequence[Source]) -> object:
    holdings = Holdings.of(all_sources)
    return holdings, holdings.models()


def _content_is_in_use(store: Store, source: Source) -> bool:
    stored = questions.as_uploaded(store)
    updated = {question.id: question for question in merged(stored.values(), source.questions)}
    return updated == stored and raw_kcs.are_in_front(store, source.raw_kcs)


def _export_notes(earlier: Sequence[Source], added: Sequence[Source]) -> list[str]:
    old, new = Holdings.of(earlier), Holdings.of([*earlier, *added])
    notes = []
    if old.log is not None and new.log != old.log:
        name = next(source.name for source in added if source.items)
        notes.append(
            f"{name} replaces the earlier responses. Removing it from the course's sources brings them back. "
            "All KC models are kept."
        )
    if old.listed and new.listed.keys().isdisjoint(old.listed):
        notes.append("The earlier KC export shares no step with this import, so it was set aside.")
    steps = new.steps()
    if moved := [item for item, step in old.steps().items() if item in steps and steps[item].key != step.key]:
        notes.append(f"Kept all work on {count(len(moved), 'item')} whose unit has changed.")
        if any(item in new.listed and new.listed[item].key != steps[item].key for item in moved):
            notes.append("Their Step IDs may have changed too: import a new KC export before you export.")
    return notes


def _question_notes(store: Store, earlier_ids: Set[str], added: Sequence[Source]) -> list[str]:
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
