import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kcdash.domain.question import Part, Question
from kcdash.drafting.key_phrases import builtin
from kcdash.drafting.key_phrases.notation import read_aloud
from kcdash.drafting.key_phrases.phrases import find_phrases
from kcdash.embeddings.embeddings import DEFAULT_MODEL, MULTILINGUAL_MODEL
from kcdash.errors import KcdashError
from kcdash.language import main_language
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


def test_formulas_are_named_by_what_is_written(course, ask, names):
    ask(r"Factor: $$x^2+5x+6$$", r"Simplify $$\sqrt{50}$$", "$$3x-1=8$$", "3 1/2 - 2 = ?")
    course.extraction.run_builtin()
    assert [found[0] for found in names().values()] == [
        "Factor expressions with exponents",
        "Simplify square roots",
        "Equations",
        "Subtract mixed numbers",
    ]


def test_an_order_is_named_by_its_object_and_long_instructions_hide_no_formula(course, ask, names):
    how = "Solve for x. If there are several answers, separate them with a comma and a space."
    ask("Square the binomial. $$(x+5)^2$$", *(f"{how} $$x/{n}=1/x$$" for n in (4, 9)))
    course.extraction.run_builtin()
    assert "Square binomial" in names()["q0"]
    assert names()["q1"] == ["Solve equations with fractions"]


@pytest.mark.parametrize(
    ("addition", "debris"),
    [
        ("Katie says so for {} hours. Katie thinks that Katie's biology notes agree.", "katie"),
        ("Give your answer with {} genetic diagrams.", "diagram"),
        ("The enzymes are listed in Enzymes.row{}.", "enzyme"),
    ],
    ids=["a character", "how to answer", "a name from code"],
)
def test_what_is_incidental_to_a_question_names_no_kc(course, ask, names, addition, debris):
    ask(*(f"{addition.format(row + 2)} {text}" if row % 4 == 0 else text for row, text in enumerate(BIOLOGY)))
    course.extraction.run_builtin()
    assert debris not in str(names()).lower()


def test_no_subject_is_read_into_a_question(course, ask, names):
    ask("Solve for energy: $$E=mc^2$$", "What does a bond return if rates rise, and if they fall?")
    course.extraction.run_builtin()
    assert not re.search("quadratic|conditional", str(names()), re.IGNORECASE)
    assert "bond" in str(names()["q1"]).lower()


@pytest.mark.parametrize(
    ("text", "written"),
    [
        ("x²-4=0", ["equations with exponents"]),
        ("(x+1)/(x-2)", ["expressions with fractions"]),
        ("Evaluate 2x+1 when x=4", ["expressions"]),
        ("1/2+1/3", ["fractions"]),
        ("2x ≤ 7", ["inequalities"]),
        ("A ⊆ {x} = B", ["subsets"]),
        ("It costs $5 or $6.", []),
    ],
)
def test_notation_is_read_aloud(text, written):
    assert read_aloud(text) == written


@pytest.mark.parametrize(
    ("sentence", "spoken", "whole"),
    [
        ("What does the Calvin cycle give the ATP synthase?", "en", ["Calvin cycle", "ATP synthase"]),
        ("Graph the linear inequality.", "en", ["linear inequality"]),
        ("What is the lowest common multiple of 6 and 9?", "en", ["lowest common multiple"]),
        ("A player rolls the dice.", "en", ["player", "dice"]),
        ("Given an int array nums, what is max_length(array).", "en", ["array"]),
        ("Work out the perimeter.", "en", ["perimeter"]),
        ("Où est la membrane cellulaire ?", "fr", ["membrane cellulaire"]),
        ("这个三角形的面积是多少", "zh", ["三角形", "面积"]),
    ],
)
def test_noun_phrases(sentence, spoken, whole):
    assert [phrase.text for phrase in find_phrases(sentence, spoken) if phrase.whole] == whole


FRENCH = ["Quelle structure entoure la membrane d'une cellule ?", "Pourquoi l'eau traverse-t-elle la paroi ?"]


def test_languages():
    texts = [list(BIOLOGY), FRENCH, ["这个三角形的面积是多少"], ["3/4 - 1/2 = ?", "2x + ab = 7"], []]
    assert list(map(main_language, texts)) == ["en", "fr", "zh", "en", "en"]


def test_a_course_in_another_language_gets_the_multilingual_model_unless_one_was_chosen(
    course, ask, quick_encoder
):
    assert course.embeddings.model == DEFAULT_MODEL
    ask(*FRENCH)
    assert (course.embeddings.model, course.embeddings.approved) == (MULTILINGUAL_MODEL, True)
    course.embeddings.choose(DEFAULT_MODEL)
    assert course.embeddings.model == DEFAULT_MODEL


@pytest.mark.parametrize("text", ['<img src="missing{}.png">', "See the picture.", "Item {}"])
def test_a_course_that_cannot_be_read_says_so(course, ask, quick_encoder, text):
    ask(*map(text.format, range(12)))
    with pytest.raises(KcdashError, match="no words or formulas"):
        course.clusters.generate()
    assert not course.models() and not course.extraction.raw_kcs()


def test_a_question_that_cannot_be_read_gets_no_kc(course, ask, quick_encoder):
    ask(*BIOLOGY, '<img src="missing.png">')
    model = course.clusters.generate(3)
    assert set(course.items().problem[list(model.tags)]) == {f"q{number}" for number in range(len(BIOLOGY))}


PIECES = st.sampled_from(
    [
        *["$$", "$", "\\frac{", "}", "the", "of", "Solve", "___", ".", "?", "\n", "x=2", "cell", "细胞", "É"],
        "",
    ]
)


@given(st.lists(st.lists(PIECES, max_size=12).map(" ".join), min_size=1, max_size=6))
def test_any_text_gives_up_to_three_distinct_raw_kcs(texts):
    asked = [Question(f"q{number}", (Part("text", text),)) for number, text in enumerate(texts)]
    found = builtin.extract(asked, lambda texts: np.array([vector_of(text) for text in texts]) / 20)
    for question in asked:
        kcs = found.get(question.id, [])
        assert len({kc.name for kc in kcs}) == len(kcs) <= 3
        assert all(kc.name and kc.description and kc.question == question.id for kc in kcs)


def test_a_real_course_gets_its_topics_without_debris(course, reference, names):
    course.import_files([reference / "java" / "questions.csv"])
    course.extraction.run_builtin()
    found = {name for kcs in names().values() for name in kcs}
    assert {"Array", "String"} <= found and not re.search(r"\b(ints?|nums?|str)\b", str(found), re.IGNORECASE)
    assert all(re.fullmatch(r"[\w -]{3,40}", name) for name in found)
    assert len(names()) == 50


def test_a_question_without_key_phrases_is_tried_once_and_again_when_it_changes(course, ask, monkeypatch):
    ask("Why are tides highest at full moon?", "Which?")
    course.extraction.ensure()
    assert course.extraction.status().in_use.total() == 1
    with monkeypatch.context() as patched:
        patched.delattr("kcdash.drafting.key_phrases.builtin.extract")
        course.extraction.ensure()
    ask("Why are tides highest at full moon?", "Which gas does photosynthesis release?")
    course.extraction.ensure()
    assert course.extraction.status().in_use.total() == 2
