import numpy as np
import pytest

from kcdash.content.format_words import is_about_format
from kcdash.domain.question import RawKC
from kcdash.drafting.clustering.naming import Namer, Names
from kcdash.drafting.clustering.space import QUOTE


def namings(names, groups, angles=None, taken=()):
    raw_kcs = [RawKC(f"q{row}", name, f"About {name}.") for row, name in enumerate(names)]
    vectors = (
        None if angles is None else np.float32([np.cos(np.radians(angles)), np.sin(np.radians(angles))]).T
    )
    return Namer(raw_kcs, vectors).name(np.arange(len(names)), np.array(groups), Names(taken))


def test_the_papers_method_takes_the_commonest_name_and_ours_covers_the_questions():
    names = ["Colour theory", "Colour theory", "Retina", "Retina", "Retina", "Lens"]
    assert namings(names, [0] * 6)[0] == ("Retina", "About Retina.")
    assert namings(names, [0] * 6, [0] * 6)[0][0] == "Colour theory, retina"


def test_under_the_papers_method_a_contested_name_goes_to_the_group_that_uses_it_most():
    found = namings(["Keys", "Superkeys", "Keys", "Keys", "Keys"], [0, 0, 1, 1, 2])
    assert [found[group][0] for group in range(3)] == ["Keys (superkeys)", "Keys", "Keys (group 2)"]


def phrase_names(*groups):
    """Each group is a list of (key phrase, its question)."""
    rows = [(name, asked, group) for group, members in enumerate(groups) for name, asked in members]
    raw_kcs = [RawKC(f"q{row}", name, f"{name}{QUOTE}{asked}”") for row, (name, asked, _) in enumerate(rows)]
    namer = Namer(raw_kcs, np.ones((len(rows), 1), np.float32), examples=[asked for _, asked, _ in rows])
    found = namer.name(np.arange(len(rows)), np.array([group for *_, group in rows]), Names())
    return [found[group][0] for group in range(len(groups))]


@pytest.mark.parametrize(
    ("phrases", "name"),
    [
        (["Torque", "Torque", "Pivot"], "Torque, pivot"),
        (["Distribution", "Distribution", "Normal distribution"], "Normal distribution"),
        (["Mean", "Poisson process", "SQL"], "Mean, Poisson process, SQL"),
        (["Torque"] * 20 + ["Seesaw"], "Torque"),
        (["Torque", "Torque", "Child"], "Torque"),
    ],
)
def test_key_phrases_are_listed_as_key_words(phrases, name):
    assert phrase_names([(phrase, "What is a Poisson process?") for phrase in phrases]) == [name]


def test_groups_with_one_name_each_say_how_they_differ():
    assert phrase_names(
        [("Quartiles", "")] * 4 + [("Histogram", "")] * 2 + [("Outliers", "")],
        [("Quartiles", "")] * 4 + [("Histogram", "")] * 2 + [("Skew", "")],
        [("Fractions", "3/4 - 1/4 = ?")],
        [("Fractions", "3/4 - 1/3 = ?")],
    ) == [
        "Quartiles, histogram, outliers",
        "Quartiles, histogram, skew",
        "Fractions: 3/4 - 1/4",
        "Fractions: 3/4 - 1/3",
    ]


def test_word_order_and_plurals_do_not_make_two_names():
    names = Names(["Fractions and number line"])
    assert names.claim("Number lines and fractions", ["Number lines"]) == "Number lines"


def test_groups_that_read_alike_are_not_numbered():
    names = phrase_names(*[[("Angles", "Which angle is it?")]] * 4)
    assert len(set(names)) == 4
    assert not any(name[-1].isdigit() for name in names)


def test_names_are_safe_for_datashop():
    assert namings(["a~~b\tc\n"], [0])[0][0] == "A~b c"


def test_a_name_used_all_over_the_course_comes_last():
    names = ["Notation", "Notation", "Joins", *["Notation"] * 20]
    assert namings(names, [0] * 3 + [1] * 20, [0] * 23)[0][0] == "Joins, notation"


@pytest.mark.parametrize(
    ("name", "question", "expected"),
    [
        ("Multiple-Choice Format", "What is 2 + 2?", True),
        ("Reading comprehension", "Why did the fox leave?", False),
        ("Following directions", "Turn left. Where are you?", False),
        ("Process of elimination", "Who owns the zebra?", False),
        ("Evaluating answers for reasonableness", "What is 2 + 2?", False),
        ("Test-taking strategy", "", True),
        ("True/False questions", "True or false: 2 > 1", True),
        ("Multiple choice distractors", "What makes a good multiple-choice item?", False),
        ("Reading comprehension", "Which habit improves reading comprehension?", False),
        ("Returning true or false", "Write a method.", False),
        ("List comprehension", "", False),
        ("Gaussian elimination", "", False),
        ("Date formatting", "", False),
    ],
)
def test_raw_kcs_about_format(name, question, expected):
    assert is_about_format(name, question) is expected
