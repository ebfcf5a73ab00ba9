"""Against the output of DataShop's own generator, and real courses."""

import json
import re
import unicodedata

import numpy as np
import pytest

from kcdash.content.matching import Matcher
from kcdash.domain.question import plain_text
from tests.support.content import opened, read


def squeezed(text):
    """The expected files hold bare words: no spacing, and no marks for blanks, scripts or tables."""
    text = unicodedata.normalize("NFKC", re.sub(r"___\(\d+\)", "", text)).replace("−", "-")
    return re.sub(r"[\s_^()|]", "", text)


def text_of(passage):
    return squeezed("".join(part.text for part in passage if part.kind == "text"))


def expected_inputs(reference, name):
    expected = json.loads(
        (reference / "problem_content" / f"expected_{name}.json").read_text(encoding="utf-8")
    )
    inputs = [
        (problem["name"], question, field)
        for problem in expected["problems"]
        for question in problem["questions"]
        for field in question["inputs"]
    ]
    assert len(inputs) == expected["counts"]["inputs"]
    return inputs


def check_words(question, source, field):
    part = source["parts"][field["part_index"]]
    assert text_of(question.stem) == squeezed(source["stem"])
    assert question.oli.part == (field["part_id"] or "")
    assert squeezed(question.hint) == squeezed("".join(part["hints"]))
    for feedback in [part["explanation"], *(response["feedback"] for response in part["responses"])]:
        assert squeezed(feedback or "") in squeezed(question.feedback)
    if not field["in_html"]:
        return
    if field["type"] == "image_hotspot":
        assert [plain_text(option) for option in question.options] == [
            one["value"] for one in field["options"]
        ]
    else:
        options = [squeezed(one["text"]) for one in field["options"] if one["text"] or one["media"]]
        assert [text_of(option) for option in question.options] == options
    if all(option["text"] for option in field["options"]):
        answers = dict.fromkeys(squeezed("".join(answer)) for answer in field["correct_text"])
        assert re.sub("[;→]", "", squeezed(question.answer)) == "".join(answers).replace(";", "")


@pytest.mark.parametrize("name", ["question_types", "data_science"])
def test_problem_content_agrees_with_its_source(reference, name):
    questions = read(reference / "problem_content" / f"{name}_problem_content.zip").questions
    inputs, matcher = expected_inputs(reference, name), Matcher(questions)
    assert len(questions) == len(inputs)
    for problem, source, field in inputs:
        (question,) = matcher.candidates(problem, field["step_name"] or field["step_key"])
        check_words(question, source, field)
        assert text_of(question.shared) == squeezed("".join(source["shared_text"][:1]))
        if field["in_html"] and field["step_name"]:
            assert question.step == field["step_name"]
        if field["step_name_by_part"]:
            fitting = matcher.candidates(problem, field["step_name_by_part"])
            assert question in fitting
            assert len(fitting) == sum(other["part_id"] == field["part_id"] for other in source["inputs"])
        # An audio player's own Flash file is no part of the question.
        has_sound = any(media["kind"] == "audio" for media in source["media"])
        files = [media for media in source["media"] if not (has_sound and media["kind"] == "flash")]
        assert [
            (part.source.split("/")[-1], part.missing) for part in question.parts() if part.kind != "text"
        ] == [(media["zip_name"] or media["name"], media["zip_name"] is None) for media in files]


def test_the_picture_comes_out_of_the_flash_file(reference):
    bundle = read(reference / "problem_content" / "question_types_problem_content.zip")
    (key,) = [part.media for one in bundle.questions for part in one.stem if part.source.endswith(".swf")]
    pixels = np.asarray(opened(bundle.media[key])).astype(int)
    # Two bar magnets, whose red poles face each other.
    redder = pixels[105, :, 0] - pixels[105, :, 2]
    assert pixels.shape == (240, 320, 3)
    assert np.sign((redder[[50, 110, 160, 210, 270]] / 30).astype(int)).tolist() == [-1, 1, 0, 1, -1]


def test_authoring_xml_gives_every_question_of_its_html(reference):
    folder = reference / "problem_content"
    authored = {question.id: question for question in read(folder / "data_science_oli_xml.zip").questions}
    for question in read(folder / "data_science_problem_content.zip").questions:
        twin = authored[question.id]
        assert (twin.step, twin.oli) == (question.step, question.oli)
        assert text_of(question.shared) in text_of(twin.shared)
    for problem, source, field in expected_inputs(reference, "data_science"):
        check_words(authored[f"{problem}/{field['step_key']}"], source, field)


def test_every_elearning_question_matches_steps(course, reference):
    course.import_files(
        [reference / "elearning" / "questions.jsonl", reference / "elearning" / "ds5426_kcm.txt"]
    )
    matching = course.content.matching()
    assert (matching.questions, matching.unused_questions) == (630, 0)
    questions = course.content.questions()
    assert all(
        row.step in questions[row.question].step_names
        for row in course.items().dropna(subset="question").itertuples()
    )


def test_torus_steps_find_their_legacy_questions(course, reference):
    course.import_files(
        [reference / "elearning" / "questions.jsonl", reference / "datashop" / "ds5843_kcm.txt"]
    )
    questions = course.content.questions().values()
    by_part = {name.split()[0][-32:]: one.id for one in questions for name in one.step_names}
    expected = [by_part.get(problem.rpartition(" ")[2]) for problem in course.items().problem]
    assert course.items().question.tolist() == expected
    assert sum(map(bool, expected)) > 1000


def test_databases_formulas_come_from_their_links(reference):
    path = reference / "databases" / "questions.csv"
    questions = read(path).questions
    assert len(questions) == 212
    assert not any(part.kind == "image" for question in questions for part in question.parts())
    formulas = sum(plain_text(question.stem).count("$$") // 2 for question in questions)
    assert formulas == path.read_text(encoding="utf-8").count("<img")
