import numpy as np
import pytest

from kcdash.clustering.aside import is_about_format
from kcdash.clustering.naming import Namer, Names
from kcdash.domain.question import RawKC


def namings(names, groups, angles=None, taken=()):
    raw_kcs = [RawKC("q", name, f"About {name}.") for name in names]
    vectors = (
        None if angles is None else np.float32([np.cos(np.radians(angles)), np.sin(np.radians(angles))]).T
    )
    return Namer(raw_kcs, vectors).name(np.arange(len(names)), np.array(groups), Names(taken))


def test_a_central_name_beats_a_frequent_one_at_the_edge():
    names = ["Colour theory", "Colour theory", "Iris", "Parts of the eye", "Retina", "Lens"]
    assert namings(names, [0] * 6, [80, 80, -25, 5, -20, -30])[0][0] == "Parts of the eye"
    assert namings(names, [0] * 6)[0] == (
        "Colour theory",
        "About Colour theory. Also covers: Iris; Parts of the eye.",
    )


def test_a_frequent_name_beats_a_slightly_more_central_one():
    assert namings(["Joins", "Inner join", "joins"], [0] * 3, [-10, 0, 12])[0][0] == "Joins"


def test_a_contested_name_goes_to_the_group_that_uses_it_most():
    found = namings(["Keys", "Superkeys", "Keys", "Keys", "Keys"], [0, 0, 1, 1, 2], taken=["KEYS 2"])
    assert {group: name for group, (name, _) in found.items()} == {
        0: "Keys / Superkeys",
        1: "Keys",
        2: "Keys 3",
    }


def test_names_are_safe_for_datashop():
    assert namings(["a~~b\tc\n"], [0])[0][0] == "a~b c"


def test_a_name_used_all_over_the_course_gives_way():
    names = ["Notation", "Notation", "Joins", *["Notation"] * 20]
    assert namings(names, [0] * 3 + [1] * 20, [0] * 23)[0][0] == "Joins"


def test_a_topic_is_named_after_two_parts_that_differ():
    names = ["Attribute closure", "Attribute closure", "Computing attribute closures", "Normal forms"]
    namer = Namer([RawKC("q", name, "") for name in names], None)
    found = namer.name_topics(np.arange(4), np.zeros(4, int), Names())
    assert found[0][0] == "Topic: Attribute closure, Normal forms"


@pytest.mark.parametrize(
    ("name", "question", "expected"),
    [
        ("Multiple-Choice Format", "What is 2 + 2?", True),
        ("Reading comprehension", "What is 2 + 2?", True),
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
