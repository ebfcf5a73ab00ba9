"""Excel and OpenDocument workbooks as rows of text."""

import zipfile
from contextlib import suppress

from python_calamine import CalamineError, CalamineWorkbook

from kcdash.errors import KcdashError
from kcdash.files.sources import MAX_IN_MEMORY_MB, Source

_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def is_workbook(source: Source) -> bool:
    return source.head(4) in _SIGNATURES


def read_sheets(source: Source) -> list[list[list[str]]]:
    with suppress(zipfile.BadZipFile), zipfile.ZipFile(source.path) as archive:
        if sum(entry.file_size for entry in archive.infolist()) > MAX_IN_MEMORY_MB * 10**6:
            raise KcdashError(f"{source.name} unpacks to more than {MAX_IN_MEMORY_MB} MB. Save it as CSV.")
    try:
        with (
            source.open() as stream,
            CalamineWorkbook.from_filelike(stream, load_merged_cells=False) as workbook,
        ):
            sheets = [workbook.get_sheet_by_name(name) for name in workbook.sheet_names]
            return [
                [list(map(_text, row)) for row in sheet.to_python(skip_empty_area=False)] for sheet in sheets
            ]
    except CalamineError as error:
        raise KcdashError(
            f"{source.name} is not a spreadsheet, or is damaged or protected by a password."
        ) from error


def _text(cell: object) -> str:
    return f"{cell:.15g}" if isinstance(cell, float) else str(cell)
