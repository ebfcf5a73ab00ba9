"""Adding files to a course: all of them are read first, and then saved in one transaction."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from kcdash.domain.question import RawKC
from kcdash.files.uploads import InputFile, unpack
from kcdash.formats import recognition
from kcdash.formats.datashop.kc_file import KCFile, read_kc_file
from kcdash.formats.log import Log
from kcdash.formats.question_files import ContentBundle, read_content
from kcdash.formats.raw_kc_file import read_raw_kcs
from kcdash.progress import Progress, portion, silent
from kcdash.steps.content.content import Content
from kcdash.steps.importing.intake import Intake
from kcdash.store import raw_kcs
from kcdash.store.database import Store
from kcdash.words import count

NAMES_SHOWN = 3


@dataclass
class ImportReport:
    files: dict[str, list[str]] = field(default_factory=dict)  # what each file or zip turned out to hold
    notes: list[str] = field(default_factory=list)  # what was left out, merged or assumed

    def add(self, source: InputFile, kind: str) -> None:
        kinds = self.files.setdefault(source.archive or source.name, [])
        if kind not in kinds:
            kinds.append(kind)


@dataclass
class _Upload:
    log: Log | None
    kc_files: list[KCFile]
    raw_kcs: dict[str, list[RawKC]]
    content: ContentBundle


def import_files(
    store: Store,
    paths: Sequence[Path],
    *,
    columns: Mapping[str, str] | None = None,
    progress: Progress = silent,
) -> ImportReport:
    report = ImportReport()
    with unpack(paths, portion(progress, 0, 0.1)) as sources:
        upload = _read(sources, columns, report, portion(progress, 0.1, 0.85))
    progress(0.85, "Saving")
    with store.write():
        intake = Intake(store, report.notes)
        if upload.log:
            intake.add_log(upload.log)
        # DataShop's own exports first: they give the Step IDs that smaller files go by.
        for kc_file in sorted(upload.kc_files, key=lambda file: not file.from_datashop):
            intake.add_kc_file(kc_file)
        progress(0.95, "Matching questions to items")
        content = Content(store)
        content.add(upload.content)
        content.relink()
        intake.finish()
        raw_kcs.save_imported(store, upload.raw_kcs)
        if (known := content.questions()) and (strays := sorted(upload.raw_kcs.keys() - known.keys())):
            report.notes.append(
                f"The raw KCs of {count(len(strays), 'id')}, such as {strays[0]}, are unused until a "
                f"question has that id. This course's ids look like {next(iter(known))}."
            )
        progress(1, "Saving")
    return report


def _read(
    sources: Sequence[InputFile], columns: Mapping[str, str] | None, report: ImportReport, progress: Progress
) -> _Upload:
    """The small files first, so that a fault in one of them shows before the long wait."""
    progress(0, "Looking at the files")
    found = recognition.recognise(sources, columns)
    kc_files = [read_kc_file(source) for source in found.kc_files]
    for source in found.kc_files:
        report.add(source, "KC model")

    lines: dict[str, list[RawKC]] = {}
    rest = []
    for source in found.others:
        if (read := read_raw_kcs(source)) is None:
            rest.append(source)
        else:
            lines |= read
            report.add(source, "raw KCs")

    split = 0.15 if found.logs else 1
    content = read_content(rest, portion(progress, 0, split))
    for source in content.used:
        report.add(source, "question content")
    report.notes += content.notes

    chosen = recognition.choose_log(found.logs) if found.logs else None
    for table, kind in found.logs:
        report.add(table.source, kind)
        if chosen and table is not chosen[0]:
            report.notes.append(f"{table.name} was not needed, since {chosen[0].name} gives the responses.")
    used = set(content.used)
    report.notes += _leftovers(
        [source for source in rest if source not in used], report, bool(content.questions)
    )

    log = None
    if chosen:
        log = recognition.read_responses(*chosen, columns, portion(progress, split, 1))
        report.notes += log.notes
    return _Upload(log, kc_files, lines, content)


def _leftovers(unused: Sequence[InputFile], report: ImportReport, has_questions: bool) -> list[str]:
    """A file that the user chose must be of use. Spare media and other files in a useful zip need not be."""
    spare = [source for source in unused if not recognition.is_paperwork(source)]
    for source in sorted(unused, key=lambda source: -source.size):
        beside_useful = source.archive is not None and (source.archive in report.files or has_questions)
        if not beside_useful and not (has_questions and recognition.is_media(source)):
            raise recognition.refusal(source)
    if not spare:
        return []
    names = ", ".join(source.name for source in spare[:NAMES_SHOWN])
    more = f" and {len(spare) - NAMES_SHOWN:,} more" if len(spare) > NAMES_SHOWN else ""
    return [f"Not used: {names}{more}."]
