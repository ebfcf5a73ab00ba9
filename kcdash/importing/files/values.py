"""Numbers and times, as databases, Excel and R write them."""

import re
import unicodedata
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from typing import NamedTuple

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from kcdash.errors import KcdashError

TIMESTAMP = pa.timestamp("us")
_EXCEL_ERRORS = ["#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!"]
MISSING = pa.array(
    ["", ".", "-", "NA", "N/A", "n/a", "NaN", "nan", "NaT", "NULL", "null", "None", "\\N", *_EXCEL_ERRORS]
)
_DATE = re.compile(
    r"\d{1,4}([-/]|\. ?)\d{1,2}\1\d{2,4}|\d{4}[-/.]\d{1,2}[-/.]\d"
    r"|(\w+,? )?(\d{1,2}[- ])?(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
    r"[- ](\d{1,2},? )?\d{2,4}",
    re.IGNORECASE,
)
# What Excel leaves of a time that had fractions of a second: its minutes and seconds.
_CUT_TIME = r"^\d\d?:\d\d[.,]\d+$"

# Written with every separator as a space, as `_READ_DATES` makes them.
_CLOCKS = ("%H:%M", "%H:%M:%S", "%H:%M:%S.%f", "%I:%M %p", "%I:%M:%S %p", "")
_PLAIN_DATES = ("%Y %m %d", "%d %b %y", "%d %b %Y", "%b %d %Y", "%d %B %Y", "%B %d %Y", "%A %B %d %Y")
_ORDERS = {"month": ("%m %d %y", "%m %d %Y"), "day": ("%d %m %y", "%d %m %Y")}
_READ_DATES = r"""
    SELECT CASE WHEN year(time) BETWEEN 1900 AND 2200 THEN time END FROM (
        SELECT CASE
            WHEN regexp_matches(text, '^\d{4}-\d') THEN try_cast(text AS TIMESTAMPTZ)::TIMESTAMP
            ELSE try_strptime(regexp_replace(
                regexp_replace(text, '^(\d+)\.\s?(\d+)\.', '\1 \2 '), '[-/,\s\pZ]+', ' ', 'g'), $formats)
        END AS time FROM texts)"""
_EXCEL_DAYS = (20_000, 80_000)  # 1954 to 2119
_EXCEL_DAY_OF_1970 = 25_569


class Times(NamedTuple):
    columns: dict[str, pa.ChunkedArray]
    real: bool  # False for numbers that only give an order
    notes: list[str]


def as_numbers(texts: pa.Array, lines: NDArray[np.int32], file: str) -> pa.Array:
    """The texts as floats, null where missing. `lines` and `file` are for the message about a bad one."""
    with suppress(pa.ArrowInvalid):
        return _without_missing(texts).cast(pa.float64())
    coded = _tidy(texts).dictionary_encode()
    numbers = []
    for text in coded.dictionary.to_pylist():
        if (number := parse_number(text)) is None:
            line = lines[pc.index(_tidy(texts), text).as_py()]
            raise KcdashError(f'Line {line:,} of {file} has "{text[:40]}" where a number belongs.')
        numbers.append(number)
    return pa.array(numbers, pa.float64()).take(coded.indices)


def parse_number(text: str) -> float | None:
    """With a decimal point or a decimal comma, and with or without a mark between thousands."""
    digits = re.sub(r"[\s'’]", "", unicodedata.normalize("NFKC", text))
    whole, mark, fraction = re.fullmatch(r"(.*?)(?:([.,])(\d*))?", digits, re.DOTALL).groups("")  # type: ignore[union-attr]
    if mark and mark in whole:
        whole, fraction = digits, ""
    with suppress(ValueError):
        return float(re.sub(r"[.,](?=\d{3}\b)", "", whole) + (f".{fraction}" if fraction else ""))
    return None


def looks_like_date(text: str) -> bool:
    return bool(_DATE.match(text))


def is_clock_number(text: str) -> bool:
    """Whether the text is a Unix time, in any unit, or an Excel day number with a time of day."""
    number = parse_number(text)
    return number is not None and bool(_unix_unit(number, number) or _is_excel_time(np.array([number])))


def cut_time(column: list[pa.Array]) -> str | None:
    """The first cell such as `18:00.0` in a column's blocks, if it has one."""
    for block in column:
        if block.type != TIMESTAMP and len(cut := block.filter(pc.match_substring_regex(block, _CUT_TIME))):
            return cut[0].as_py()
    return None


def as_timestamps_if_iso(texts: pa.Array) -> pa.Array:
    """Timestamps if all are in ISO form. Otherwise text: it takes the whole file to tell day from month."""
    with suppress(pa.ArrowInvalid):
        return _without_missing(texts).cast(TIMESTAMP)
    return _tidy(texts)


def read_times(blocks: Mapping[str, list[pa.Array]], lines: NDArray[np.int32], file: str) -> Times:
    """Each column of blocks as timestamps. Blocks that are still text are read alike in all columns."""
    left = [block for column in blocks.values() for block in column if block.type != TIMESTAMP]
    texts = pa.chunked_array(left, pa.string()).unique().drop_null()
    if not len(texts):
        return Times(
            {name: _filled(column, texts, pa.array([], TIMESTAMP)) for name, column in blocks.items()},
            True,
            [],
        )
    with suppress(pa.ArrowInvalid):
        numbers = pc.replace_substring(texts, ",", ".").cast(pa.float64()).to_numpy()
        if (np.abs(numbers) < 1e19).all():
            times, real = _from_numbers(numbers)
            return Times({name: _filled(column, texts, times) for name, column in blocks.items()}, real, [])

    has_two_readings = pc.any(pc.match_substring_regex(texts, r"^\d\d?\W+\d")).as_py()
    orders = _ORDERS if has_two_readings else {"month": ()}
    readings = {first: _from_dates(texts, dates) for first, dates in orders.items()}
    if "." in texts[0].as_py()[:3]:  # 01.02.2026 is day first, other things being equal
        readings = dict(reversed(readings.items()))
    complete = {
        first: {name: _filled(column, texts, times) for name, column in blocks.items()}
        for first, times in readings.items()
        if not times.null_count
    }
    if not complete:
        best = min(readings.values(), key=lambda times: times.null_count)
        raise _unreadable(texts.filter(best.is_null())[0].as_py(), blocks, lines, file)
    first = min(complete, key=lambda first: _jumps(complete[first]))
    notes = []
    if len(complete) > 1 and len(differing := texts.filter(pc.not_equal(*readings.values()))):
        notes.append(
            f'Dates such as "{differing[0]}" in {file} are ambiguous, and were read with the {first} first. '
            "If that is wrong, write them as 2026-03-31 and import the file again."
        )
    return Times(complete[first], True, notes)


def _without_missing(texts: pa.Array) -> pa.Array:
    return pc.if_else(pc.is_in(texts, MISSING), None, texts)


def _tidy(texts: pa.Array) -> pa.Array:
    return _without_missing(pc.utf8_trim_whitespace(texts))


def _filled(column: list[pa.Array], texts: pa.Array, times: pa.Array) -> pa.ChunkedArray:
    """The column as timestamps, where `times[i]` is what `texts[i]` means."""
    left = pa.chunked_array([block for block in column if block.type != TIMESTAMP], pa.string())
    read, filled = times.take(pc.index_in(left, texts)).combine_chunks(), []
    for block in column:
        if block.type != TIMESTAMP:
            block, read = read[: len(block)], read[len(block) :]
        filled.append(block)
    return pa.chunked_array(filled, TIMESTAMP)


def _from_numbers(numbers: NDArray[np.float64]) -> tuple[pa.Array, bool]:
    """Unix time in any unit, Excel's day numbers, or else a mere order."""
    if _is_excel_time(numbers):
        seconds, real = np.round((numbers - _EXCEL_DAY_OF_1970) * 86_400), True
    elif unit := _unix_unit(numbers.min(), numbers.max()):
        seconds, real = numbers / unit, True
    else:
        seconds, real = np.unique(numbers, return_inverse=True)[1].astype(float), False
    return pa.array(np.round(seconds * 1e6).astype(np.int64), TIMESTAMP), real


def _is_excel_time(numbers: NDArray[np.float64]) -> bool:
    return bool(_EXCEL_DAYS[0] < numbers.min() and numbers.max() < _EXCEL_DAYS[1] and (numbers % 1).any())


def _unix_unit(low: float, high: float) -> float | None:
    """The ticks in a second, if numbers in this range can be Unix times of 1989 to 2128."""
    return next((unit for unit in (1, 1e3, 1e6, 1e9) if low / unit > 6e8 and high / unit < 5e9), None)


@cache
def _memory_database() -> duckdb.DuckDBPyConnection:
    """Opening one takes longer than reading the dates of a small file."""
    return duckdb.connect()


def _from_dates(texts: pa.Array, dates: tuple[str, ...]) -> pa.Array:
    formats = [f"{date} {clock}".strip() for date in (*dates, *_PLAIN_DATES) for clock in _CLOCKS]
    with _memory_database().cursor() as db:
        db.register("texts", pa.table({"text": texts}))
        db.execute("SET TimeZone = 'UTC'")
        return db.sql(_READ_DATES, params={"formats": formats}).to_arrow_table()[0].combine_chunks()


def _jumps(columns: Mapping[str, pa.ChunkedArray]) -> float:
    """The total distance between consecutive times. It is larger when days are mistaken for months."""
    return sum(
        np.abs(np.diff(times.drop_null().to_numpy().astype(float))).sum() for times in columns.values()
    )


def _unreadable(
    text: str, blocks: Mapping[str, list[pa.Array]], lines: NDArray[np.int32], file: str
) -> KcdashError:
    columns = (pa.chunked_array([block.cast(pa.string()) for block in column]) for column in blocks.values())
    row = min(row for column in columns if (row := pc.index(column, text).as_py()) >= 0)
    return KcdashError(
        f'Line {lines[row]:,} of {file} has the time "{text[:40]}", which is unreadable or unlike the rest: '
        "write times as 2026-03-31 14:05:00."
    )
