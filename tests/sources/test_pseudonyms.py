import csv
import io
import zipfile

import pytest

from kcdash import Course
from kcdash.digest import fingerprint
from kcdash.store import responses
from tests.support.datashop import read_records, write_rows

ADDRESSES = [f"{name}@school.example" for name in "abcdefghijkl"]
DATASHOP = ["Anon Student Id", "Problem Name", "First Attempt", "First Transaction Time", "KC (Skills)"]
PLAIN = ["user", "item", "correct", "timestamp", "KC (Skills)"]
ROLES = {"student": "user", "question": "item", "correct": "correct", "time": "timestamp"}


def imported(path, students, header=DATASHOP):
    """The student in place n answers n + 1 questions, by which a test can know them."""
    rows = [
        [
            student,
            f"p{turn}",
            ["incorrect", "correct"][(place + turn) % 3 > 0],
            f"2026-01-05 10:{turn:02}:00",
            "k",
        ]
        for place, student in enumerate(students)
        for turn in range(place + 1)
    ]
    if header is DATASHOP:
        header, rows = [*header, "Step Name"], [[*row, "a"] for row in rows]
    course = Course(path, create=True)
    table = write_rows(path.with_suffix(".txt"), [header, *rows])
    course.import_files([table], columns=ROLES if header is PLAIN else None)
    return course


def exported(course, file_format):
    path = course.path.with_suffix(".out")
    course.exports.write("Skills", file_format, path)
    return path


def ids_in(path):
    return list(dict.fromkeys(row["Anon Student Id"] for row in read_records(path)))


def key_of(course):
    with exported(course, "student-ids").open(encoding="utf-8-sig", newline="") as stream:
        return {row["Student"]: row["Anon Student Id"] for row in csv.DictReader(stream)}


@pytest.mark.parametrize("header", [DATASHOP, PLAIN], ids=["datashop layout", "plain table"])
def test_addresses_never_go_out_nor_does_their_order(tmp_path, header):
    course = imported(tmp_path / "a.duckdb", ADDRESSES, header)
    key = key_of(course)
    for file_format in ("student-step", "transactions"):
        path = exported(course, file_format)
        assert "school" not in path.read_text()
        assert ids_in(path) == sorted(key.values()) != list(key.values())
        written = [row["Anon Student Id"] for row in read_records(path)]
        assert [written.count(key[address]) for address in ADDRESSES] == list(range(1, 13))
    with zipfile.ZipFile(exported(course, "kt-benchmark")) as archive:
        rows = csv.DictReader(io.StringIO(archive.read("preprocessed_data.csv").decode()), delimiter="\t")
        users = [int(row["user_id"]) for row in rows]
    assert users == sorted(users)
    assert [users.count(user) for user in range(12)] == [written.count(one) for one in sorted(key.values())]


def test_a_pseudonym_lasts_in_its_course_and_means_nothing_in_another(tmp_path):
    course = imported(tmp_path / "a.duckdb", ADDRESSES)
    key = key_of(course)
    assert key_of(imported(course.path, [*ADDRESSES[3:], "new@school.edu"])).items() > key.items()
    assert set(key_of(imported(tmp_path / "b.duckdb", ADDRESSES)).values()).isdisjoint(key.values())


def test_only_ids_that_came_from_datashop_stay(tmp_path):
    ids = ["Stu_02ee1b3f31a6f6a7f4b8012298b2395e", "Stu_7", "jd123", "20231234", "Ann Lee"]
    key = key_of(imported(tmp_path / "a.duckdb", ids))
    assert [key[name] == name for name in ids] == [True, True, False, False, False]
    assert key_of(imported(tmp_path / "b.duckdb", ["Stu_7"], PLAIN))["Stu_7"] != "Stu_7"


def test_each_response_keeps_its_own_prediction(tmp_path):
    def predictions(course):
        names = {pseudonym: place for place, pseudonym in enumerate(key_of(course).values())}
        rows = read_records(exported(course, "student-step"))
        return {
            (names[row["Anon Student Id"]], row["Problem Name"]): row["Predicted Error Rate (Skills)"]
            for row in rows
        }

    as_they_are = imported(tmp_path / "a.duckdb", [f"Stu_{number}" for number in range(10, 22)])
    assert predictions(imported(tmp_path / "b.duckdb", ADDRESSES)) == predictions(as_they_are)


def test_an_export_that_comes_back_has_the_same_students(tmp_path):
    course = imported(tmp_path / "a.duckdb", ADDRESSES)
    before = fingerprint(responses.load(course.store))
    course.import_files([exported(course, "student-step")])
    assert responses.students(course.store) == ADDRESSES
    assert fingerprint(responses.load(course.store)) == before
