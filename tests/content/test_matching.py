import pytest

from kcdash.content.matching import Matcher
from kcdash.content.merging import from_names
from kcdash.domain.question import OliInput, Part, Question, plain_text

GENERATED = "0123456789abcdef" * 2


def question(name, problem="", step="", **fields):
    return Question(name, (Part("text", name),), problem, step, **fields)


def oli(name, *ids, **more):
    return question(name, "quiz", oli=OliInput(*ids, **more))


MATCHER = Matcher(
    [
        question("whole", "Lever 1"),
        question("one step", "Lever 1", "arm"),
        question("upper", "Case"),
        question("lower", "case"),
        oli("short", "q1", "b_ans"),
        oli("long", "q1_b", "ans"),
        oli("x", "q2", "x", part="y"),
        oli("y", "q2", "y", part="p2"),
        oli("first", "q3", position="i1", part="1"),
        oli("second", "q3", position="i2", referenced_as="named", part="2"),
        oli("left", "q4", "l", part="both"),
        oli("right", "q4", "r", part="both"),
        oli("long id", "A_question_id_of_more_than_thirty_letters", part="1"),
        oli("generated", "q5", part=GENERATED),
        question("listed", step_names=("pool_q_p7 UpdateRadioButton",)),
        question("twice", "pair"),
        question("twice", "pair"),
    ]
)


@pytest.mark.parametrize(
    ("problem", "step", "found"),
    [
        ("Lever 1", "arm", ["one step"]),
        ("Lever 1", "load", ["whole"]),
        (" lever\xa0 1", "ARM", ["one step"]),
        ("Case", "s", ["upper"]),
        ("CASE", "s", ["upper", "lower"]),
        ("pair", "s", ["twice"]),
        ("quiz", "q1_b_ans UpdateRadioButton", ["long"]),
        ("quiz", "q1_anything UpdateRadioButton", ["short"]),
        ("quiz", "q2_y UpdateComboBox", ["y"]),
        ("quiz", "q2_p2 UpdateComboBox", ["y"]),
        ("quiz", "q2_z UpdateComboBox", ["x", "y"]),
        ("quiz", "q3_i1 UpdateTextField", ["first"]),
        ("quiz", "q3_named", ["second"]),
        ("quiz", "q4_both UpdateComboBox", ["left", "right"]),
        ("quiz", "q11_ans UpdateRadioButton", []),
        ("other quiz", "q2_y UpdateComboBox", []),
        ("any quiz", "pool_q_p7 UpdateRadioButton", ["listed"]),
    ],
)
def test_step_names(problem, step, found):
    assert [question.id for question in MATCHER.candidates(problem, step)] == found


@pytest.mark.parametrize(
    ("slug", "part", "found"),
    [
        ("multiple_choice_abcde", GENERATED, ["generated"]),
        ("multiple_choice_abcde", "2", []),
        ("crs1_a_question_id_of_more_than_thi_abcde", "1", ["long id"]),
        ("crs1_q3_abcde", "1", ["first"]),
        ("crs1_pool_q_abcde", "p7", ["listed"]),
    ],
)
def test_a_torus_part_id_is_trusted_only_if_generated_or_backed_by_the_slug(slug, part, found):
    problem = f"Activity {slug}, part {part}"
    assert [one.id for one in MATCHER.candidates(problem, f"{problem} Multiple choice submission")] == found


def test_names_become_words():
    stand_in = from_names("Moments", "leverQuiz_2", f"balance-point_{GENERATED} UpdateRadioButton")
    assert plain_text(stand_in.stem) == "balance point\nlever Quiz 2\nMoments"
