import csv
import itertools

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from kcdash import Course, KcdashError
from kcdash.domain.kc_model import KC, KCModel, Topic
from kcdash.domain.step import Step
from kcdash.exporting.exports import GUESSED_IDS
from kcdash.importing.formats.datashop import rules, safe_names
from kcdash.importing.formats.datashop.step_ids import step_id
from kcdash.store import kc_models, pseudonyms
from tests.support.datashop import (
    KC_EXPORT_HEADER,
    read_records,
    read_rows,
    simulated_transactions,
    stored_responses,
    student_steps,
    write_rows,
)

NAMES = st.lists(st.sampled_from([*"aZé\"',;=-@#~\\ ß語", "NA", "007"]), min_size=1, max_size=5).map("".join)
WRITABLE = NAMES.filter(lambda name: name == name.strip() and "~~" not in name and name != "NA")
_numbers = itertools.count()


@pytest.fixture
def course(course, tmp_path):
    outcomes = ["correct", "hint", "unknown", "incorrect"]
    rows = [
        (s, p, outcomes[(n + m) % 4], f"old {p}") for n, s in enumerate("st") for m, p in enumerate("pqr")
    ]
    course.import_files([student_steps(tmp_path / "steps.txt", rows)])
    return course


def save(course, labels, name="Mine"):
    kc_models.save(course.store, KCModel.from_labels(name, labels, "generated"))


def reimported(path):
    other = Course(path.with_name(f"{next(_numbers)}.duckdb"), create=True)
    other.import_files([path])
    return other


@pytest.mark.parametrize("file_format", ["kc-model", "student-step"])
@settings(max_examples=12, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.dictionaries(st.integers(0, 2), st.lists(WRITABLE, min_size=1, max_size=3), min_size=1))
def test_export_then_import_is_the_identity(course, tmp_path, file_format, labels):
    save(course, labels)
    course.exports.write("Mine", file_format, tmp_path / "out.txt")
    assert not [
        cell for row in read_rows(tmp_path / "out.txt") for cell in row if cell.startswith(("=", "@", '"'))
    ]
    other = reimported(tmp_path / "out.txt")
    assert other.items()["problem"].equals(course.items()["problem"])
    assert other.model("Mine").labels() == course.model("Mine").labels()


@given(st.lists(st.text(st.sampled_from("a~ \t\n😀"), max_size=4), unique=True))
def test_any_kc_names_become_writable_and_stay_apart(names):
    written = safe_names.kc_names(KCModel.from_labels("Mine", {0: names})).values()
    assert len(set(written)) == len(names)
    assert all(name and name == name.strip() and not {"\t", "\n", "😀"} & set(name) for name in written)
    assert not any("~~" in name for name in written)


def test_step_ids_match_the_known_vectors():
    step = Step.from_text("(Unit) Fractions, (Section) Adding", "P1", "q1_i1 UpdateRadioButton")
    assert step_id(step) == step_id(Step("Unit Fractions, Section Adding", *step[1:3]))
    assert step_id(step) == "8509ac86724c42d0089168fef4ae3050"
    assert step_id(step, flag="tutor") == "953504b972e9ff0a4dc989355daafca5"


def test_step_ids_are_called_a_guess_until_a_kc_export_gives_them(course, tmp_path):
    save(course, {0: ["a", "b"], 2: ["c"]}, "Modèle (v2)")
    out = tmp_path / "out.txt"
    assert GUESSED_IDS in course.exports.write("Modèle (v2)", "kc-model", out).notes
    assert GUESSED_IDS in reimported(out).exports.write("Modele v2", "kc-model", out).notes

    listed = [[f"id{n}", "(Unit) 1", problem, "answer", 2] for n, problem in enumerate("ppq")]
    course.import_files([write_rows(tmp_path / "kcs.txt", [KC_EXPORT_HEADER, *listed])])
    report = course.exports.write("Modèle (v2)", "kc-model", out)
    assert [[row[0], *row[4:]] for row in read_rows(out)] == [
        ["Step ID", "KC (Modele v2)", "KC (Modele v2)"],
        ["id0", "a", "b"],
        ["id1", "a", "b"],
        ["id2", "", ""],
    ]
    assert report.summary == "2 of 3 steps tagged."
    assert GUESSED_IDS not in report.notes
    assert "Left out 1 tagged step" in report.notes[1]


def test_opportunities_count_unknown_outcomes_which_get_no_prediction(course, tmp_path):
    save(course, {0: ["a"], 1: ["b", "a"], 2: ["a"]})
    course.exports.write("Mine", "student-step", tmp_path / "out.txt")
    rows = read_records(tmp_path / "out.txt")
    assert [row["Opportunity (Mine)"] for row in rows] == ["1", "1~~2", "3"] * 2
    assert [bool(row["Predicted Error Rate (Mine)"]) for row in rows] == [
        r["First Attempt"] != "unknown" for r in rows
    ]
    assert [row["KC (Skills)"] for row in rows[:3]] == ["old p", "old q", "old r"]


def test_the_table_inherits_kcs_and_runs_no_formula(course, tmp_path):
    save(course, {0: ["=1+1", "old q"]})
    course.exports.write("Mine", "table", tmp_path / "out.csv", inherit_from="Skills")
    with (tmp_path / "out.csv").open(encoding="utf-8-sig", newline="") as stream:
        rows = [(row["Problem Name"], row["KC"]) for row in csv.DictReader(stream)]
    assert rows == [("p", "'=1+1"), ("p", "old q"), ("q", "old q (Skills)"), ("r", "old r")]


def test_transactions_roll_up_to_the_same_responses(course, tmp_path):
    course.import_files([write_rows(tmp_path / "tx.txt", simulated_transactions(views=20))], replace=True)
    course.exports.write("Skills", "transactions", tmp_path / "out.txt")

    def essentials(course, exported_as):
        names = ("outcome", "first_time", "correct_time", "incorrects", "hints", "corrects", "KC (Skills)")
        rows = [
            (exported_as.get(student, student), key, [row[name] for name in names])
            for (student, *key), row in stored_responses(course).items()
        ]
        return sorted(rows, key=lambda row: row[0])

    assert essentials(reimported(tmp_path / "out.txt"), {}) == essentials(
        course, pseudonyms.for_export(course.store)
    )


def test_a_refused_export_leaves_the_old_file_alone(course, tmp_path):
    out = tmp_path / "exports" / "out.txt"
    course.exports.write("Skills", "table", out)
    before = out.read_bytes()
    with pytest.raises(KcdashError, match="has no times"):
        course.exports.write("Skills", "transactions", out)
    assert [path.read_bytes() for path in out.parent.iterdir()] == [before]


def test_an_export_never_replaces_a_course(tmp_path):
    course = Course(tmp_path / "no ending", create=True)
    with pytest.raises(KcdashError, match="is a course file"):
        course.exports.write("Skills", "table", course.path)


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("\ufeffStep ID\tKC (m)\nid\ta\n", "first column"),
        ("Step ID\tkc (m)\nid\ta\n", "no KC column"),
        ("Step ID\tKC (m.1)\nid\ta\n", "name of a model"),
        (f"Step ID\tKC ({'m' * 51})\nid\ta\n", "name of a model"),
        ("Step ID\tKC (new KC model name)\nid\ta\n", "name of a model"),
        ('Step ID\tKC (m)\n"id"\ta\n', "line 2 has a Step ID"),
        ("Step ID\tKC (m)\nid\ta~~b\n", "line 2 has ~~"),
        ("Step ID\tKC (m)\nid\ta\tb\n", "number of cells"),
    ],
)
def test_the_check_of_a_kc_file_finds_each_fault(tmp_path, text, fault):
    (tmp_path / "f").write_bytes(text.encode())
    assert fault in next(rules.kc_file_faults(tmp_path / "f", {"id"}))


@pytest.mark.parametrize(
    ("column", "value", "fault"), [(0, "s" * 56, "too long"), (1, "", "empty"), (2, "5/1/26", "valid time")]
)
def test_the_check_of_transactions_finds_each_fault(tmp_path, column, value, fault):
    header = ["Anon Student Id", "Session Id", "Time", "Level (Unit)", "Problem Name", "Step Name"]
    row = ["s", "1", "2026-01-05 10:00:00", "u", "p", "x"]
    assert not list(rules.transaction_faults(write_rows(tmp_path / "f", [header, row])))
    row[column] = value
    assert fault in next(rules.transaction_faults(write_rows(tmp_path / "f", [header, row])))


def test_steps_without_responses_are_said_to_be_left_out(course, tmp_path):
    listed = [[f"id{n}", "(Unit) 1", problem, "answer", 2] for n, problem in enumerate("pqrst")]
    course.import_files([write_rows(tmp_path / "kcs.txt", [KC_EXPORT_HEADER, *listed])])
    save(course, {0: ["a"], 1: ["a"], 4: ["b"]})
    report = course.exports.write("Mine", "student-step", tmp_path / "out.txt")
    assert report.summary == "2 of 3 steps tagged."
    assert report.notes[0].startswith("Left out 2 steps that no student has answered (1 with a KC)")


def test_topics_go_out_as_a_table_that_imports_as_a_model(course, tmp_path):
    kcs = {0: KC("a", topic=7), 1: KC("b", topic=7), 2: KC("c")}
    topics = {7: Topic("Letters", "The first two.")}
    course.add_model(KCModel("Mine", "generated", kcs, {0: (0,), 1: (2, 1), 2: (2,)}, topics=topics))
    assert (
        course.exports.write("Mine", "topics", tmp_path / "Broad.csv").summary == "2 of 3 questions tagged."
    )
    course.import_files([tmp_path / "Broad.csv"])
    assert course.model("Broad").labels() == {0: ("Letters",), 1: ("Letters",)}
    assert course.model("Broad").kcs[0].description == "The first two."
    with pytest.raises(KcdashError, match="Skills has no topics"):
        course.exports.write("Skills", "topics", tmp_path / "none.csv")
