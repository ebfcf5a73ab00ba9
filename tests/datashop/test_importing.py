import io
from dataclasses import replace

import pytest
from PIL import Image

from kcdash import Course, KcdashError
from kcdash.domain.kc_model import KCModel
from kcdash.errors import Cancelled
from kcdash.importing.formats.response_table import ColumnsNeeded
from kcdash.store import responses
from tests.support.datashop import (
    KC_EXPORT_HEADER,
    STEP_HEADER,
    simulated_transactions,
    stored_responses,
    student_steps,
    write_rows,
)

ROWS = [("ann", "p", "correct", "a~~b"), ("ann", "q", "hint", "b"), ("bob", "q", "correct", "b")]
ROLES = {"student": "user_id", "question": "item", "correct": "score"}


@pytest.fixture
def steps(tmp_path):
    return student_steps(tmp_path / "steps.txt", ROWS)


@pytest.fixture
def questions(tmp_path):
    return write_rows(
        tmp_path / "questions.tsv", [["Problem Name", "Question"], ["p", "1+1?"], ["q", "2+2?"]]
    )


def revisions(course):
    return sorted(course.store.rows("FROM revisions WHERE topic <> 'raw_kcs'"))


def by_problem(course, model):
    problems = course.items()["problem"]
    return {problems[item]: names for item, names in course.model(model).labels().items() if item in problems}


def add_generated(course):
    labels = {item: [f"about {problem}"] for item, problem in course.items()["problem"].items()}
    return course.add_model(KCModel.from_labels("Mine", labels, "generated"))


def test_a_student_step_export_gives_items_responses_and_models(course, steps, questions):
    report = course.import_files([questions, steps])
    assert report.files == {"steps.txt": ["student-step export"], "questions.tsv": ["question content"]}
    counts = {"students": 2, "items": 2, "responses": 3, "questions": 2, "matched_items": 2}
    assert course.info() == {**counts, "models": {"Skills": 2}}
    assert by_problem(course, "Skills") == {"p": ("a", "b"), "q": ("b",)}
    items = course.items()[["question", "responses", "error_rate", "position"]]
    assert items.to_numpy().tolist() == [["p", 1, 0, 0], ["q", 2, 0.5, 0.5]]


def test_importing_again_changes_nothing(course, tmp_path, questions):
    files = [write_rows(tmp_path / "tx.txt", simulated_transactions()), questions]
    course.import_files(files)
    before = revisions(course)
    course.import_files(files)
    assert revisions(course) == before


def test_a_newer_export_adds_responses_and_keeps_the_work(course, tmp_path, steps, questions):
    raw = tmp_path / "raw.jsonl"
    raw.write_text('{"id": "q", "knowledge_components": [{"name": "Adding", "description": "Add."}]}')
    course.import_files([steps, questions, raw])
    mine = add_generated(course)
    course.import_files(
        [student_steps(tmp_path / "new.txt", [("ann", "r", "correct", "c"), ("ann", "q", "hint", "c")])]
    )
    assert {key[:3:2] for key in stored_responses(course)} == {
        ("ann", "p"),
        ("ann", "q"),
        ("ann", "r"),
        ("bob", "q"),
    }
    assert course.items()["problem"].to_dict() == {0: "p", 1: "q", 2: "r"}
    assert course.model("Mine") == mine
    assert course.model("Skills").labels() == {0: ("a", "b"), 1: ("c",), 2: ("c",)}
    assert course.has_raw_kcs


def test_a_model_made_from_questions_alone_moves_to_the_real_items(course, steps, questions):
    course.import_files([questions])
    add_generated(course)
    course.import_files([steps])
    assert set(course.items()["step"]) == {"answer"}
    assert by_problem(course, "Mine") == {"p": ("about p",), "q": ("about q",)}
    assert set(course.model("Mine").tags) == set(course.items().index)


@pytest.mark.parametrize("order", [1, -1])
def test_the_three_spellings_of_a_hierarchy_are_one_item(course, tmp_path, order):
    files = {
        "tx": [
            [
                "Anon Student Id",
                "Time",
                "Level (Unit)",
                "Level (Part)",
                "Problem Name",
                "Step Name",
                "Outcome",
            ],
            ["s", "2026-01-05 10:00:00", "A, (b) c", "D", "p", "x", "CORRECT"],
        ],
        "steps": [STEP_HEADER, ["s", "unit A, (b) c, part D", "p", 1, "x", "correct"]],
        "kcs": [
            [*KC_EXPORT_HEADER, "KC Model (Old)"],
            ["id1", "(unit) A, (b) c, (part) D", "p", "x", 1, "k"],
        ],
    }
    for name, rows in list(files.items())[::order]:
        course.import_files([write_rows(tmp_path / name, rows)])
    assert course.store.rows("SELECT id, step_id FROM all_items") == [(0, "id1")]
    assert course.model("Old").labels() == {0: ("k",)}


def test_one_row_for_each_skill_is_merged_and_true_repeats_are_not(course, tmp_path):
    rows = [("s", "p", "correct", "a"), ("s", "p", "correct", "b"), *[("s", "q", "hint", "a")] * 2]
    report = course.import_files([student_steps(tmp_path / "steps.txt", rows)])
    assert responses.load(course.store).item.tolist() == [0, 1, 1]
    assert by_problem(course, "Skills")["p"] == ("a", "b")
    assert "merged 1 row" in report.notes[0]


def test_logged_tags_are_fitted_and_their_union_is_shown(course, tmp_path):
    rows = [("ann", "p", "correct", "a"), ("bob", "p", "correct", "b"), ("cy", "p", "correct", "")]
    course.import_files([student_steps(tmp_path / "steps.txt", rows, "Single-KC")])
    model = course.model("Single-KC")
    assert model.labels() == {0: ("a", "b")}
    tagging = responses.tagging(course.store, model)
    assert [tagging.columns[tagging.starts[s] : tagging.starts[s + 1]].tolist() for s in tagging.row_set] == [
        [0],
        [1],
        [],
    ]
    assert responses.tagging(course.store, replace(model, origin="edited")).covered.all()


def test_a_column_named_like_a_saved_model_never_replaces_it(course, tmp_path, steps):
    course.import_files([steps])
    mine = add_generated(course)
    course.exports.write("Mine", "student-step", tmp_path / "own.txt")
    course.import_files([tmp_path / "own.txt"])
    assert list(course.info()["models"]) == ["Skills", "Mine"]
    course.import_files([student_steps(tmp_path / "other.txt", ROWS, "Mine")])
    assert course.model("Mine") == mine
    assert by_problem(course, "Mine imported")["q"] == ("b",)


def test_of_several_samples_only_all_data_is_taken(course, tmp_path):
    def sample(name, students):
        rows = [[name, student, "Unit 1", "p", 1, "x", "correct"] for student in students]
        return write_rows(tmp_path / f"{name}{students}", [["Sample", *STEP_HEADER], *rows])

    course.import_files([sample("Fast", "a"), sample("All Data", "abc")])
    assert course.info()["responses"] == 3
    course.import_files([sample("Fast", "ab"), sample("Slow", "bcd")], add=True)
    assert course.info()["responses"] == 4


def test_a_plain_table_loads_once_its_columns_are_confirmed(course, tmp_path):
    table = tmp_path / "answers.csv"
    table.write_text(
        "user_id,item,score,timestamp,topic\n1,p,1,1767225660,x\n1,q,0.5,1767225600,y\n1,p,no,1767225700,x\n"
    )
    with pytest.raises(ColumnsNeeded) as needed:
        course.import_files([table])
    assert needed.value.suggested == {**ROLES, "time": "timestamp", "skill": "topic"}
    course.import_files([table], columns=needed.value.suggested)
    found = stored_responses(course)
    assert [(key[2], key[4], row["outcome"]) for key, row in found.items()] == [
        ("q", 1, "incorrect"),
        ("p", 1, "correct"),
        ("p", 2, "incorrect"),
    ]
    assert responses.load(course.store).time[0] == 1767225600
    assert by_problem(course, "topic") == {"p": ("x",), "q": ("y",)}


def test_numbers_that_are_no_times_only_give_the_order(course, tmp_path):
    table = write_rows(tmp_path / "t", [[*ROLES.values(), "turn"], [1, "p", 1, 10], [1, "q", 0, 9]])
    course.import_files([table], columns={**ROLES, "time": "turn"})
    log = responses.load(course.store)
    assert (log.correct.tolist(), log.time) == ([0, 1], None)


def test_lookalike_names_are_one_and_near_twins_are_reported(course, tmp_path):
    rows = [(name, "p", "hint", "k") for name in ("Zoë A", "Zoe\u0308\xa0A", "zoë a")]
    report = course.import_files([student_steps(tmp_path / "steps.txt", rows)])
    assert course.info()["students"] == 2
    assert '"Zoë A" and "zoë a"' in report.notes[0]


def test_rows_that_excel_joined_at_a_stray_quote_are_reported(course, tmp_path):
    rows = [("s", "p", "hint", '"a\ns\tUnit 1\tq\t1\tanswer\thint\tb"'), ("s", "r", "hint", "c")]
    text = student_steps(tmp_path / "steps.txt", rows).read_text()
    (tmp_path / "steps.txt").write_text(text.replace("Anon Student Id", '"Anon Student Id"'))
    assert "line 2 seems to hold further rows" in course.import_files([tmp_path / "steps.txt"]).notes[0]


def test_a_plain_table_uploaded_to_datashop_comes_back_as_the_same_items(course, tmp_path):
    table = write_rows(tmp_path / "t", [[*ROLES.values(), "at", "kc"], [1, "p", 1, "2026-01-05", "k"]])
    course.import_files([table], columns={**ROLES, "time": "at", "skill": "kc"})
    course.exports.write("kc", "transactions", tmp_path / "tx.txt")
    listed = write_rows(tmp_path / "kcs", [KC_EXPORT_HEADER, ["id", "(Unit) All", "p", "answer", 1]])
    course.import_files([tmp_path / "tx.txt", listed])
    assert course.store.rows("SELECT id, step_id FROM all_items") == [(0, "id")]


def picture():
    data = io.BytesIO()
    Image.radial_gradient("L").save(data, "PNG")
    return data.getvalue()


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "bad.txt is empty"),
        (b" \r\n\r\n", "bad.txt is empty"),
        (picture(), "bad.txt is not a table: it holds a picture"),
        (b"Problem Name\tStep Name\tFirst Attempt\np\tx\tcorrect\n", 'no "Anon Student Id" column'),
        (b"item,score,day\np,1,2\n", "no student column"),
        (b"Some notes of mine.\n", "holds no results"),
        ("\t".join(STEP_HEADER).encode(), "a header, but no rows"),
        ("\t".join(STEP_HEADER).encode() + b"\ns\tu\tp\t1\tx\tmaybe", 'Line 2 of bad.txt has "maybe"'),
        ("\t".join(STEP_HEADER).encode() + b"\n\ns\tu\tp\tone\tx\thint", 'Line 3 of bad.txt has "one"'),
        ("\t".join(STEP_HEADER).encode() + b"\ns\tu\tp\t1\tx\ty\thint", "Line 2 of bad.txt has 7 cells"),
        (",".join(STEP_HEADER).encode() + b'\ns,u,p,1,x,"hint\ns,u,q,1,x,hint\n', "Line 2 .* quotation mark"),
        (
            "\t".join(KC_EXPORT_HEADER).encode() + b"\nid\t(Unit) 9\tz\tx\t1",
            "may be from another course",
        ),
        (b"PK\x03\x04 cut short", "damaged or was cut short"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_gets_its_cause_and_changes_nothing(course, tmp_path, steps, questions, data, cause):
    course.import_files([steps])
    before = revisions(course), course.info(), course.store.rows("FROM all_items")
    (tmp_path / "bad.txt").write_bytes(data)
    with pytest.raises(KcdashError, match=cause):
        course.import_files([questions, tmp_path / "bad.txt"])
    assert (revisions(course), course.info(), course.store.rows("FROM all_items")) == before


def test_cancelling_at_the_last_moment_imports_nothing(tmp_path, steps):
    def cancel_at_the_end(done, activity):
        if done == 1:
            raise Cancelled

    course = Course(tmp_path / "new.duckdb", create=True)
    with pytest.raises(Cancelled):
        course.import_files([steps], progress=cancel_at_the_end)
    assert not any(course.info().values())


def test_raw_kcs_for_no_known_question_are_pointed_out(course, tmp_path):
    (tmp_path / "questions.csv").write_text("Problem Name,Question\np1,One?\n")
    (tmp_path / "raw.jsonl").write_text(
        '{"id": "P-1", "knowledge_components": [{"name": "a", "description": "b"}]}'
    )
    [note] = course.import_files([tmp_path / "questions.csv", tmp_path / "raw.jsonl"]).notes
    assert "such as P-1" in note and "look like p1" in note
