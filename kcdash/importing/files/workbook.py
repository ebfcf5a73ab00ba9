"""Excel and OpenDocument workbooks as rows of text."""

import re
import zipfile
from contextlib import suppress

from python_calamine import CalamineError, CalamineWorkbook

from kcdash.errors import KcdashError
from kcdash.importing.files.input_file import MAX_IN_MEMORY_MB, InputFile
from kcdash.importing.files.uploads import ZIP_ERRORS

MAX_CELLS = 50_000_000
_LAST_CELL = re.compile(rb'<dimension ref="\w+:([A-Z]+)(\d+)"')


def read_sheets(source: InputFile) -> list[list[list[str]]]:
    with suppress(*ZIP_ERRORS), zipfile.ZipFile(source.path) as archive:
        _check_size(source.name, archive)
    try:
        with source.path.open("rb") as stream, CalamineWorkbook.from_filelike(stream) as workbook:
            sheets = [
                workbook.get_sheet_by_name(name, load_merged_cells=False) for name in workbook.sheet_names
            ]
            return [
                [list(map(_text, row)) for row in sheet.to_python(skip_empty_area=False)] for sheet in sheets
            ]
    except CalamineError as error:
        raise KcdashError(
            f"{source.name} is not a spreadsheet, or is damaged or protected by a password."
        ) from error


def _check_size(name: str, archive: zipfile.ZipFile) -> None:
    if sum(entry.file_size for entry in archive.infolist()) > MAX_IN_MEMORY_MB * 10**6:
        raise KcdashError(f"{name} unpacks to more than {MAX_IN_MEMORY_MB} MB. Save it as CSV.")
    # A sheet is read as a full grid, so one stray cell in a far corner would exhaust memory.
    for entry in archive.namelist():
        with archive.open(entry) as sheet:
            if corner := _LAST_CELL.search(sheet.read(4096)):
                columns = sum((letter - 64) * 26**place for place, letter in enumerate(corner[1][::-1]))
                if columns * int(corner[2]) > MAX_CELLS:
                    raise KcdashError(f"{name} spans more than {MAX_CELLS:,} cells. Save its table as CSV.")


def _text(cell: object) -> str:
    return f"{cell:.15g}" if isinstance(cell, float) else str(cell)
