"""How a table was saved: its delimiter, its header row and what its quotes mean."""

import csv
import io
import re
from collections.abc import Iterable
from itertools import islice
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from _csv import Reader

DELIMITERS = "\t,;|"
SAMPLE_ROWS = 40
_HEADER_WORDS = {"problemname", "stepname", "stepid", "anonstudentid", "student", "studentid", "question"}

_QUOTED = rb'"[^"]*+(?:""[^"]*+)*+"'
# Every quote belongs to a cell that is wrapped in quotes from one delimiter to the next.
_WELL_QUOTED = re.compile(rb'(?:[^"]++|(?<![^\t,;|\r\n])' + _QUOTED + rb" *+(?![^\t,;|\r\n]))*+")
_WELL_QUOTED_TABS = re.compile(rb'(?:[^"]++|(?<![^\t\r\n])' + _QUOTED + rb"(?![^\t\r\n]))*+")

csv.field_size_limit(2**31 - 1)


def header_key(name: str) -> str:
    """Equal for headers that differ only in case, spaces and punctuation."""
    return re.sub(r"[\W_]+", "", name.casefold())


def records(text: str, delimiter: str, *, quoted: bool, strict: bool = False) -> "Reader":
    return csv.reader(
        io.StringIO(text, newline=None),
        delimiter=delimiter,
        quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
        skipinitialspace=quoted,
        strict=strict,
    )


def header_row(rows: list[list[str]]) -> int:
    """The index of the header, which titles and empty rows may precede."""
    reach = {
        index: max(column for column, cell in enumerate(row, 1) if cell.strip())
        for index, row in enumerate(rows[:SAMPLE_ROWS])
        if sum(bool(cell.strip()) for cell in row) > 1
    }
    if not reach:
        return next((index for index, row in enumerate(rows) if "".join(row).strip()), 0)
    usual = sorted(reach.values())[len(reach) // 2]
    widest = 0
    for index, cells in reach.items():
        # One such word alone may be a value, unless its row is the first to reach so far.
        if _header_words(rows[index]) >= (1 if cells > widest else 2):
            return index
        widest = max(widest, cells)
    return next(index for index in reach if reach[index] >= 0.75 * usual)


def table_likeness(rows: list[list[str]]) -> tuple[bool, float, int]:
    """Highest for the delimiter, or the sheet, that gives a real table."""
    header, *body = rows[header_row(rows) : SAMPLE_ROWS] or [[]]
    if len(header) < 2:
        return False, 0, 0
    return (
        _header_words(header) > 0,
        sum(len(row) == len(header) for row in body) / max(len(body), 1),
        len(header),
    )


def find_delimiter(head: str) -> str:
    return max(DELIMITERS, key=lambda mark: table_likeness(sample(head, mark, quoted=True)))


def sample(head: str, delimiter: str, *, quoted: bool) -> list[list[str]]:
    return list(islice(records(head, delimiter, quoted=quoted), SAMPLE_ROWS))


def escapes_quotes(blocks: Iterable[bytes]) -> bool:
    """Whether quotes inside cells are written `\\"`, as R's write.table does."""
    odd = next((block for block in blocks if b'\\"' in block and not _WELL_QUOTED.fullmatch(block)), None)
    return odd is not None and bool(_WELL_QUOTED.fullmatch(odd.replace(b'\\"', b'""')))


def tabs_are_quoted(blocks: Iterable[bytes], width: int) -> bool:
    """Whether the quotes of a tab-separated file wrap its cells. In DataShop's own they are plain text."""
    wraps = needed = bare_comma = False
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
    """A cell that really runs over two lines leaves one of them with half of the row's tabs at most."""
    tabs = (line.count(b"\t") for line in block.splitlines() if b'"' in line)
    return all((width - 1) / 2 < number < width for number in tabs)


def _header_words(row: list[str]) -> int:
    return len(_HEADER_WORDS.intersection(map(header_key, row)))
