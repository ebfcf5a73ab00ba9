"""A file as people save it gives the same course as the untouched one."""

import csv
import io
import re
import zipfile
from datetime import datetime

import openpyxl
import pytest

from kcdash import Course
from kcdash.store import pseudonyms
from tests.support.datashop import read_rows, simulated_transactions, stored_responses, write_rows

TIME = re.compile(r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d")


def plain(rows, ending="\n"):
    return "".join("\t".join(row) + ending for row in rows)


def quoted(rows, **options):
    text = io.StringIO()
    csv.writer(text, **options).writerows(rows)
    return text.getvalue()


def excel_text(rows):
    wrap = '"{}"'.format
    return plain(
        [[wrap(c.replace('"', '""')) if set(c) & set(',"') else c for c in row] for row in rows], "\r\n"
    )


def r_table(rows):
    header, *body = rows
    header = [
        re.sub(r"\W", ".", name) + (".1" if name in header[:n] else "") for n, name in enumerate(header)
    ]
    numbered = [header, *([str(n), *row] for n, row in enumerate(body, 1))]
    return plain([['"{}"'.format(cell.replace('"', '\\"')) for cell in row] for row in numbered])


def retimed(rows, spell):
    return [[spell(datetime.fromisoformat(c)) if TIME.fullmatch(c) else c for c in row] for row in rows]


def workbook(rows):
    book, data = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["Read me first"])
    sheet = book.create_sheet()
    for row in retimed(rows, lambda time: time):
        sheet.append(row)
    book.save(data)
    return data.getvalue()


def zipped(rows):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        archive.writestr("README.txt", "About this export")
        archive.writestr("__MACOSX/._export.txt", b"\0\5\x16\7")
        archive.writestr("folder/export.txt", plain(rows))
    return data.getvalue()


SPELLINGS = {
    "bare CR": lambda rows: plain(rows, "\r").encode(),
    "Excel text in Windows-1252": lambda rows: excel_text(rows).encode("cp1252"),
    "Excel Unicode text": lambda rows: excel_text(rows).encode("utf-16"),
    "commas with a BOM": lambda rows: quoted(rows).encode("utf-8-sig"),
    "semicolons and day-first dates": lambda rows: quoted(
        retimed(rows, "{:%d.%m.%Y %H:%M:%S}".format), delimiter=";"
    ).encode(),
    "US dates": lambda rows: plain(retimed(rows, "{0.month}/{0.day}/{0:%y %I:%M:%S %p}".format)).encode(),
    "Excel day numbers": lambda rows: plain(
        retimed(rows, lambda time: f"{(time - datetime(1899, 12, 30)).total_seconds() / 86400:.6f}")
    ).encode(),
    "old headers and times": lambda rows: plain(
        [[name.replace(" (", "(") for name in rows[0]], *retimed(rows[1:], "{}.0".format)]
    ).encode(),
    "title and empty rows": lambda rows: plain(
        [["My export"], [""], *rows[:9], [""] * 30, *rows[9:], []]
    ).encode(),
    "other case": lambda rows: plain(
        [[re.sub(r"^[^(]+", lambda m: m[0].upper(), c) for c in rows[0]], *rows[1:]]
    ).encode(),
    "trailing tabs trimmed": lambda rows: re.sub(r"\t+\n", "\n", plain(rows)).encode(),
    "header repeated": lambda rows: plain([*rows[:20], rows[0], *rows[20:]]).encode(),
    "newest first": lambda rows: plain([rows[0], *rows[:0:-1]]).encode(),
    "R's write.table": lambda rows: r_table(rows).encode(),
    "xlsx": workbook,
    "zip": zipped,
}


@pytest.fixture(scope="module")
def originals(tmp_path_factory):
    """The rows of each kind of export, and the responses that they hold."""
    folder = tmp_path_factory.mktemp("originals")
    course, transactions = Course(folder / "course.duckdb", create=True), simulated_transactions()
    course.import_files([write_rows(folder / "tx.txt", transactions)])
    course.exports.write("Skills", "student-step", folder / "steps.txt")
    real_ids = {pseudonym: name for name, pseudonym in pseudonyms.for_export(course.store).items()}
    steps = [[real_ids.get(cell, cell) for cell in row] for row in read_rows(folder / "steps.txt")]
    return {"transactions": transactions, "steps": steps}, stored_responses(course)


@pytest.mark.parametrize(
    ("kind", "spelling"),
    [("transactions", name) for name in SPELLINGS]
    + [("steps", name) for name in ("Excel text in Windows-1252", "newest first", "R's write.table", "xlsx")],
)
def test_loads_like_the_original(course, tmp_path, originals, kind, spelling):
    rows, expected = originals
    (tmp_path / "saved").write_bytes(SPELLINGS[spelling](rows[kind]))
    course.import_files([tmp_path / "saved"])
    assert stored_responses(course) == expected


def test_ids_stay_as_typed(originals):
    assert {key[0] for key in originals[1]} == {"007", "7", "NA", "Zoë"}
    assert {key[2] for key in originals[1]} == {"007", "1.10", "NA"}
