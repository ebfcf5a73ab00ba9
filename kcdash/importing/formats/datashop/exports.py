"""The readers of DataShop's three exports."""

from kcdash.importing.files.tables import TableFile
from kcdash.importing.formats.contents import Contents
from kcdash.importing.formats.datashop import layouts
from kcdash.importing.formats.datashop.headers import kind_of
from kcdash.importing.formats.datashop.kc_file import read_kc_file
from kcdash.importing.formats.log import ALL_DATA, read_log
from kcdash.importing.formats.reader import Upload, table_reader
from kcdash.progress import Progress


def _read_student_steps(table: TableFile, upload: Upload, progress: Progress) -> Contents:
    log = read_log(table, layouts.student_steps(table), progress)
    return Contents(logs=[log], notes=log.notes)


def _read_transactions(table: TableFile, upload: Upload, progress: Progress) -> Contents:
    log = read_log(table, layouts.transactions(table), progress)
    return Contents(logs=[log], notes=log.notes)


def _merit(table: TableFile) -> tuple[bool, bool]:
    """All Data comes before any other sample, and then DataShop's own roll-up before ours."""
    sample = table.column("Sample", "Sample Name")
    whole = sample is None or any(ALL_DATA in row[sample : sample + 1] for row in table.preview)
    return whole, kind_of(table) == "student-step export"


STUDENT_STEP_READER = table_reader(
    "student-step export",
    lambda table, upload: kind_of(table) == "student-step export",
    _read_student_steps,
    _merit,
)
TRANSACTION_READER = table_reader(
    "transaction export",
    lambda table, upload: kind_of(table) == "transaction export",
    _read_transactions,
    _merit,
)
KC_MODEL_READER = table_reader(
    "KC model",
    lambda table, upload: kind_of(table) == "KC model",
    lambda table, upload, progress: Contents(kc_files=[read_kc_file(table)]),
)
