"""The readers of DataShop's three exports."""

from collections.abc import Callable

from kcdash.importing.files.tables import TableFile
from kcdash.importing.formats.contents import Contents
from kcdash.importing.formats.datashop import layouts
from kcdash.importing.formats.datashop.headers import Kind, kind_of
from kcdash.importing.formats.datashop.kc_file import read_kc_file
from kcdash.importing.formats.log import ALL_DATA, Layout, read_log
from kcdash.importing.formats.reader import Reader, Upload, table_reader
from kcdash.progress import Progress


def _merit(table: TableFile) -> tuple[bool, bool]:
    """All Data comes before any other sample, and then DataShop's own roll-up before ours."""
    sample = table.column("Sample", "Sample Name")
    whole = sample is None or any(ALL_DATA in row[sample : sample + 1] for row in table.preview)
    return whole, kind_of(table) == "student-step export"


def _log_reader(kind: Kind, layout: Callable[[TableFile], Layout]) -> Reader:
    def read(table: TableFile, upload: Upload, progress: Progress) -> Contents:
        log = read_log(table, layout(table), progress)
        return Contents(logs=[log], notes=log.notes)

    return table_reader(kind, lambda table, upload: kind_of(table) == kind, read, _merit)


STUDENT_STEP_READER = _log_reader("student-step export", layouts.student_steps)
TRANSACTION_READER = _log_reader("transaction export", layouts.transactions)
KC_MODEL_READER = table_reader(
    "KC model",
    lambda table, upload: kind_of(table) == "KC model",
    lambda table, upload, progress: Contents(kc_files=[read_kc_file(table)]),
)
