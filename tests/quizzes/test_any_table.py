"""Tables of marks that are confirmed on a preview."""

import pytest
from click.testing import CliRunner

from kcdash.cli.data import import_
from kcdash.importing.formats.quizzes.column_choice import ColumnsNeeded
from kcdash.importing.formats.reading import read_files
from tests.support.content import content_page, zipped
from tests.support.platforms import cells

SHARES = [("ann", "Q1", 1), ("ann", "Q2", 0.5), ("bob", "Q1", 0), ("bob", "Q2", 1)]
LONG = [("ann", "Q1"), ("ann", "Q2"), ("bob", "Q1"), ("bob", "Q2")]


def long_table(header, *columns):
    return [
        ["student", "question", *header],
        *([*row, *rest] for row, *rest in zip(LONG, *columns, strict=True)),
    ]


@pytest.mark.parametrize(
    "rows",
    [
        [["Name", "Q1", "Q2", "Total"], ["ann", 1, 0.5, 1.5], ["bob", 0, 1, 1], ["Average", 0.5, 0.75, 1.25]],
        [["Name", "Q1", "Q2"], ["ann", 3, 2], ["bob", 0, 4]],
        [["Name", "Q1", "Q2"], ["ann", "100%", "50 %"], ["bob", "0%", "100%"]],
        [["Name", "Q1", "Q2"], ["ann", "Correct", "partial"], ["bob", "wrong", "right"]],
        [["Name", "Q1", "Q2"], ["ann", "2 / 2", "1,5/3"], ["bob", "0 / 2", "3 out of 3"]],
        [["Name", "Q1 (2.0 pts)", "Q2 [out of 8]", "View Count"], ["ann", 2, 4, 1], ["bob", 0, 8, 0]],
        [["Name", "Q1", "Q2"], ["Points Possible", 2, 8], ["ann", 2, 4], ["bob", -1, 8]],
        long_table(["points", "max points"], [2, 4, 0, 8], [2, 8, 2, 8]),
        long_table(["percent"], [100, 50, 0, 100]),
        long_table(["score"], ["2/2", "1/2", "0/1", "1/1"]),
    ],
)
def test_shapes_and_scales_give_the_same_shares(read, saved, rows):
    with pytest.raises(ColumnsNeeded, match="is a table of marks") as asked:
        read_files([saved(*rows)])
    assert [list(row.values())[1:] for row in asked.value.reading] == [["Q1", 1, 0, 1], ["Q2", 1, 1, 0]]
    assert cells(read(*rows, columns={})[0], "share") == SHARES
    assert cells(read(*rows, columns=asked.value.suggested)[0], "share") == SHARES


def test_bare_points_in_a_long_table_need_their_maximum(read):
    rows = long_table(["points"], [4, 2, 0, 4])
    with pytest.raises(ColumnsNeeded, match="say what they are out of"):
        read(*rows)
    assert cells(read(*rows, columns={"out_of": "4"})[0], "share") == SHARES
    assert "highest mark as full marks on 2 questions" in read(*rows, columns={"out_of": "highest"})[1]


def test_a_plain_log_of_right_and_wrong_is_no_quiz(saved):
    (contents,) = read_files([saved(*long_table(["correct", "attempt"], [1, 0, 0, 1], [1] * 4))], columns={})
    assert (len(contents.logs), contents.quizzes) == (1, [])


def test_a_row_for_each_option_is_one_response(read):
    header = ["Username", "Attempt #", "Attempt End", "Q Text", "Answer", "Answer Match", "Score", "Out Of"]
    rows = [
        [name, 1, ended, "Which are even?", option, "Checked" if option in ticked else "UnChecked", points, 2]
        for name, ticked, points, ended in [
            ("a", "24", 2, 1),
            ("b", "24", 2, 1),
            ("c", "", 0, 1),
            ("d", "3", 0, ""),
        ]
        for option in "234"
    ]
    quiz, notes = read(header, *rows, columns={})
    assert [cell[2:] for cell in cells(quiz, "share", "option", "blank")] == [
        (1, "2; 4", False),
        (1, "2; 4", False),
        (0, None, True),
    ]
    assert "unfinished" in notes


def test_one_table_can_hold_several_quizzes_and_skills(saved):
    rows = long_table(["quiz", "score", "out of", "skill"], "ABAB", [2] * 4, [2] * 4, ["add", "carry"] * 2)
    quizzes = read_files([saved(*rows)], columns={})[0].quizzes
    assert [(quiz.title, quiz.questions[0].labels) for quiz in quizzes] == [
        ("A", {"skill": ("add",)}),
        ("B", {"skill": ("carry",)}),
    ]


def test_a_cell_that_is_no_mark_is_named_and_other_columns_can_be_chosen(read):
    rows = [["Name", "Q1", "Q2", "Q3"], ["ann", 1, 0, 1], ["bob", 1, 1, 0], ["cy", 0, 1, "see me"]]
    with pytest.raises(ColumnsNeeded, match=r'Line 4 .* has "see me"'):
        read(*rows, columns={})
    assert len(read(*rows, columns={"marks": "Q1..Q2"})[0].marks) == 6
    with pytest.raises(ColumnsNeeded, match='no column "Q9"'):
        read(*rows, columns={"marks": "Q1~~Q9"})


def test_one_confirmation_serves_files_with_other_questions(saved):
    first = saved(["Name", "Tides", "Waves"], ["ann", 1, 0], name="a.csv")
    second = saved(["Name", "Wind", "Rain"], ["ann", 1, 1], name="b.csv")
    with pytest.raises(ColumnsNeeded) as asked:
        read_files([first, second])
    assert [len(one.quizzes) for one in read_files([first, second], columns=asked.value.suggested)] == [1, 1]


def test_the_command_previews_and_then_imports(saved, tmp_path):
    arguments = [
        str(tmp_path / "course.duckdb"),
        str(saved(["Name", "Q1", "Q2"], ["ann", 3, 2], ["bob", 0, 4])),
    ]
    asked = CliRunner().invoke(import_, arguments)
    assert "--student Name --marks 'Q1~~Q2'" in str(asked.exception)
    assert "1 full      1 partial      0 zero  Q2" in str(asked.exception)
    done = CliRunner().invoke(
        import_, [*arguments, "--student", "Name", "--marks", "Q1..Q2", "--out-of", "4"]
    )
    assert "Responses                4" in done.output


def test_a_row_of_totals_is_left_out_and_a_student_called_max_is_not(read):
    quiz, notes = read(
        ["Name", "SID", "Q1", "Q2"], ["Max", 1, 1, 0], ["ann", 2, 1, 1], ["Total", 3, 2, 1], columns={}
    )
    assert [person.name for person in quiz.students] == ["Max", "ann"]
    assert "1 summary row" in notes


def test_a_data_set_in_a_package_of_questions_is_no_gradebook(tmp_path):
    files = {
        "page.html": content_page(p="Who is tallest?"),
        "heights.csv": "Name,Height,Weight\na,1,2\nb,2,1\n",
    }
    (contents,) = read_files([zipped(tmp_path, files)])
    assert (len(contents.questions), contents.notes) == (1, ["Not used: heights.csv."])
