"""Numbers and times, as databases, Excel and R write them."""

import re
import unicodedata
from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime, timedelta
from functools import cache, lru_cache
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from kcdash.errors import KcdashError

if TYPE_CHECKING:
    from dateparser.date import DateDataParser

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

# A time of day: 14:05, 14h05 or a final 14.05, perhaps with seconds.
_CLOCK = (
    r"(?P<before>^|^.*?[^\d:+])(?P<hour>\d\d?)(?:[:h](?P<minute>\d\d)(?::(?P<second>\d\d(?:\.\d+)?))?"
    r"|\.(?P<dotted>\d\d)$)(?P<after>.*)"
)
_TWO_READINGS = re.compile(r"(\d\d?)\W+\d\d?\W")
LONGEST_MARK = 40
MOST_UNREADABLE = 20  # each takes a search through every language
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
        if (value := parse_number(text)) is None:
            line = lines[pc.index(_tidy(texts), text).as_py()]
            raise KcdashError(f'Line {line:,} of {file} has "{text[:40]}" where a number belongs.')
        numbers.append(value)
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


def number(text: str) -> float | None:
    """As `parse_number`, but only if it is small enough for a mark or a count."""
    value = parse_number(text) if len(text) <= LONGEST_MARK else None
    return value if value is not None and abs(value) < 1e9 else None


def looks_like_date(text: str) -> bool:
    return bool(_DATE.match(text))


def is_clock_number(text: str) -> bool:
    """Whether the text is a Unix time, in any unit, or an Excel day number with a time of day."""
    value = parse_number(text)
    return value is not None and bool(_unix_unit(value, value) or _is_excel_time(np.array([value])))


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


def read_times(
    blocks: Mapping[str, list[pa.Array]], lines: NDArray[np.int32], file: str, *, lenient: bool = False
) -> Times:
    """Each column of blocks as timestamps. Blocks that are still text are read alike in all columns.

    An unreadable time is an error or, if `lenient`, null and a note.
    """
    left = [block for column in blocks.values() for block in column if block.type != TIMESTAMP]
    texts = pa.chunked_array(left, pa.string()).unique().drop_null()

    def filled(times: pa.Array) -> dict[str, pa.ChunkedArray]:
        return {name: _filled(column, texts, times) for name, column in blocks.items()}

    if not len(texts):
        return Times(filled(pa.array([], TIMESTAMP)), True, [])
    with suppress(pa.ArrowInvalid):
        numbers = pc.replace_substring(texts, ",", ".").cast(pa.float64()).to_numpy()
        if (np.abs(numbers) < 1e19).all():
            times, real = _from_numbers(numbers)
            return Times(filled(times), real, [])

    orders = (
        ["month", "day"] if pc.any(pc.match_substring_regex(texts, r"^\d\d?\W+\d")).as_py() else ["month"]
    )
    if "." in texts[0].as_py()[:3]:  # 01.02.2026 is day first, other things being equal
        orders.reverse()
    readings = {first: _from_dates(texts, first) for first in orders}
    fewest = min(times.null_count for times in readings.values())
    best = {first: filled(times) for first, times in readings.items() if times.null_count == fewest}
    first, notes = min(best, key=lambda first: _jumps(best[first])), []
    if fewest:
        error = _unreadable(texts.filter(readings[first].is_null())[0].as_py(), blocks, lines, file)
        if not lenient:
            raise error
        notes.append(f"{error} Until then, attempts with such a time count as the student's last.")
    if len(best) > 1 and len(differing := texts.filter(pc.not_equal(*readings.values()))):
        notes.append(
            f'Dates such as "{differing[0]}" in {file} are ambiguous, and were read with the {first} first. '
            "If that is wrong, write them as 2026-03-31, and remove and import the file again."
        )
    return Times(best[first], True, notes)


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


def _from_dates(texts: pa.Array, first: str) -> pa.Array:
    """Timestamps in UTC, null where unreadable. `first` is "month" or "day", for dates that could be either.

    The date library is too slow for a million times, so it reads each day once, with a fixed time of day in
    place of the real one. That keeps any AM, PM or zone in its hands.
    """
    clock = pc.extract_regex(texts, _CLOCK)

    def field(name: str) -> NDArray[np.float64]:
        digits = pc.binary_join_element_wise("0", pc.struct_field(clock, name), "")
        return digits.cast(pa.float64()).fill_null(0).to_numpy()

    hour, minute = field("hour"), field("minute") + field("dotted")
    fixed = np.where(clock.is_null(), 0, np.where(hour == 12, 12, 1))
    after = pc.replace_substring_regex(pc.struct_field(clock, "after"), r"^([+-]\d\d)$", r"\1:00")
    stand_in = pc.if_else(pa.array(fixed == 12), "12:00:00", "01:00:00")
    days = pc.coalesce(
        pc.binary_join_element_wise(pc.struct_field(clock, "before"), after, stand_in), texts
    ).dictionary_encode()
    read: list[datetime | None] = []
    for day in days.dictionary.to_pylist():
        read.append(_read_day(day, first) if read.count(None) < MOST_UNREADABLE else None)
    codes = days.indices.to_numpy()
    is_pm = np.array([time is not None and time.hour == 13 for time in read])[codes]
    seconds = (np.where(is_pm, hour % 12, hour) - fixed) * 3600 + minute * 60 + field("second")
    in_utc = [time and time.replace(tzinfo=None) - (time.utcoffset() or timedelta()) for time in read]
    times = np.array(in_utc, "datetime64[us]")[codes] + np.round(seconds * 1e6).astype("timedelta64[us]")
    return pa.array(times, TIMESTAMP, mask=np.isnat(times) | (hour > 24) | (minute > 59))


@lru_cache(maxsize=10_000)
def _read_day(text: str, first: str) -> datetime | None:
    leading = _TWO_READINGS.match(text)
    order = "YMD" if text[:4].isdigit() else "MDY" if leading and first == "month" else "DMY"
    time = _parser(order).get_date_data(text[:100]).date_obj
    # The library tries the other order where the one given fails, which would mix the two in one file.
    fits = time and 1900 <= time.year <= 2200 and (not leading or getattr(time, first) == int(leading[1]))
    return time if fits else None


@cache
def _parser(order: str) -> "DateDataParser":
    from dateparser.date import DateDataParser

    settings = {"PARSERS": ["absolute-time"], "STRICT_PARSING": True, "DATE_ORDER": order}
    return DateDataParser(try_previous_locales=True, settings=settings)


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
