"""Adding files to a course: all of them are read first, and then saved in one transaction."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from kcdash.importing import intake
from kcdash.importing.formats.reading import read_files
from kcdash.progress import Progress, portion, silent
from kcdash.store.database import Store


@dataclass
class ImportReport:
    files: dict[str, list[str]] = field(default_factory=dict)  # what each file or zip turned out to hold
    notes: list[str] = field(default_factory=list)  # what was left out, merged or assumed
    # For each plain table of responses, by its name: the column that was used for each role.
    columns: dict[str, dict[str, str]] = field(default_factory=dict)


def import_files(
    store: Store,
    paths: Sequence[Path],
    *,
    columns: Mapping[str, str | None] | None = None,
    encoding: str | Mapping[str, str] | None = None,
    as_questions: bool = False,
    replace: bool = False,
    progress: Progress = silent,
) -> ImportReport:
    """Add any mix of supported files to the course, all or nothing.

    With `replace`, a file from another course is accepted. `read_files` explains the other options.
    """
    files = read_files(
        paths,
        columns=columns,
        encoding=encoding,
        as_questions=as_questions,
        progress=portion(progress, 0, 0.85),
    )
    report = ImportReport()
    for file in files:
        if file.kinds:
            report.files[intake.unused_name(file.name, report.files.keys())] = file.kinds
        report.notes += file.notes
        report.columns |= file.columns
    report.notes += intake.save(store, files, replace=replace, progress=portion(progress, 0.85, 1))
    return report
