"""Results that load with no questions asked."""

from datetime import datetime

import pytest

from kcdash import KcdashError
from kcdash.importing.formats.quizzes.moodle import slot_questions
from kcdash.importing.formats.quizzes.results import title_of
from kcdash.importing.formats.reading import read_files
from tests.support import platforms
from tests.support.platforms import Asked, Paper, Sitting, cells

CANVAS = ["name", "id", "section", "section_id", "submitted", "attempt"]
TOTALS = ["n correct", "n incorrect", "score"]
MOODLE = ["Surname", "First name", "Email address", "State", "Started on", "Completed", "Time taken"]
ESSAY = "I was ill that week.\nSorry."


def canvas_row(name, attempt, *answers):
    return [name, ord(name[0]), "A", 1, f"2026-01-0{attempt} 10:00:00 UTC", attempt, *answers, 0, 0, 0]


def moodle_row(name, day, *rest, state="Finished"):
    time = f"{day} February 2026  1:03 PM"
    return [
        "Lee",
        name,
        f"{name}@Example.edu",
        state,
        time,
        time if state == "Finished" else "-",
        "-",
        1,
        *rest,
    ]


def test_canvas_gives_shares_attempts_blanks_and_options(read):
    quiz, notes = read(
        [
            *CANVAS,
            "11: Sum of 2 &amp; 2?",
            "2.0",
            "12: Drawn?",
            "2.0",
            "13: Discuss",
            "5",
            "14: Intro",
            "",
            *TOTALS,
        ],
        canvas_row("Ann", 2, "4", 2, "", "", ESSAY, 0, "", 0),
        canvas_row("Ann", 1, "5", 0.5, "", 0, ESSAY, 0, "", 0),
        canvas_row("Bob", 1, "4", 2, "mine", 1, ESSAY, 0, "", 0),
        canvas_row("Cy", 1, "4", 2, "", "", ESSAY, 0, "", 0),
    )
    assert cells(quiz, "attempt", "share", "blank", "option") == [
        ("Ann", "Sum of 2 & 2?", 1, 0.25, False, None),
        ("Ann", "Drawn?", 1, 0, True, None),
        ("Ann", "Sum of 2 & 2?", 2, 1, False, "4"),
        ("Bob", "Sum of 2 & 2?", 1, 1, False, "4"),
        ("Bob", "Drawn?", 1, 0.5, False, None),
        ("Cy", "Sum of 2 & 2?", 1, 1, False, "4"),
    ]
    assert "left out 2 questions" in notes
    assert quiz.taken == datetime(2026, 1, 1, 10)
    assert [question.id for question in quiz.questions] == ["11", "12"]


def test_written_answers_are_not_kept_and_a_question_that_all_got_wrong_is(read):
    answers = {"Ann": "my own words", "Bob": "copied", "Cy": "copied", "Di": "other words", "Ed": ESSAY}
    rows = [canvas_row(name, 1, answer, 1, "B", 0) for name, answer in answers.items()]
    quiz, _ = read([*CANVAS, "1: Why?", "1", "2: Hard?", "1", *TOTALS], *rows)
    assert [(one.chosen, one.answer) for one in quiz.questions] == [((), ""), (("B",), "")]


def test_canvas_in_another_language_and_anonymous(read):
    translated = ["nombre", "id.", "sección", "id de sección", "entregado", "intento"]
    quiz, _ = read([*translated, "1: ¿Sí?", "1", *TOTALS], canvas_row("Ana", 2, "sí", 1))
    assert cells(quiz, "attempt") == [("Ana", "¿Sí?", 2)]
    row = canvas_row("x", 1, "a", 1)[2:]
    quiz, _ = read([*CANVAS[2:], "1: So?", "1", *TOTALS], row, row)
    assert len(quiz.students) == 2
    assert not any(quiz.students[0])


def test_moodle_grades_count_attempts_by_time_and_say_what_is_left_out(read):
    quiz, notes = read(
        [*MOODLE, "Grade/3.00", "Q. 1 /2.00", "Q. 2 /1.00", "Q. 3 /1.00"],
        moodle_row("ann", 20, "2.00", "1.00", "Requires grading"),
        moodle_row("ann", 3, "1.00", "-", "Requires grading"),
        moodle_row("bob", 3, "2.00", "-", "-", state="In progress"),
        ["Lee", "cy", "cy@example.edu", *"-" * 8],
        ["Overall average", *[""] * 6, "2", "1.5", "0.5", "-"],
    )
    assert cells(quiz, "attempt", "share", "blank") == [
        ("ann Lee", "Q. 1", 1, 0.5, False),
        ("ann Lee", "Q. 2", 1, 0, True),
        ("ann Lee", "Q. 1", 2, 1, False),
        ("ann Lee", "Q. 2", 2, 1, False),
    ]
    assert quiz.students[0].address == "ann@example.edu"
    assert "1 unfinished attempt, 1 absent student and 1 summary row" in notes
    assert "left out 1 question that nobody has marked" in notes


def test_moodle_in_another_language_loads_with_its_times(read):
    header = [
        "Nachname",
        "Vorname",
        "E-Mail",
        "Status",
        "Begonnen",
        "Beendet",
        "Zeit",
        "Bewertung/2,00",
        "F. 1 /2,00",
    ]
    time = "3. März 2026  13:03"
    quiz, notes = read(
        header,
        ["Roth", "Eva", "e@example.de", "Beendet", time, time, "1 Minute", "1,50", "1,50"],
        ["Gesamtdurchschnitt", *[""] * 6, "1,50", "1,50"],
    )
    assert cells(quiz, "share") == [("Eva Roth", "Q. 1", 0.75)]
    assert (quiz.taken, "time" in notes) == (datetime(2026, 3, 3, 13, 3), False)


def test_a_random_slot_gives_each_question_that_it_held(read):
    quiz, notes = read(
        [*MOODLE, "Grade/1.00", "Question 1", "Response 1", "Right answer 1"],
        moodle_row("ann", 1, "Primes?\n: 2\n; 3\n; 4", "3\n; 2", "2\n; 3"),
        moodle_row("bob", 1, "Primes?\n: 4\n; 3\n; 2", "4", "3\n; 2"),
        moodle_row("cy", 1, "Half of 7?", "3.50", "3.5"),
    )
    assert cells(quiz, "share", "option") == [
        ("ann Lee", "Primes?", 1, "2; 3"),
        ("bob Lee", "Primes?", 0, "4"),
        ("cy Lee", "Half of 7?", 1, None),
    ]
    assert len(quiz.questions) == 2
    assert "has no marks" in notes
    assert "students saw different questions in Q. 1" in notes


def test_a_slot_whose_numbers_differ_for_every_student_is_one_question(read):
    rows = [moodle_row(f"s{n}", 1, f"Double {n}.", 2 * n, 2 * n) for n in range(30)]
    quiz, _ = read([*MOODLE, "Grade/1.00", "Question 1", "Response 1", "Right answer 1"], *rows)
    assert len(quiz.questions) == 1
    assert len(quiz.marks) == 30


@pytest.mark.parametrize(
    ("summary", "right", "text", "options"),
    [
        ("Pick one: a; b", "a", "Pick one", ("a", "b")),
        ("Note: pick one: a; b", "a", "Note: pick one", ("a", "b")),
        ("Ratio?: 1: 2; 2: 1", "2: 1", "Ratio?", ("1: 2", "2: 1")),
        ("Run this: x = 1; y = 2. What is y?", "2", "Run this: x = 1; y = 2. What is y?", ()),
        ("Match. {b; a} -> {2; 1}", "", "Match.", ("a", "b", "1", "2")),
    ],
)
def test_a_summary_is_cut_into_text_and_options(summary, right, text, options):
    [question] = slot_questions("Q. 1", [(summary, right)]).values()
    assert (question.text, question.options) == (text, options)


def test_the_two_moodle_reports_must_be_of_the_same_attempts(tmp_path, saved):
    (paper,) = platforms.simulated_papers(1)
    grades, _ = platforms.moodle_files(tmp_path / "early", paper)
    paper.sittings.append(Sitting(99, paper.sittings[0].right))
    _, responses = platforms.moodle_files(tmp_path / "late", paper)
    with pytest.raises(KcdashError, match="differ in 1 attempt"):
        read_files([grades, responses])
    with pytest.raises(KcdashError, match="together with the quiz's Grades report"):
        read_files([saved([*MOODLE, "Grade/1.00", "Response 1"], moodle_row("ann", 1, "a"))])


def test_blackboard_prefers_the_manual_score_and_keeps_lookalikes_apart(read):
    names = ("Question ID", "Question", "Answer", "Possible Points", "Auto Score", "Manual Score")
    quiz, _ = read(
        ["Username", "Last Name", "First Name", *(f"{name} {n}" for n in (1, 2) for name in names)],
        [
            "al",
            "Lee",
            "Al",
            "Question ID 1",
            "Name it",
            "x",
            4,
            0,
            3,
            "Question ID 2",
            "Name it",
            "<Unanswered>",
            4,
            0,
            "",
        ],
    )
    assert cells(quiz, "share", "blank") == [
        ("Al Lee", "Name it", 0.75, False),
        ("Al Lee", "Name it", 0, True),
    ]
    assert len(quiz.questions) == 2


@pytest.mark.parametrize("write", [platforms.canvas_file, platforms.moodle_files, platforms.blackboard_file])
def test_every_platform_gives_the_same_marks(tmp_path, write):
    papers = platforms.simulated_papers(2)
    papers[0].sittings[0].right[1000] = None
    del papers[0].sittings[1].right[1001]
    written = [write(tmp_path, paper) for paper in papers]
    paths = [path for one in written for path in (one if isinstance(one, list) else [one])]
    quizzes = [quiz for contents in read_files(paths) for quiz in contents.quizzes]
    for paper, quiz in zip(papers, quizzes, strict=True):
        texts = {one.id: one.text for one in paper.questions}
        assert quiz.title == paper.title
        assert sorted(cells(quiz, "share", "blank")) == sorted(
            (" ".join(platforms.name_of(sitting.student)), texts[question], bool(right), right is None)
            for sitting in paper.sittings
            for question, right in sitting.right.items()
        )


def test_reports_that_were_renamed_still_find_each_other(tmp_path):
    paper = Paper("Tides", [Asked(1, "Twice a day?")], [Sitting(1, {1: True})])
    paths = [
        path.rename(tmp_path / f"{n}.csv") for n, path in enumerate(platforms.moodle_files(tmp_path, paper))
    ]
    (quiz,) = [quiz for contents in read_files(paths) for quiz in contents.quizzes]
    assert (quiz.has_points, quiz.questions[0].text) == (True, "Twice a day?")


@pytest.mark.parametrize(
    "name",
    [
        "Week 1 Quiz Student Analysis Report (2).csv",
        "a/Week 1-grades.xlsx",
        "Week 1.download.xls",
        "Week 1.csv",
    ],
)
def test_a_title_is_the_file_name_without_its_additions(name):
    assert title_of(name) == "Week 1"
