"""One pass over a table of any size, keeping only the wanted columns, with text as integer codes.

Arrow parses each block of rows. A block that it cannot take whole goes through the `csv` module instead.
"""

import os
import re
import unicodedata
from collections import deque
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from enum import Enum
from functools import cache
from typing import Generic, TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
from numpy.typing import NDArray

from kcdash.errors import KcdashError
from kcdash.importing.files.tables import TableFile
from kcdash.importing.files.values import TIMESTAMP, as_numbers, as_timestamps_if_iso
from kcdash.progress import Progress, silent

T = TypeVar("T", bound=Hashable)
U = TypeVar("U", bound=Hashable)
THREADS = min(os.cpu_count() or 1, 8)


class Oddity(Enum):
    """What can be amiss with a row that does not stop the reading. Each value is a note about such rows."""

    UNANCHORED = "left out {} without a student."  # they hold something, but not the anchor
    SHORT = "took the cells missing at the end of {} as empty."
    # As Excel makes of a stray quote.
    SWALLOWING = "a cell in {} seems to hold further rows, which are lost. Use the untouched export."


@dataclass(frozen=True)
class Coded(Generic[T]):
    """Row r holds `values[codes[r]]`."""

    codes: NDArray[np.int32]
    values: list[T]

    def map(self, convert: Callable[[T], U]) -> "Coded[U]":
        """Convert each distinct value once. Values that become equal share a code."""
        index: dict[U, int] = {}
        codes = [index.setdefault(convert(value), len(index)) for value in self.values]
        return Coded(np.array(codes, np.int32)[self.codes], list(index))

    def per_row(self, convert: Callable[[T], int], dtype: type = np.int32) -> np.ndarray:
        """Shape (rows,): each row's value, converted."""
        return np.array([convert(value) for value in self.values], dtype)[self.codes]


@dataclass(frozen=True)
class Wanted:
    """Column numbers by role. None stands for a column that the file lacks."""

    anchor: int  # rows that leave it empty, or repeat its header, are passed over
    text: Mapping[str, Sequence[int | None]]  # each group of columns is coded as one
    times: Mapping[str, Sequence[int]]  # one column, a date's and a clock's, or none
    numbers: Mapping[str, int | None] = field(default_factory=dict)

    @property
    def columns(self) -> list[int]:
        groups = [[self.anchor], *self.text.values(), *self.times.values(), self.numbers.values()]
        return sorted({column for group in groups for column in group if column is not None})


@dataclass
class Scan:
    lines: NDArray[np.int32]  # the line of the file on which each row starts
    text: dict[str, Coded[tuple[str, ...]]]
    times: dict[str, list[pa.Array]]  # block by block: timestamps, or text still to be made out
    numbers: dict[str, pa.ChunkedArray]
    odd_lines: dict[Oddity, list[int]]


@dataclass
class _Block:
    lines: NDArray[np.int32]
    arrays: dict[str, pa.Array]
    odd_lines: dict[Oddity, list[int]]


def scan(file: TableFile, wanted: Wanted, progress: Progress = silent) -> Scan:
    """The wanted columns of every row that has an anchor, in the file's order."""
    indexes: dict[str, dict[str, int]] = {name: {} for name in wanted.text}
    blocks = []
    for block in _read_blocks(file, wanted, progress):
        for name, index in indexes.items():
            local = block.arrays[name]
            codes = [index.setdefault(value, len(index)) for value in local.dictionary.to_pylist()]
            block.arrays[name] = np.array(codes, np.int32)[local.indices.to_numpy()]
        blocks.append(block)

    def gather(name: str) -> list[pa.Array]:
        return [block.arrays.pop(name) for block in blocks]

    return Scan(
        lines=np.concatenate([block.lines for block in blocks]),
        text={
            name: _as_cells(Coded(np.concatenate(gather(name)), list(index)))
            for name, index in indexes.items()
        },
        times={name: gather(name) for name in wanted.times},
        numbers={name: pa.chunked_array(gather(name)) for name in wanted.numbers},
        odd_lines={
            kind: [line for block in blocks for line in block.odd_lines.get(kind, ())] for kind in Oddity
        },
    )


def _as_cells(joined: Coded[str]) -> Coded[tuple[str, ...]]:
    """Split each group into cells. Those that differ only in no-break spaces or Unicode form become one."""
    spellings: dict[str, str] = {}

    @cache
    def first_spelling(cell: str) -> str:
        return spellings.setdefault(unicodedata.normalize("NFC", cell).replace("\xa0", " "), cell)

    return joined.map(lambda cells: tuple(first_spelling(cell.strip()) for cell in cells.split("\0")))


def _read_blocks(file: TableFile, wanted: Wanted, progress: Progress) -> Iterator[_Block]:
    pending: deque[Future[_Block]] = deque()
    read = 0
    with ThreadPoolExecutor(THREADS) as pool:
        for line, block in file.body():
            progress(min(read / file.size, 1), f"Reading {file.name}")
            read += len(block)
            pending.append(pool.submit(_read_block, file, wanted, line, block))
            if len(pending) > THREADS:
                yield pending.popleft().result()
        yield from (future.result() for future in pending)


def _read_block(file: TableFile, wanted: Wanted, line: int, block: bytes) -> _Block:
    if (zero := block.find(b"\0")) >= 0:
        line += len(block[: zero + 1].splitlines()) - 1
        raise KcdashError(f"Line {line:,} of {file.name} holds a zero byte, so the file may be damaged.")
    odd_lines: dict[Oddity, list[int]] = {}
    table = _parse_regular(file, wanted.columns, line, block)
    if table is None:
        table, odd_lines = _parse_irregular(file, wanted.columns, line, block)
    anchor = pc.utf8_trim_whitespace(table[str(wanted.anchor)])
    passed_over = pc.is_in(anchor, pa.array(["", file.header[wanted.anchor]]))
    if pc.any(passed_over).as_py():
        bare = table.filter(pc.equal(anchor, ""))
        filled = pc.match_substring_regex(pc.binary_join_element_wise(*bare.columns[:-1], ""), r"\S")
        odd_lines[Oddity.UNANCHORED] = bare["line"].filter(filled).to_pylist()
        table = table.filter(pc.invert(passed_over))
    lines = table["line"].to_numpy()

    def column(number: int | None) -> pa.Array:
        return pa.repeat("", len(table)) if number is None else table[str(number)].combine_chunks()

    arrays = {}
    for name, parts in wanted.times.items():
        if parts:
            texts = (
                column(parts[0]) if len(parts) == 1 else pc.binary_join_element_wise(*map(column, parts), " ")
            )
            arrays[name] = as_timestamps_if_iso(texts)
        else:
            arrays[name] = pa.nulls(len(table), TIMESTAMP)
    for name, at in wanted.numbers.items():
        arrays[name] = (
            pa.nulls(len(table), pa.float64()) if at is None else as_numbers(column(at), lines, file.name)
        )
    for name, group in wanted.text.items():
        arrays[name] = pc.binary_join_element_wise(*map(column, group or [None]), "\0").dictionary_encode()
    return _Block(lines, arrays, odd_lines)


def _parse_regular(file: TableFile, columns: list[int], line: int, block: bytes) -> pa.Table | None:
    """Parse with Arrow. None unless each line of the block is one whole row."""
    quoted = file.quoted and b'"' in block
    if quoted and re.search(re.escape(file.delimiter.encode()) + b' +"', block):
        return None
    names = [str(column) for column in columns]
    try:
        table = pyarrow.csv.read_csv(
            pa.py_buffer(block),
            pyarrow.csv.ReadOptions(
                column_names=[str(n) for n in range(len(file.header))],
                use_threads=False,
                block_size=len(block) + 1,
            ),
            pyarrow.csv.ParseOptions(
                delimiter=file.delimiter, quote_char='"' if quoted else False, ignore_empty_lines=False
            ),
            pyarrow.csv.ConvertOptions(include_columns=names, column_types=dict.fromkeys(names, pa.string())),
        )
    except pa.ArrowInvalid:
        return None
    if quoted and (len(table) != len(block.splitlines()) or block.count(b'"') % 2):
        return None
    return table.append_column("line", pa.array(np.arange(line, line + len(table), dtype=np.int32)))


def _parse_irregular(
    file: TableFile, columns: list[int], line: int, block: bytes
) -> tuple[pa.Table, dict[Oddity, list[int]]]:
    """Parse with the `csv` module, which allows short rows and cells of several lines."""
    rows = [(number, row) for number, row in file.parse(line, block) if "".join(row).strip()]
    table = {
        str(column): pa.array([row[column] if column < len(row) else "" for _, row in rows], pa.string())
        for column in columns
    }
    table["line"] = pa.array([number for number, _ in rows], pa.int32())
    width, texts = len(file.header), ((number, "".join(row)) for number, row in rows)
    return pa.table(table), {
        Oddity.SHORT: [number for number, row in rows if len(row) < width],
        Oddity.SWALLOWING: [
            number for number, text in texts if "\n" in text and text.count("\t") >= width - 1
        ],
    }
