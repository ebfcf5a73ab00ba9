"""Damaged files either load or fail with one of our own messages. KCDASH_FUZZ_RUNS makes it a long run."""

import io
import os
import random
import re
import zipfile
from contextlib import suppress

import pytest

from kcdash import KcdashError
from tests.datashop.test_spellings import excel_text, plain, quoted, workbook, zipped
from tests.support.datashop import KC_EXPORT_HEADER, STEP_HEADER, simulated_transactions

RUNS = int(os.environ.get("KCDASH_FUZZ_RUNS", 12))
CELL = re.compile(rb'[^\t\r\n,;<>"]+')
TROUBLE = [
    *(b'"', b"\t", b"\n", b"\r", b",", b";", b"\0", b"\xff", b"\xef\xbb\xbf", b"~~", b"(", b")", b"\\", b" "),
    *(
        b"nan",
        b"inf",
        b"-1",
        b"1e999",
        b"9" * 25,
        b"0000-00-00",
        b"0001-01-01",
        b"9999-12-31",
        b"13/13/13",
        b"KC ()",
        b"Step ID",
        b"\xed\xa0\x80",
    ),
]
TRANSACTIONS = simulated_transactions(students=2, views=2)
STEPS = [
    ["Row", *STEP_HEADER, "First Transaction Time", "Incorrects", "KC (a)"],
    *(
        [str(n), f"s{n // 3}", "Unit 1", f"p{n % 3}", "1", "x", "hint", f"1/{n + 1}/26 9:00", "2", "k~~l"]
        for n in range(6)
    ),
]
KCS = [[*KC_EXPORT_HEADER, "KC (a)"], *([f"id{n}", "(Unit) 1", f"p{n}", "x", "1", "k"] for n in range(4))]
ANSWERS = [
    ["user", "item", "score", "time"],
    *([f"s{n // 2}", f"p{n % 2}", "1", f"176722566{n}"] for n in range(5)),
]
FILES = {
    "transactions": plain(TRANSACTIONS).encode(),
    "transactions from Excel": excel_text(TRANSACTIONS).encode("utf-16"),
    "steps": quoted(STEPS).encode(),
    "steps in a zip": zipped(STEPS),
    "steps in a workbook": workbook(STEPS),
    "KC export": plain(KCS).encode(),
    "plain table": quoted(ANSWERS, delimiter=";").encode(),
}


def damaged(data, chance):
    if data.startswith(b"PK") and chance.random() < 0.7:
        return damaged_inside(data, chance)
    for _ in range(chance.randint(1, 3)):
        start, end = chance.choice([cell.span() for cell in CELL.finditer(data)] or [(0, 0)])
        if chance.random() < 0.5:
            start = chance.randrange(len(data) + 1)
            end = start + chance.choice([0, 0, 1, 5, 20, len(data) // 2])
        data = (
            data[:start]
            + chance.choice([*TROUBLE, b"", data[start:end] * 2, chance.randbytes(4)])
            + data[end:]
        )
    return data


def damaged_inside(data, chance):
    result = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as old, zipfile.ZipFile(result, "w") as new:
        for name in old.namelist():
            holds_table = name.endswith(("export.txt", "sheet2.xml"))
            new.writestr(name, damaged(old.read(name), chance) if holds_table else old.read(name))
    return result.getvalue()


@pytest.mark.parametrize("kind", FILES)
def test_only_our_own_errors_escape(course, tmp_path, kind):
    columns = {"student": "user", "question": "item", "correct": "score", "time": "time"}
    for seed in range(RUNS):
        (tmp_path / "file").write_bytes(damaged(FILES[kind], random.Random(seed)))
        with suppress(KcdashError):
            course.import_files([tmp_path / "file"], columns=columns)
        assert course.items()["responses"].sum() == course.info()["responses"]
