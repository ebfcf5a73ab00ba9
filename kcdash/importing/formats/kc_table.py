"""The `table` export read back: a row for each item and KC, which makes a model named after the file."""

from pathlib import PurePosixPath

from kcdash.domain.step import Step
from kcdash.errors import KcdashError
from kcdash.importing.files.kc_columns import kc_names
from kcdash.importing.files.tables import TableFile, read_small_table
from kcdash.importing.formats.column_roles import CORRECT_NAMES, STUDENT_NAMES
from kcdash.importing.formats.reader import Contents, KCFile, KCRow, Upload, table_reader
from kcdash.progress import Progress
from kcdash.words import count

COLUMNS = ("Problem Hierarchy", "Problem Name", "Step Name", "KC", "Description")


def _recognises(table: TableFile, upload: Upload) -> bool:
    """One column of notes is allowed. Two more could be a student and a mark."""
    if table.column("Problem Name") is None or table.column("KC") is None:
        return False
    own = {table.column(name) for name in COLUMNS}
    others = [name for column, name in enumerate(table.header) if name and column not in own]
    return (
        len(others) < 2 and table.column(*STUDENT_NAMES, *CORRECT_NAMES, "Question", "Question Text") is None
    )


def _read(file: TableFile, upload: Upload, progress: Progress) -> Contents:
    written, model = read_small_table(file).rows, PurePosixPath(file.name).stem
    columns = [file.column(name) for name in COLUMNS]
    rows = []
    descriptions: dict[str, str] = {}
    for row in written:
        hierarchy, problem, step, kc, description = ("" if at is None else row[at].strip() for at in columns)
        if problem:
            names = kc_names([kc])
            rows.append(KCRow("", Step.from_text(hierarchy, problem, step), {model: names}))
            if description and len(names) == 1:
                descriptions.setdefault(names[0], description)
    if not rows:
        raise KcdashError(f"{file.name} has a header, but no row with a Problem Name.")
    notes = []
    if nameless := len(written) - len(rows):
        notes.append(f"{file.name} has {count(nameless, 'row')} with no Problem Name, left out.")
    kc_file = KCFile(file.name, [model], rows, from_datashop=False, descriptions=descriptions)
    return Contents(kc_files=[kc_file], notes=notes)


READER = table_reader("KC model", _recognises, _read)
