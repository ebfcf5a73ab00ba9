import hashlib
import zipfile

import pytest

from kcdash import Course, KcdashError
from kcdash.domain.kc_model import KCModel
from kcdash.exporting import datashop
from kcdash.exporting.exports import GUESSED_IDS
from tests.support.datashop import read_records, write_rows

HEADER = [
    "Anon Student Id",
    "Time",
    "Level (Unit)",
    "Level (Section)",
    "Problem Name",
    "Step Name",
    "Outcome",
]
STEPS = [
    ["Fractions", "Adding", "P1", "sum"],
    ["Ohm's law", "", "Ann's circuit", "V'"],
    ["Long " * 30 + "unit", "=Sums", "p" * 300, "x"],
]


@pytest.fixture
def course(course, tmp_path):
    rows = [
        [f"s{student}", f"2026-01-05 09:0{minute}:00", *step, "CORRECT"]
        for student in range(20)
        for minute, step in enumerate(STEPS)
    ]
    course.import_files([write_rows(tmp_path / "log.txt", [HEADER, *rows])])
    course.add_model(KCModel.from_labels("Mine", {item: ["a"] for item in course.items().index}, "generated"))
    return course


def md5(text):
    return hashlib.md5(text.encode()).hexdigest()


def id_after_upload(row):
    """As DataShop's importer of text works it out, from the cells of one transaction."""
    levels = [
        f"{column.removeprefix('Level ')} " + name.strip().replace("'", "")
        for column, name in row.items()
        if column.startswith("Level") and name
    ]
    return md5(f"null{'XXX '.join(levels)}{row['Problem Name']}nullnull{row['Step Name']}")


def test_guessed_ids_are_those_of_a_dataset_made_from_our_transactions(course, tmp_path):
    course.exports.write("Mine", "transactions", tmp_path / "upload.txt")
    course.exports.write("Mine", "kc-model", tmp_path / "model.txt")
    guessed = {row["Step ID"] for row in read_records(tmp_path / "model.txt")}
    assert guessed == set(map(id_after_upload, read_records(tmp_path / "upload.txt")))
    assert md5("null(Unit) FractionsXXX (Section) AddingP1nullnullsum") in guessed
    assert md5("null(Unit) Ohms lawAnn's circuitnullnullV'") in guessed

    other = Course(tmp_path / "other.duckdb", create=True)
    other.import_files([tmp_path / "model.txt"])
    assert GUESSED_IDS in other.exports.write("Mine", "kc-model", tmp_path / "again.txt").notes


def test_a_file_of_such_ids_alone_finds_its_steps(course, tmp_path):
    rows = [["Step ID", "KC (Theirs)"], [md5("null(Unit) Ohms lawAnn's circuitnullnullV'"), "voltage"]]
    course.import_files([write_rows(tmp_path / "theirs.txt", rows)])
    assert course.items().problem[list(course.model("Theirs").tags)].tolist() == ["Ann's circuit"]


def test_transactions_past_the_upload_limit_need_a_zip(course, tmp_path, monkeypatch):
    out = tmp_path / "out"
    out.mkdir()
    course.exports.write("Mine", "transactions", out / "small.txt")
    text = (out / "small.txt").read_bytes()
    monkeypatch.setattr(datashop, "MOST_BYTES", len(text) - 1)
    with pytest.raises(KcdashError, match=r"ends in \.zip"):
        course.exports.write("Mine", "transactions", out / "large.txt")
    course.exports.write("Mine", "transactions", out / "large.zip")
    assert zipfile.ZipFile(out / "large.zip").read("transactions.txt") == text

    monkeypatch.setattr(datashop, "MOST_BYTES", 100)
    with pytest.raises(KcdashError, match="fewer terms"):
        course.exports.write("Mine", "transactions", out / "huge.zip")
    assert sorted(path.name for path in out.iterdir()) == ["large.zip", "small.txt"]
