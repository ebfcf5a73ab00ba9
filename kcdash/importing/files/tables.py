"""Tables in any of the spellings that DataShop, Excel and R give them.

The library sniffers fail on files that users have. `csv.Sniffer` takes the wrong delimiter for some of
DataShop's own exports and for CSVs with quoted semicolons, and finds none under a title row. DuckDB's fails
on title rows, on trimmed trailing tabs, and on the quotation marks that DataShop writes as plain text.

A file is cut into blocks of whole rows here, and not by Arrow's streaming reader, since Arrow can neither pad
a short row nor say on which line a cell stood. Messages about a bad cell name its line.
"""

import codecs
import csv
import io
import re
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from itertools import compress, count, islice
from statistics import median_high
from typing import TYPE_CHECKING, NamedTuple

from python_calamine import CalamineError, CalamineWorkbook

from kcdash.errors import KcdashError
from kcdash.importing.files.input_file import MAX_IN_MEMORY_MB, InputFile
from kcdash.importing.files.uploads import ZIP_ERRORS
from kcdash.spreadsheet import unguard

if TYPE_CHECKING:
    import _csv

DELIMITERS = "\t,;|"
SAMPLE_ROWS = 40
_HEADER_WORDS = {"problemname", "stepname", "stepid", "anonstudentid", "student", "studentid", "question"}

_NO_LETTER_OR_DIGIT = re.compile(r"[\W_]+")
_LONGEST_HEADER_WORD = 40

_QUOTED = rb'"[^"]*+(?:""[^"]*+)*+"'
# Every quote belongs to a cell that is wrapped in quotes from one delimiter to the next.
_WELL_QUOTED = re.compile(rb'(?:[^"]++|(?<![^\t,;|\r\n])' + _QUOTED + rb" *+(?![^\t,;|\r\n]))*+")
_WELL_QUOTED_TABS = re.compile(rb'(?:[^"]++|(?<![^\t\r\n])' + _QUOTED + rb"(?![^\t\r\n]))*+")

csv.field_size_limit(2**31 - 1)

BLOCK_BYTES = 1 << 23
HEAD_BYTES = 1 << 18
JUDGED_ROWS = 2000
LONGEST_ROW_MB = 64

MAX_CELLS = 50_000_000
_LAST_CELL = re.compile(rb'<dimension ref="\w+:([A-Z]+)(\d+)"')


def header_key(name: str) -> str:
    """Equal for headers that differ only in case, spaces and punctuation."""
    return _NO_LETTER_OR_DIGIT.sub("", name.casefold())


def read_records(text: str, delimiter: str, *, quoted: bool, strict: bool = False) -> "_csv.Reader":
    """The rows of the text. Unless `quoted`, a quotation mark is a character like any other."""
    return csv.reader(
        io.StringIO(text, newline=None),
        delimiter=delimiter,
        quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
        skipinitialspace=quoted,
        strict=strict,
    )


def header_row(rows: list[list[str]]) -> int:
    """The index of the header, which titles and empty rows may precede.

    It is the first row with well-known column names, or else the first that is nearly as wide as most.
    """
    filled = (list(compress(count(1), map(str.strip, row))) for row in rows[:SAMPLE_ROWS])
    widths = {index: columns[-1] for index, columns in enumerate(filled) if len(columns) > 1}
    if not widths:
        return next((index for index, row in enumerate(rows) if "".join(row).strip()), 0)
    widest = 0
    for index, width in widths.items():
        # One such name alone may be a value, unless its row is wider than all before it.
        if _header_words(rows[index]) >= (1 if width > widest else 2):
            return index
        widest = max(widest, width)
    usual = median_high(widths.values())
    return next(index for index, width in widths.items() if width >= 0.75 * usual)


class Likeness(NamedTuple):
    """How much some rows look like a table. Compares field by field."""

    has_known_header: bool
    even_rows: float  # the share that are as wide as the header
    rows: int  # under a wrong delimiter, the real header is taken for a title
    width: int


def table_likeness(rows: list[list[str]]) -> Likeness:
    header, *body = rows[header_row(rows) : SAMPLE_ROWS] or [[]]
    if len(header) < 2:
        return Likeness(False, 0, 0, 0)
    even_rows = sum(len(row) == len(header) for row in body) / max(len(body), 1)
    return Likeness(_header_words(header) > 0, even_rows, len(body), len(header))


def find_delimiter(head: str) -> str:
    """The delimiter under which a file's beginning looks most like a table."""
    # A mark that the text lacks gives rows of one cell, which are slow to judge and never win.
    marks = [mark for mark in DELIMITERS if mark in head] or DELIMITERS[0]
    return max(marks, key=lambda mark: table_likeness(sample_rows(head, mark, quoted=True)))


def sample_rows(head: str, delimiter: str, *, quoted: bool) -> list[list[str]]:
    """The first rows of a file's beginning."""
    return list(islice(read_records(head, delimiter, quoted=quoted), SAMPLE_ROWS))


def escapes_quotes(blocks: Iterable[bytes]) -> bool:
    """Whether quotes inside cells are written `\\"`, as R's write.table does."""
    odd = next((block for block in blocks if b'\\"' in block and not _WELL_QUOTED.fullmatch(block)), None)
    return odd is not None and bool(_WELL_QUOTED.fullmatch(odd.replace(b'\\"', b'""')))


def tabs_are_quoted(blocks: Iterable[bytes], width: int) -> bool:
    """Whether the quotes of a tab-separated file wrap its cells. In DataShop's own they are plain text."""
    wraps = False  # some cell is wrapped in quotes
    needed = False  # a wrapped cell holds a tab, a line break or a quote
    bare_comma = False  # a cell with a comma is not wrapped
    for block in blocks:
        if b'"' not in block:
            bare_comma = bare_comma or b"," in block
            continue
        if not _WELL_QUOTED_TABS.fullmatch(block):
            return False
        cells = re.findall(_QUOTED, block)
        if any(re.search(rb"[\t\r\n]", cell) for cell in cells):
            if _lines_are_rows(block, width):
                return False
            needed = True
        wraps = True
        needed = needed or any(b'"' in cell[1:-1] for cell in cells)
        bare_comma = bare_comma or b"," in re.sub(_QUOTED, b"", block)
    # A writer that wraps a cell for the sake of its comma wraps every such cell.
    return wraps and (needed or not bare_comma)


def _lines_are_rows(block: bytes, width: int) -> bool:
    """Whether each line with a quote has most of a row's tabs. A cell over two lines would split them."""
    tabs = (line.count(b"\t") for line in block.splitlines() if b'"' in line)
    return all((width - 1) / 2 < number < width for number in tabs)


def _header_words(row: list[str]) -> int:
    return len(
        _HEADER_WORDS.intersection(header_key(cell) for cell in set(row) if len(cell) < _LONGEST_HEADER_WORD)
    )


class Table(NamedTuple):
    header: list[str]
    rows: list[list[str]]  # as long as the header; empty rows are left out


def read_small_table(file: "TableFile") -> Table:
    """All the rows at once, for KC files and question tables."""
    file.source.check_size()
    rows = (row for line, block in file.body() for _, row in file.parse(line, block))
    kept = (row for row in rows if "".join(row).strip() and row != file.header)
    return Table(file.header, [[*map(unguard, row), *[""] * (len(file.header) - len(row))] for row in kept])


class TableFile:
    """A table's header, and its rows as blocks of UTF-8. Opening one reads only the file's beginning."""

    def __init__(self, source: InputFile) -> None:
        self.source = source
        self.name = source.name
        self._sheet = _sheet_as_csv(source) if source.is_workbook else None
        if self._sheet is None and source.is_binary:
            raise KcdashError(f"{self.name} is not a table: it holds a picture or other binary data.")
        self.size = source.size if self._sheet is None else len(self._sheet)
        if self._sheet is None:
            self.head = source.beginning(HEAD_BYTES)
        else:
            self.head = self._sheet[:HEAD_BYTES].decode(errors="replace")
        self.delimiter = find_delimiter(self.head) if self._sheet is None else ","
        rows = sample_rows(self.head, self.delimiter, quoted=True)
        self._title_rows = header_row(rows)
        header, *self.preview = rows[self._title_rows :] or [[]]
        self.header = [name.strip() for name in header]
        literal = sample_rows(self.head, self.delimiter, quoted=False)[self._title_rows :] or [[]]
        self._wraps_header = any(name.startswith('"') for name in literal[0])
        # R's write.table leaves its row numbers without a header.
        numbered = [len(row) == len(header) + 1 and row[0].isdigit() for row in self.preview[:3]]
        if self._wraps_header and numbered and all(numbered):
            self.header.insert(0, "")

    def column(self, *names: str) -> int | None:
        """The first column with one of these names, whatever its case, spaces and dots."""
        return next((self._keys[key] for key in map(header_key, names) if key in self._keys), None)

    def heading(self, *names: str) -> str:
        """How the table spells that column's name. Empty if it has no such column."""
        column = self.column(*names)
        return "" if column is None else self.header[column]

    @cached_property
    def _keys(self) -> dict[str, int]:
        return {header_key(name): column for column, name in reversed(list(enumerate(self.header)))}

    @cached_property
    def first_cells(self) -> dict[str, list[str]]:
        """Each named column's cells in the first rows, by which to judge what it holds."""
        reader = read_records(self.head, self.delimiter, quoted=True)
        rows = list(islice(reader, self._title_rows + 1, JUDGED_ROWS))
        if self.size > HEAD_BYTES:
            rows = rows[:-1]  # it may be cut short
        rows = [row for row in rows if "".join(row).strip() and row != self.header]
        first = {name: column for column, name in reversed(list(enumerate(self.header)))}
        columns = {name: first[name] for name in self.header if name}
        return {
            name: [row[at].strip() if at < len(row) else "" for row in rows] for name, at in columns.items()
        }

    @cached_property
    def is_short(self) -> bool:
        """Whether `first_cells` holds every row."""
        return self.size <= HEAD_BYTES and len(self.head.splitlines()) <= JUDGED_ROWS

    @cached_property
    def quoted(self) -> bool:
        """Whether quotation marks wrap cells. For tabs, finding out may take a pass over the file."""
        return (
            self.delimiter != "\t"
            or self._wraps_header
            or tabs_are_quoted(self._blocks(paired=True), len(self.header))
        )

    def body(self) -> Iterator[tuple[int, bytes]]:
        """Blocks of whole rows, each with the number of its first line."""
        escaped = self._wraps_header and escapes_quotes(self._blocks(paired=True))
        line = 1
        for block in self._blocks(paired=self.quoted):
            if line == 1:
                lines = block.splitlines(keepends=True)
                reader = read_records(block.decode(errors="replace"), self.delimiter, quoted=self.quoted)
                for _ in range(self._title_rows + 1):
                    next(reader, None)
                block, line = b"".join(lines[reader.line_num :]), reader.line_num + 1
            yield line, block.replace(b'\\"', b'""') if escaped else block
            line += block.count(b"\n") or block.count(b"\r")

    def parse(self, line: int, block: bytes) -> Iterator[tuple[int, list[str]]]:
        """A block's rows with their line numbers. A row may be shorter than the header, but not longer."""
        width = len(self.header)
        reader = read_records(self._text(block), self.delimiter, quoted=self.quoted, strict=True)
        start = line
        try:
            for row in reader:
                if "".join(row[width:]).strip():
                    raise KcdashError(
                        f"Line {start:,} of {self.name} has {len(row)} cells, but the header has {width}."
                    )
                yield start, row[:width]
                start = line + reader.line_num
        except csv.Error as error:
            raise KcdashError(
                f"Line {start:,} of {self.name} has a quotation mark that is not closed."
            ) from error

    def _text(self, data: bytes) -> str:
        try:
            return data.decode()
        except UnicodeError as error:
            raise self.source.undecodable() from error

    def _blocks(self, *, paired: bool) -> Iterator[bytes]:
        """The file in pieces that end at a line end: with `paired`, at one outside quotes if one is near."""
        rest = b""
        for chunk in self._chunks():
            rest += chunk
            cut = max(rest.rfind(b"\n"), rest.rfind(b"\r", 0, -1)) + 1
            if paired and b'"' in rest and rest.count(b'"', 0, cut) % 2 and len(rest) < 3 * BLOCK_BYTES:
                continue
            if cut:
                yield rest[:cut]
                rest = rest[cut:]
            elif len(rest) > LONGEST_ROW_MB * 10**6:
                raise KcdashError(f"{self.name} has a line longer than the limit of {LONGEST_ROW_MB} MB.")
        if rest:
            yield rest

    def _chunks(self) -> Iterator[bytes]:
        """The file as UTF-8, in pieces of about `BLOCK_BYTES`."""
        if self._sheet is not None:
            yield self._sheet
            return
        self.source.check_encoding()
        with self.source.path.open("rb") as stream:
            chunks: Iterator[bytes] = iter(lambda: stream.read(BLOCK_BYTES), b"")
            if self.source.encoding not in ("utf-8", "utf-8-sig"):
                chunks = (text.encode() for text in codecs.iterdecode(chunks, self.source.encoding))
            try:
                yield next(chunks, b"").removeprefix(codecs.BOM_UTF8)
                yield from chunks
            except UnicodeError as error:
                raise self.source.undecodable() from error


def _sheet_as_csv(source: InputFile) -> bytes:
    """The first of the sheets that look most like a table, however wide they are."""
    rows = max(_read_sheets(source), key=lambda sheet: table_likeness(sheet)[:2], default=[])
    buffer = io.StringIO()
    csv.writer(buffer).writerows(rows)
    return buffer.getvalue().encode()


def _read_sheets(source: InputFile) -> list[list[list[str]]]:
    with suppress(*ZIP_ERRORS), zipfile.ZipFile(source.path) as archive:
        _check_workbook_size(source.name, archive)
    try:
        with source.path.open("rb") as stream, CalamineWorkbook.from_filelike(stream) as book:
            sheets = [book.get_sheet_by_name(name, load_merged_cells=False) for name in book.sheet_names]
            return [
                [list(map(_cell_text, row)) for row in sheet.to_python(skip_empty_area=False)]
                for sheet in sheets
            ]
    except CalamineError as error:
        raise KcdashError(
            f"{source.name} is not a spreadsheet, or is damaged or protected by a password."
        ) from error


def _check_workbook_size(name: str, archive: zipfile.ZipFile) -> None:
    if sum(entry.file_size for entry in archive.infolist()) > MAX_IN_MEMORY_MB * 10**6:
        raise KcdashError(f"{name} unpacks to more than {MAX_IN_MEMORY_MB} MB. Save it as CSV.")
    # A sheet is read as a full grid, so one stray cell in a far corner would exhaust memory.
    for entry in archive.namelist():
        with archive.open(entry) as sheet:
            if corner := _LAST_CELL.search(sheet.read(4096)):
                columns = sum((letter - 64) * 26**place for place, letter in enumerate(corner[1][::-1]))
                if columns * int(corner[2]) > MAX_CELLS:
                    raise KcdashError(f"{name} spans more than {MAX_CELLS:,} cells. Save its table as CSV.")


def _cell_text(cell: object) -> str:
    return f"{cell:.15g}" if isinstance(cell, float) else str(cell)
