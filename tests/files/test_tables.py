import csv
import io
from datetime import datetime

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from kcdash import KcdashError
from kcdash.importing.files import tables
from kcdash.importing.files.input_file import InputFile
from kcdash.importing.files.scan import Wanted, scan
from kcdash.importing.files.tables import TableFile, read_small_table
from kcdash.importing.files.values import parse_number, read_times
from kcdash.spreadsheet import csv_bytes

HEADER = ["Student", "Question", "Answer"]
with_files = settings(max_examples=100, suppress_health_check=[HealthCheck.function_scoped_fixture])


@pytest.fixture
def source(tmp_path):
    def write(data, encoding=None):
        (tmp_path / "table").write_bytes(data)
        return TableFile(InputFile("table", None, tmp_path / "table", stated_encoding=encoding))

    return write


def rows_of(letters):
    cell = st.text(st.sampled_from(letters), max_size=4).map(str.strip)
    return st.lists(st.tuples(st.just("id"), cell, cell).map(list), min_size=1, max_size=6)


def scanned(file):
    coded = scan(file, Wanted(0, {"all": [0, 1, 2]}, {})).text["all"]
    return [list(coded.values[code]) for code in coded.codes]


@with_files
@given(
    rows=rows_of('aé",;\t\n '),
    delimiter=st.sampled_from(",;"),
    encoding=st.sampled_from(["utf-8", "cp1252", "utf-16"]),
)
def test_any_csv_reads_back(source, monkeypatch, rows, delimiter, encoding):
    monkeypatch.setattr(tables, "BLOCK_BYTES", 64)
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows([HEADER, *rows])
    file = source(text.getvalue().encode(encoding), encoding)
    assert read_small_table(file).rows == scanned(file) == rows


@with_files
@given(rows=rows_of('a""#\\,'))
def test_literal_quotes_never_merge_or_drop_rows(source, rows):
    file = source("".join("\t".join(row) + "\n" for row in [HEADER, *rows]).encode())
    assert len(read_small_table(file).rows) == len(scanned(file)) == len(rows)


@pytest.mark.parametrize(
    ("lines", "rows"),
    [
        ('1\t"open\tx\n2\tclose"\ty', [["1", '"open', "x"], ["2", 'close"', "y"]]),
        ('1\t"a, b"\tc, d', [["1", '"a, b"', "c, d"]]),
        ('1\t"a, b"\t"say ""hi"""', [["1", "a, b", 'say "hi"']]),
        ('1\t"two\nlines"\tc, d\n2\te\tf', [["1", "two\nlines", "c, d"], ["2", "e", "f"]]),
    ],
)
def test_quotes_between_tabs_are_text_unless_a_spreadsheet_wrote_them(source, lines, rows):
    file = source(("\t".join(HEADER) + "\n" + lines).encode())
    assert read_small_table(file).rows == scanned(file) == rows


def test_the_encoding_may_show_only_far_into_a_file(source):
    file = source(("Student,Answer\n" + "1,plain\n" * 140_000 + "2,café").encode("cp1252"))
    assert read_small_table(file).rows[-1] == ["2", "café"]


def test_a_value_that_reads_like_a_header_is_not_taken_for_one(source):
    assert read_small_table(source(b"user,kind\n1,lecture\n2,question\n")).header == ["user", "kind"]


def test_a_stray_cell_in_a_far_corner_of_a_workbook_is_refused(source):
    book, data = openpyxl.Workbook(), io.BytesIO()
    book.active["A1"] = book.active["ZZ100000"] = "x"
    book.save(data)
    with pytest.raises(KcdashError, match="spans more than"):
        read_small_table(source(data.getvalue()))


def test_formulas_are_guarded_and_read_back(source):
    rows = [["=SUM(A1)", "-5"], ["@x", "-x + 1"]]
    data = csv_bytes(pd.DataFrame(rows, columns=HEADER[:2]))
    assert data.decode("utf-8-sig").splitlines()[1:] == ["'=SUM(A1),-5", "'@x,'-x + 1"]
    assert read_small_table(source(data)).rows == rows


@pytest.mark.parametrize(
    ("text", "number"),
    [("1,5", 1.5), ("1.234,5", 1234.5), ("1,234,567", 1234567), ("1 200", 1200), ("x", None)],
)
def test_numbers(text, number):
    assert parse_number(text) == number


def times(*texts):
    return read_times({"time": [pa.array(texts)]}, np.arange(len(texts)) + 2, "table")


@pytest.mark.parametrize(
    "text",
    [
        "3/31/26 14:05",
        "31/03/2026 14:05:00",
        "31-Mar-26 2:05 PM",
        "March 31, 2026 14:05",
        "2026-03-31T16:05:00+02:00",
    ],
)
def test_dates(text):
    assert times(text).columns["time"].to_pylist() == [datetime(2026, 3, 31, 14, 5)]


def test_ambiguous_dates_take_the_calmer_reading_and_say_so():
    read = times("01/02/2026 9:00", "02/02/2026 9:00", "03/02/2026 9:00")
    assert [(time.month, time.day) for time in read.columns["time"].to_pylist()] == [(2, 1), (2, 2), (2, 3)]
    assert "read with the day first" in read.notes[0]


def test_dates_in_both_orders_are_refused_by_line():
    with pytest.raises(KcdashError, match='Line 4 of table has the time "13/01/2026'):
        times("01/13/2026", "01/14/2026", "13/01/2026")
