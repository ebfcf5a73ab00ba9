import pytest
from hypothesis import given
from hypothesis import strategies as st

from kcdash.content.formulas import plain_formulas
from kcdash.content.sentences import LONGEST_TITLE, find_titles
from kcdash.domain.question import Part, Question

HARBOUR = (
    "A harbour keeps a record of every ship that enters it. Each ship has one owner, and may carry several "
    "cargoes. A pilot guides each ship in, and is paid by the hour. The harbour closes at low tide. "
)


def question(stem, *options, **fields):
    return Question("q", (Part("text", stem),), options=tuple((Part("text", o),) for o in options), **fields)


def titles(*stems):
    return find_titles([question(stem) for stem in stems])


@pytest.mark.parametrize(
    ("text", "plain"),
    [
        (r"$$\frac{x^2}{a+1}$$", "x²/(a+1)"),
        (r"$$1\dfrac{1}{2}$$ cups", "1 1/2 cups"),
        (r"Is \(\sqrt[3]{x+1} \leq 2\pi\)?", "Is ³√(x+1) ≤ 2π?"),
        (r"$$2\times{10}^{-3}\left(y_{1}\right)$$", "2×10⁻³(y₁)"),
        (r"$$5% \cdot e^{x+1}$$", "5% · e^(x+1)"),
        (r"Find (x-\mu) here", "Find (x-μ) here"),
        (r"It costs $5 or $6 in C:\temp\notes", r"It costs $5 or $6 in C:\temp\notes"),
    ],
)
def test_formulas_as_plain_text(text, plain):
    assert plain_formulas(text) == plain


def test_a_title_is_the_question_and_not_its_scenario():
    asked = ["Which attribute of a ship would make the best primary key for it?", "Which entity is weak?"]
    first, second = titles(*(HARBOUR + text for text in asked))
    assert first == asked[0]
    assert second.startswith("Which entity is weak? (A harbour keeps a record")


def test_titles_differ_where_a_scenario_runs_into_the_question_without_a_stop():
    schema = " ".join(f"Table{n}(id, name, owner) primary key : {{id}}" for n in range(8))
    asked = [f"Which of these queries lists the {what} of every ship?" for what in ("owner", "cargo")]
    assert titles(*(f"{schema} {text}" for text in asked)) == asked


def test_without_a_question_mark_a_title_begins_at_the_beginning_and_ends_with_the_task():
    (title,) = titles(HARBOUR + "Tugs are hired by the day. Draw the diagram.")
    assert title.startswith("A harbour keeps")
    assert title.endswith("The harbour closes at low tide. Tugs are hired by the day. Draw the diagram.")


def test_a_stem_is_not_buried_under_the_instructions_of_its_quiz():
    stems = [
        "A ship that enters the harbour at night must first signal to the:",
        "Name three cargoes that a ship may carry into the harbour by day.",
    ]
    assert find_titles([question(stem, shared=(Part("text", HARBOUR),)) for stem in stems]) == stems
    assert titles(HARBOUR + stems[0]) == stems[:1]


def test_boilerplate_is_left_out_but_copies_keep_their_words():
    asked = [f"Name planet {number}." for number in range(6)]
    assert titles(*(f"Show your work.\n{text}\n© The School" for text in asked)) == asked
    assert titles(*["Show your work. Name a planet."] * 9)[0] == "Show your work. Name a planet."


def test_questions_that_read_alike_are_told_apart():
    stem = "Which of the following statements about the tides in the harbour is true?"
    blanks = [question("The ___ pulls the ___.", focus=f"blank {number}") for number in (1, 2)]
    assert find_titles([question(stem, "Neap", "Spring"), question(stem, "Ebb", "Flood"), *blanks]) == [
        f"{stem} (Neap; Spring)",
        f"{stem} (Ebb; Flood)",
        "The ___ pulls the ___. [blank 1]",
        "The ___ pulls the ___. [blank 2]",
    ]


PIECES = [
    "$$",
    "$",
    r"\frac{",
    r"\sqrt",
    r"\begin{matrix}",
    "}",
    "^",
    "_",
    "%",
    "?",
    ". A",
    "\n",
    "细",
    HARBOUR,
]


@given(st.lists(st.lists(st.sampled_from(PIECES), max_size=12).map("".join), min_size=1, max_size=4))
def test_any_text_gives_one_short_line(stems):
    for title in titles(*stems):
        assert len(title) <= LONGEST_TITLE
        assert "\n" not in title
