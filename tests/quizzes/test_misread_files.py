"""Layouts that platforms really write. The small files among the reference data each stand for a kind."""

import random
import re
from datetime import datetime

import pytest

from kcdash import KcdashError
from tests.support.content import zipped
from tests.support.platforms import Asked, Paper, Sitting, canvas_file, cells, moodle_bank, moodle_files

MOODLE = ["Last name", "First name", "Email address", "Status", "Started", "Completed", "Duration", "Grade/9"]
PLAIN = {"student": "Learner", "question": "Exercise no.", "correct": "Got it right?"}


@pytest.fixture
def add(course, reference):
    def add(*names, columns=None, **answers):
        files = [reference / "lms" / "invented" / f"{name}.csv" for name in names]
        course.import_files(files, columns=columns or {}, **answers)
        info = course.info()
        return info["students"], info["items"], info["questions"], info["responses"]

    return add


@pytest.mark.parametrize(
    ("names", "counts", "right"),
    [
        (["canvas_new_quizzes"], (12, 3, 3, 36), 23),
        (["moodle_signs-grades", "moodle_signs-responses"], (40, 1, 1, 40), 6),
        (["moodle_german-Bewertungen"], (1, 1, 0, 1), 0),
        (["zipgrade"], (2, 2, 0, 4), 3),
        (["canvas_gradebook"], (2, 2, 0, 4), 2),
        (["kahoot"], (2, 1, 1, 2), 1),
        (["forms_no_sign_in"], (3, 1, 1, 3), 2),
        (["plain/question_text"], (28, 3, 3, 84), 58),
        (["plain/two_name_columns"], (28, 5, 0, 140), 102),
    ],
)
def test_a_reference_file_gives_its_counts(course, add, names, counts, right):
    assert (add(*names), course.responses().correct.sum()) == (counts, right)


@pytest.mark.parametrize("other", ["chemistry", "history"])
def test_one_student_or_running_numbers_do_not_make_one_course(add, other):
    add("plain/biology", columns=PLAIN)
    with pytest.raises(KcdashError, match="another course"):
        add(f"plain/{other}", columns=PLAIN)


@pytest.mark.parametrize(("same_quiz", "items"), [(True, 12), (False, 17)])
def test_a_second_quiz_with_the_same_numbers_is_asked_about(add, same_quiz, items):
    add("plain/biology", columns=PLAIN)
    with pytest.raises(KcdashError, match='"Q1"'):
        add("plain/biology_second_quiz", columns=PLAIN)
    assert add("plain/biology_second_quiz", columns=PLAIN, same_quiz=same_quiz) == (28, items, 0, 457)


def test_two_plain_weeks_come_together(add):
    assert add("plain/week1", "plain/week2", columns=PLAIN) == (28, 7, 0, 196)


def test_another_reading_of_a_file_takes_the_place_of_the_first(add):
    assert add("plain/quiz_column") == (28, 15, 0, 420)
    assert add("plain/quiz_column", columns={"quiz": None, "step": "Quiz"}) == (28, 15, 0, 420)


def moodle_row(student, *rest, time="1 March 2026  1:03 PM"):
    return ["Lee", f"S{student}", f"s{student}@example.edu", "Finished", time, time, "1 min", 1, *rest]


def downloaded(text):
    """What Moodle does to a cell: PHP's strip_tags, three spaces for a line break, and a guard for signs."""
    text = re.sub(r"<(?!\s)[^>]*>?", "", text).replace("\n", "   ")
    return f"'{text}" if text[:1] in tuple("=+-@") else text


@pytest.mark.parametrize(
    ("pattern", "options"),
    [
        ("Derivative of cos x?\n: {lines}", ["-sin x", "sin x", "+cos x", "=tan x"]),
        ("Solve 2x = 4 or less.\n: {lines}", ["x<3", "x>3", "x=3", "no x"]),
        ("If x<3, which holds?\n: {lines}", ["x is small", "x>5", "x>7", "nothing"]),
        ("Which declares: an int?\n: {lines}", ["int x; x = 1;", "x: int; y;", "for (;;) {}", "x;"]),
        ("Which set is empty?\n: {lines}", ["{}", "{0; 1}", "{{}}", "{1} -> {2}"]),
        ("Note: the tide {{{inline}}} twice, and {{{inline}}} once.", ["rises", "falls", "turns", "rests"]),
        ("Match. {{{inline}}} -> {{{inline}}}", ["{a}", "b: c", "d", "e"]),
    ],
)
def test_shuffled_options_leave_one_question(read, pattern, options):
    rows = []
    for student in range(60):
        order = random.Random(student).sample(options, len(options))
        summary = pattern.format(lines="\n; ".join(order), inline="; ".join(order))
        rows.append(moodle_row(student, *map(downloaded, (summary, options[student % 2], options[0]))))
    quiz, notes = read([*MOODLE, "Question 1", "Response 1", "Right answer 1"], *rows)
    assert (len(quiz.questions), sum(share for *_, share in cells(quiz, "share"))) == (1, 30)
    assert quiz.questions[0].text.startswith(pattern[:4])
    assert "different questions" not in notes


def test_free_question_numbers_are_questions_and_grade_items_are_not(course, saved):
    slots = ["1.1", "2(a)", "B1"]
    grades = [*MOODLE, "Part 1/4.00", "Q1 skills/5.00", *(f"Q. {slot} /1.00" for slot in slots)]
    answers = [*MOODLE, *(f"{word} {slot}" for slot in slots for word in ("Question", "Response"))]
    files = [
        saved(grades, moodle_row(1, 4, 5, 1, "'-0.25", 1), name="T-grades.csv"),
        saved(answers, moodle_row(1, "Ebb?", "a", "Flow?", "b", "Neap?", "c"), name="T-responses.csv"),
    ]
    course.import_files(files)
    assert course.items().set_index("problem").error_rate.to_dict() == {"Ebb?": 0, "Flow?": 1, "Neap?": 0}


@pytest.mark.parametrize(
    "time",
    [
        "12 October 2026  0:33 PM",
        "12. Oktober 2026  12:33",
        "lunes, 12 de octubre de 2026, 12:33",
        "12 octobre 2026  12h33",
        "12. lokakuuta 2026  12.33",
        "2026年 10月 12日  12:33",
        "2026-10-12T06:33:00-06",
    ],
)
def test_times_are_read_in_any_language(read, time):
    quiz, _ = read([*MOODLE, "Q. 1 /1.00"], moodle_row(1, 1, time=time))
    assert quiz.taken == datetime(2026, 10, 12, 12, 33)


def test_one_unreadable_time_leaves_the_others(read):
    rows = [moodle_row(1, 1, time="9 May 2026  1:03 PM"), moodle_row(1, 0), moodle_row(2, 1, time="99:99 x")]
    quiz, notes = read([*MOODLE, "Q. 1 /1.00"], *rows)
    assert cells(quiz, "attempt", "share")[:2] == [("S1 Lee", "Q. 1", 1, 0), ("S1 Lee", "Q. 1", 2, 1)]
    assert 'Line 4 of Week 1.csv has the time "99:99 x"' in notes


def test_new_quizzes_take_each_questions_points_from_its_marks_and_keep_no_essay(read):
    def row(name, choice, points, essay):
        return [
            name,
            ord(name),
            "2026-03-01 10:00:00 UTC",
            1,
            7,
            "choice",
            choice,
            points,
            "Graded",
            8,
            "essay",
            essay,
            2,
            "Graded",
            2.5,
        ]

    asked = [
        cell for text in ("Ebb?", "Why?") for cell in ("ItemID", "ItemType", text, "EarnedPoints", "Status")
    ]
    header = ["Name", "ID", "Submitted", "Attempt", *asked, "PointsPossible"]
    quiz, notes = read(header, row("A", "out", 0.5, "copied"), row("B", "in", 0, "copied"))
    assert cells(quiz, "share", "option") == [
        ("A", "Ebb?", 1, "out"),
        ("A", "Why?", 1, None),
        ("B", "Ebb?", 0, "in"),
        ("B", "Why?", 1, None),
    ]
    assert "highest mark as full marks on 2 questions" in notes


def test_stems_that_canvas_has_stripped_link_to_their_qti_beside_a_group(course, tmp_path):
    def item(ident, html):
        text = html.replace("&", "&amp;").replace("<", "&lt;")
        stem = f'<material><mattext texttype="text/html">{text}</mattext></material>'
        return f'<item ident="{ident}" title="Question"><presentation>{stem}</presentation></item>'

    def solve(latex):
        return f'Solve <img class="equation_image" data-equation-content="{latex}" src="/e"> for x.'

    selection = "<selection_ordering><selection/></selection_ordering>"
    group = f"<section>{selection}{item('drawn', 'Is a &amp;&amp; b true?')}</section>"
    fixed = {"less": "Is x &lt; 3?", "more": "Is x &gt; 3?", "one": solve("x=1"), "two": solve("2x=4")}
    items = "".join(item(*one) for one in fixed.items())
    qti = f'<assessment title="Tides"><section>{group}{items}</section></assessment>'
    qti = f"<questestinterop>{qti}</questestinterop>"
    texts = ["Is x  3?", "Is x  3?", "Solve  for x.", "Solve  for x.", "Is a  b true?"]
    paper = Paper(
        "Tides", [Asked(*one) for one in enumerate(texts)], [Sitting(1, dict.fromkeys(range(5), True))]
    )
    course.import_files([canvas_file(tmp_path, paper), zipped(tmp_path, {"q/q.xml": qti})])
    assert list(course.items().question) == [*fixed, "drawn"]


def test_a_bank_is_linked_to_a_quiz_in_order(course, tmp_path):
    asked = [Asked(number, f"Is {number} odd?") for number in range(5)]
    grades, _ = moodle_files(tmp_path, Paper("Odd", asked[2:], [Sitting(1, {2: True, 3: True, 4: False})]))
    course.import_files([grades, moodle_bank(tmp_path, [Paper("All", asked)])])
    bank = course.content.bank()
    course.content.link_in_order(0, bank[2])
    assert list(course.items().question) == bank[2:]
