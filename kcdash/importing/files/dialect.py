"""How a table was saved: its delimiter, its header row and what its quotes mean.

The library sniffers were tried in its place, and fail on files that users have. `csv.Sniffer` takes the wrong
delimiter for some of DataShop's own exports and for CSVs with quoted semicolons, and finds none under a title
row. DuckDB's fails on title rows, on rows whose trailing tabs were trimmed, and on the quotation marks that
DataShop writes as plain text. The parsing itself is left to Arrow and to the `csv` module.
"""

import csv
import io
import re
from collections.abc import Iterable
from itertools import compress, count, islice
from statistics import median_high
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from _csv import Reader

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


def header_key(name: str) -> str:
    """Equal for headers that differ only in case, spaces and punctuation."""
    return _NO_LETTER_OR_DIGIT.sub("", name.casefold())


def records(text: str, delimiter: str, *, quoted: bool, strict: bool = False) -> "Reader":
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
    return max(marks, key=lambda mark: table_likeness(sample(head, mark, quoted=True)))


def sample(head: str, delimiter: str, *, quoted: bool) -> list[list[str]]:
    """The first rows of a file's beginning."""
    return list(islice(records(head, delimiter, quoted=quoted), SAMPLE_ROWS))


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
