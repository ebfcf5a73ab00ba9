"""Adding files to a course: all of them are read first, and then saved in one transaction."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from kcdash.formats.contents import Contents
from kcdash.formats.reading import read_files
from kcdash.progress import Progress, portion, silent
from kcdash.steps.content.content import Content
from kcdash.steps.importing.intake import Intake
from kcdash.store import raw_kcs
from kcdash.store.database import Store
from kcdash.words import count


@dataclass
class ImportReport:
    files: dict[str, list[str]] = field(default_factory=dict)  # what each file or zip turned out to hold
    notes: list[str] = field(default_factory=list)  # what was left out, merged or assumed


def import_files(
    store: Store,
    paths: Sequence[Path],
    *,
    columns: Mapping[str, str] | None = None,
    progress: Progress = silent,
) -> ImportReport:
    """Add any mix of supported files to the course, all or nothing."""
    files = read_files(paths, columns=columns, progress=portion(progress, 0, 0.85))
    report = ImportReport()
    for file in files:
        if file.kinds:
            report.files[file.name] = list(dict.fromkeys(report.files.get(file.name, []) + file.kinds))
        report.notes += file.notes
    report.notes += _save(store, files, portion(progress, 0.85, 1))
    return report


def _save(store: Store, files: Sequence[Contents], progress: Progress) -> list[str]:
    whole, notes = Contents(), list[str]()
    for file in files:
        whole.extend(file)
    progress(0, "Saving")
    with store.write():
        intake = Intake(store, notes)
        for log in whole.logs:
            intake.add_log(log)
        # DataShop's own exports first: they give the Step IDs that smaller files go by.
        for kc_file in sorted(whole.kc_files, key=lambda file: not file.from_datashop):
            intake.add_kc_file(kc_file)
        progress(0.7, "Matching questions to items")
        content = Content(store)
        content.add(whole)
        content.relink()
        intake.finish()
        raw_kcs.save_imported(store, whole.raw_kcs)
        if (known := content.questions()) and (strays := sorted(whole.raw_kcs.keys() - known.keys())):
            notes.append(
                f"The raw KCs of {count(len(strays), 'id')}, such as {strays[0]}, are unused until a "
                f"question has that id. This course's ids look like {next(iter(known))}."
            )
        progress(1, "Saving")
    return notes
