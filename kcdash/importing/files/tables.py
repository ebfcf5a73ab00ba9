"""Tables in any of the spellings that DataShop, Excel and R give them.

A file is cut into blocks of whole rows here, and not by Arrow's streaming reader, since Arrow can neither pad
a short row nor say on which line a cell stood. Messages about a bad cell name its line.
"""

import codecs
import csv
import io
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from kcdash.errors import KcdashError
from kcdash.importing.files import dialect, workbook
from kcdash.importing.files.dialect import header_key
from kcdash.importing.files.input_file import InputFile
from kcdash.spreadsheet import unguard

BLOCK_BYTES = 1 << 23
HEAD_BYTES = 1 << 18
JUDGED_ROWS = 2000
LONGEST_ROW_MB = 64


class Columns:
    header: list[str]

    def column(self, *names: str) -> int | None:
        """The first column with one of these names, whatever its case, spaces and dots."""
        return next((self._keys[key] for key in map(header_key, names) if key in self._keys), None)

    @cached_property
    def _keys(self) -> dict[str, int]:
        return {header_key(name): column for column, name in reversed(list(enumerate(self.header)))}


@dataclass
class Table(Columns):
    header: list[str]
    rows: list[list[str]]  # as long as the header; empty rows are left out


def read_small_table(file: "TableFile") -> Table:
    """All the rows at once, for KC files and question tables."""
    file.source.check_size()
    rows = (row for line, block in file.body() for _, row in file.parse(line, block))
    kept = (row for row in rows if "".join(row).strip() and row != file.header)
    return Table(file.header, [[*map(unguard, row), *[""] * (len(file.header) - len(row))] for row in kept])


class TableFile(Columns):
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
        self.delimiter = dialect.find_delimiter(self.head) if self._sheet is None else ","
        rows = dialect.sample(self.head, self.delimiter, quoted=True)
        self._title_rows = dialect.header_row(rows)
        header, *self.preview = rows[self._title_rows :] or [[]]
        self.header = [name.strip() for name in header]
        literal = dialect.sample(self.head, self.delimiter, quoted=False)[self._title_rows :] or [[]]
        self._wraps_header = any(name.startswith('"') for name in literal[0])
        # R's write.table leaves its row numbers without a header.
        numbered = [len(row) == len(header) + 1 and row[0].isdigit() for row in self.preview[:3]]
        if self._wraps_header and numbered and all(numbered):
            self.header.insert(0, "")

    @cached_property
    def first_cells(self) -> dict[str, list[str]]:
        """Each named column's cells in the first rows, by which to judge what it holds."""
        reader = dialect.records(self.head, self.delimiter, quoted=True)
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
            or dialect.tabs_are_quoted(self._blocks(paired=True), len(self.header))
        )

    def body(self) -> Iterator[tuple[int, bytes]]:
        """Blocks of whole rows, each with the number of its first line."""
        escaped = self._wraps_header and dialect.escapes_quotes(self._blocks(paired=True))
        line = 1
        for block in self._blocks(paired=self.quoted):
            if line == 1:
                lines = block.splitlines(keepends=True)
                reader = dialect.records(block.decode(errors="replace"), self.delimiter, quoted=self.quoted)
                for _ in range(self._title_rows + 1):
                    next(reader, None)
                block, line = b"".join(lines[reader.line_num :]), reader.line_num + 1
            yield line, block.replace(b'\\"', b'""') if escaped else block
            line += block.count(b"\n") or block.count(b"\r")

    def parse(self, line: int, block: bytes) -> Iterator[tuple[int, list[str]]]:
        """A block's rows with their line numbers. A row may be shorter than the header, but not longer."""
        width = len(self.header)
        reader = dialect.records(self._text(block), self.delimiter, quoted=self.quoted, strict=True)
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
    rows = max(workbook.read_sheets(source), key=lambda sheet: dialect.table_likeness(sheet)[:2], default=[])
    buffer = io.StringIO()
    csv.writer(buffer).writerows(rows)
    return buffer.getvalue().encode()
