"""Tables of responses from outside DataShop: which column is which, and what their cells mean."""

import random

import pytest

from kcdash import KcdashError
from kcdash.importing.files.kc_columns import split_lists
from kcdash.importing.formats.quizzes.column_choice import ColumnsNeeded
from kcdash.importing.formats.reading import read_files


@pytest.fixture
def read(tmp_path):
    def read(text, **options):
        (tmp_path / "answers.csv").write_text(text.replace(" / ", "\n"), encoding="utf-8")
        return read_files([tmp_path / "answers.csv"], **options)[0]

    return read


def answers(contents):
    """(student, problem, outcome) in the order of each student's work."""
    (log,) = contents.logs
    rows = log.rows.to_pylist()
    return [(log.students[row["student"]], log.steps[row["item"]].problem, row["outcome"]) for row in rows]


def skills(contents):
    (log,) = contents.logs
    (names,) = log.models.values()
    return [names[tags] for tags in log.rows["tags"].to_pylist()]


EITHER = "Name,Problem,Question,Mark / Ann,p1,1,1 / Ann,p1,2,0 / Bob,p1,1,1"


@pytest.mark.parametrize(
    "text",
    [
        EITHER,
        "Who,Problem,Question,Got / Ann,p1,1,1",
        "Who,Problem,Question,Got / Ann,p1,What is two and two?,3 / Bob,p1,What is two and two?,0",
    ],
)
@pytest.mark.parametrize("columns", [None, {}])
def test_a_table_that_could_be_questions_or_responses_is_asked_about(read, text, columns):
    with pytest.raises(ColumnsNeeded, match="could hold questions, or students' responses") as needed:
        read(text, columns=columns)
    assert needed.value.may_be_questions


def test_either_answer_is_followed(read):
    contents = read(EITHER, columns={"student": "Name"})
    used = {"student": "Name", "question": "Problem", "correct": "Mark", "step": "Question"}
    assert (contents.columns, len(contents.logs[0].steps)) == ({"answers.csv": used}, 2)
    assert read(EITHER, as_questions=True).kinds == ["question content"]


def test_real_questions_with_an_author_and_points_are_not_asked_about(read):
    contents = read(
        "Author,Problem,Question,Points / Ann,p1,What is two and two?,1 / Ann,p2,Why is that so?,1"
    )
    assert len(contents.questions) == 2
    assert contents.notes == ["answers.csv has columns that were not read: Author, Points."]


@pytest.mark.parametrize(
    ("header", "first", "second"), [("time", "2026-01-05 9:00", "2026-01-05 9:01"), ("order_id", 70, 95)]
)
def test_a_copied_row_counts_once_and_a_later_answer_again(read, header, first, second):
    contents = read(
        f"user,item,correct,{header} / a,p,1,{first} / a,p,1,{second} / a,p,1,{first}", columns={}
    )
    assert answers(contents) == [("a", "p", 1)] * 2
    assert "merged 1 row" in contents.notes[0]
    assert "kept 1 repeat answer" in contents.notes[1]


def test_shuffled_copies_and_a_row_for_each_skill_give_the_original(read):
    chance = random.Random(0)
    rows = [(f"s{n % 7}", f"q{chance.randrange(5)}", chance.randrange(2), 1767225600 + n) for n in range(80)]
    lines = [f"{','.join(map(str, row))},{kc}" for row in rows for kc in "ab" * chance.randint(1, 2)]
    chance.shuffle(lines)
    named = {"student": "who", "question": "what", "correct": "ok"}
    contents = read(" / ".join(["who,what,ok,timestamp,skill", *lines]), columns=named)
    assert answers(contents) == [row[:3] for row in sorted(rows, key=lambda row: row[0])]
    assert {frozenset(names) for names in skills(contents)} == {frozenset("ab")}
    assert contents.columns["answers.csv"] == {**named, "time": "timestamp", "skill": "skill"}


def test_a_role_can_be_left_without_a_column(read):
    contents = read("user,item,correct,topic / a,p,1,x", columns={"skill": None})
    assert contents.logs[0].models == {}


@pytest.mark.parametrize(
    ("header", "rows", "time", "order"),
    [
        ("time,timestamp", ["5,1767225700", "30,1767225600", "9,1767225800"], "timestamp", "qpr"),
        ("time,DateAnswered", ["5,3/21/2026", "30,3/20/2026", "9,3/22/2026"], "DateAnswered", "qpr"),
        ("time", ["30", "5", "9"], None, "pqr"),
        ("time", ["2", "1", "3"], "time", "qpr"),
        (
            "due,seen",
            ["2026-02-01,2026-01-06", "2026-02-01,2026-01-05", "2026-02-01,2026-01-07"],
            "seen",
            "qpr",
        ),
        ("date,time", ["2026-01-05,9:30", "2026-01-05,9:10", "2026-01-06,8:00"], "date + time", "qpr"),
        ("phone", ["1767225700", "1767225600", "1767225800"], None, "pqr"),
    ],
)
def test_the_time_is_judged_by_its_values(read, header, rows, time, order):
    lines = [f"a,{item},1,{row}" for item, row in zip("pqr", rows, strict=True)]
    contents = read(" / ".join([f"user,item,correct,{header}", *lines]), columns={})
    assert contents.columns["answers.csv"].get("time") == time
    assert "".join(item for _, item, _ in answers(contents)) == order


@pytest.mark.parametrize(
    ("text", "role", "column"),
    [
        ("user,item,correct,score / a,p,B,1 / a,q,C,0", "correct", "score"),
        ("user,item,verdict / a,p,pass / a,q,fail", "correct", "verdict"),
        ("uid,email,item,correct / 1,a@x,p,1 / 2,a@x,q,1", "student", "email"),
        ("user,item,correct,step / a,p,1,1 / a,q,1,2 / b,q,1,1 / b,p,1,2", "step", None),
        ("user,item,correct,step / a,p,1,1 / a,p,1,2 / a,q,1,1 / a,q,1,2", "step", "step"),
        ("user,item,correct,skill,topic / a,p,1,,x", "skill", "topic"),
    ],
)
def test_other_columns_are_judged_by_their_values_too(read, text, role, column):
    assert read(text, columns={}).columns["answers.csv"].get(role) == column


def test_pass_and_fail_are_outcomes(read):
    assert answers(read("user,item,result / a,p,Pass / a,q,FAIL", columns={})) == [
        ("a", "p", 1),
        ("a", "q", 0),
    ]


@pytest.mark.parametrize("columns", [None, {}])
def test_unknown_outcomes_are_named_before_and_after_confirming(read, columns):
    with pytest.raises(ColumnsNeeded, match=r'has "good" as (an|its) outcome'):
        read("user,item,result / a,p,good", columns=columns)


def test_a_named_column_that_is_absent_is_named(read):
    with pytest.raises(ColumnsNeeded, match='has no column "pupil"'):
        read("who,what,ok / a,p,1", columns={"student": "pupil", "question": "what", "correct": "ok"})


def test_missing_skills_are_no_kcs_and_lists_are_several(read):
    contents = read("user,item,correct,skill / a,p,1,1;2 / a,q,1,NA / a,r,1,. / a,s,1,2", columns={})
    assert skills(contents) == [("1", "2"), (), (), ("2",)]
    assert contents.notes == ['answers.csv: cells such as "1;2" were read as lists of KCs.']


@pytest.mark.parametrize(
    ("cells", "first"),
    [
        (["1_2", "2"], ("1", "2")),
        (["1_2", "2_3"], ("1", "2")),
        (["1_2", "1_1", "2_1"], ("1_2",)),
        (["add; carry", "add"], ("add", "carry")),
        (["add|carry", "add|borrow"], ("add", "carry")),
        (["Work; energy", "Waves"], ("Work; energy",)),
        (["add, carry", "add", "carry"], ("add", "carry")),
        (["Mean, median and mode", "Mean"], ("Mean, median and mode",)),
        (["add_fractions", "add", "fractions"], ("add_fractions",)),
        (["[1, 2]", "[]"], ("1", "2")),
        (["['a, b', 'c']", "['c']"], ("a, b", "c")),
        (["[draft]"], ("[draft]",)),
    ],
)
def test_a_separator_splits_only_where_the_column_shows_lists(cells, first):
    assert split_lists([(cell,) for cell in cells])[0][0] == first


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("user,item,correct" + " / ,p,1" * 5, "names no student in 5 rows"),
        ("```json" + ' / {"id": "p", "knowledge_components": [], "more": 1}' * 2, "other text before"),
    ],
)
def test_a_refusal_names_the_real_cause(read, text, cause):
    with pytest.raises(KcdashError, match=cause):
        read(text, columns={})


def test_responses_with_a_kc_column_are_not_taken_for_a_table_of_kcs(read):
    with pytest.raises(ColumnsNeeded):
        read("Name,Problem Name,KC,Mark / Ann,p1,sums,1")
