import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kcdash.domain.question import Part, Question
from kcdash.extraction import builtin
from kcdash.extraction.formulas import kind_of
from kcdash.extraction.phrases import find_terms
from tests.support.openai_server import vector_of

BIOLOGY = {
    "Which structure surrounds the cell membrane of a plant?": "Cell membrane",
    "Why can water cross the cell membrane?": "Cell membrane",
    "Tina buys a sandwich for her uncle. What is the cell membrane of the lettuce made of?": "Cell membrane",
    "What does the theory of evolution owe to natural selection?": "Natural selection",
    "How does camouflage arise by natural selection?": "Natural selection",
    "Give an example of natural selection in finches.": "Natural selection",
    "Where is the genetic code read?": "Genetic code",
    "Why is the genetic code called redundant?": "Genetic code",
}


def test_questions_get_the_terms_of_the_subject(course, ask, names):
    ask(*(f"Read the lab safety sheet before you start work. {text}" for text in BIOLOGY))
    course.extraction.run_builtin()
    assert [found[0] for found in names().values()] == list(BIOLOGY.values())
    assert not re.search("safety|sandwich|uncle", str(names()), re.IGNORECASE)
    description = course.extraction.raw_kcs()["q1"][0].description
    assert description == "Cell membrane, as in “Why can water cross the cell membrane?”"


def test_formulas_are_named_by_what_is_done_to_them(course, ask, names):
    ask(r"Factor: $$x^2+5x+6$$", r"Simplify $$\sqrt{50}$$", "$$3x-1=8$$", r"Evaluate $$2x+1$$ when $$x=4$$")
    course.extraction.run_builtin()
    assert list(names().values()) == [
        ["Factoring polynomials"],
        ["Simplifying square roots"],
        ["Linear equations"],
        ["Evaluating algebraic expressions"],
    ]


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        (r"$$\int_0^1 x\,dx$$", "integrals"),
        (r"$$x^2-4=0$$", "quadratic equations"),
        (r"$$\frac{x+1}{x-2}$$", "rational expressions"),
        (r"$$\frac{1}{2}+\frac{1}{3}$$", "fractions"),
        (r"$$2x \leq 7$$", "inequalities"),
        (r"$$\left(3\right)^4$$", "powers"),
        ("What is A ∪ B?", "set operations"),
        ("It costs $5 or $6.", ""),
    ],
)
def test_kinds_of_formula(text, kind):
    assert kind_of(text) == kind


def test_terms_are_whole_noun_phrases_in_one_spelling():
    sentences = ["The Calvin cycle fixes the carbon.", "What do the light reactions give the ATP synthase?"]
    terms = find_terms([dict.fromkeys(sentences, 1.0), {"Name a light reaction.": 1.0}])
    assert {term.name for term in terms.values()} == {
        "Calvin cycle",
        "Carbon",
        "Light reactions",
        "ATP synthase",
    }
    assert list(terms["light", "reaction"].weights) == [0, 1]


PIECES = st.sampled_from(
    [
        *["$$", "$", "\\frac{", "}", "the", "of", "Solve", "___", ".", "?", "\n", "x=2", "cell", "细胞", "É"],
        "",
    ]
)


@given(st.lists(st.lists(PIECES, max_size=12).map(" ".join), min_size=1, max_size=6))
def test_every_question_gets_one_to_three_distinct_raw_kcs(texts):
    asked = [Question(f"q{number}", (Part("text", text),)) for number, text in enumerate(texts)]
    found = builtin.extract(asked, lambda texts: np.array([vector_of(text) for text in texts]) / 20)
    for question in asked:
        kcs = found[question.id]
        assert 1 <= len({kc.name for kc in kcs}) == len(kcs) <= 3
        assert all(kc.name and kc.description and kc.question == question.id for kc in kcs)


def test_a_real_course_gets_its_topics_without_debris(course, reference, names):
    course.import_files([reference / "java" / "questions.csv"])
    course.extraction.run_builtin()
    found = {name for kcs in names().values() for name in kcs}
    assert {"Array", "String", "Conditional logic"} <= found
    assert all(re.fullmatch(r"[\w -]{3,40}", name) for name in found)
    assert len(names()) == 50
