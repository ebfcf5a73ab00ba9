import json

import pytest

from kcdash import KcdashError
from kcdash.content.matching import Matcher
from kcdash.domain.question import Part, plain_text
from tests.support.content import content_page, flash, oli_question, picture, read, table, tone, zipped

TWO_BLANKS = oli_question(
    "tide",
    """<div class="oli-content"><p>A harbour wall.</p></div><p>Spring tides are
    <select id="size" class="oli-fill-in-the-blank"><option value="--">--</option>
    <option value="a">larger (value: a)</option><option value="b">smaller (value: b)</option></select>
    and come every <div id="days" class="oli-numeric"><!--This element is intentionally empty.--></div>
    <em>days</em>
    .</p>""",
    """<div id="p2" class="oli-part"><skillref idref="secret_skill"></skillref>
    <div input="days" match="14" score="1" class="oli-response"><!--Twice a month.--></div></div>
    <div id="p1" class="oli-part">
    <div input="size" match="b" score="0" class="oli-response"><div class="oli-feedback">Neap.</div></div>
    <div input="size" match="a" score="10" class="oli-response"><div class="oli-feedback">Yes.</div></div>
    <div class="oli-hint">Sun&nbsp;and Moon</div></div>""",
)
QUIZ = """<?xml version="1.0"?>
<!DOCTYPE assessment PUBLIC "-//X//DTD//EN" "http://x.invalid/quiz.dtd">
<assessment id="quiz" xmlns:m="http://www.w3.org/1998/Math/MathML"><title>Quiz</title>
<page><content><p>First&hellip;</p></content>
<fill_in_the_blank id="gap"><body>
<p>Ebb is <input_ref input="way"/> of <m:math><m:mi>x</m:mi></m:math>.</p></body>
<input id="way"><choice value="o">out</choice><choice value="i">in</choice></input>
<part id="p"><response input="way" match="o" score="1"><feedback>Good.</feedback></response></part>
</fill_in_the_blank>
<content><p>Second.</p></content>
<image_hotspot id="spot"><body><codeblock>  a\n    b</codeblock></body>
<image_input id="map" src="../webcontent/bay.png"><hotspot value="pier"/><hotspot value="reef"/></image_input>
<part><response match="reef" score="1"/></part></image_hotspot></page>
<selection><pool_ref idref="bank"/></selection></assessment>"""
POOL = '<pool id="bank"><essay id="why"><body>Why?</body><part id="p1"/></essay></pool>'
HASH = "0123456789abcdef" * 2


def by_id(tmp_path, files):
    return {question.id: question for question in read(zipped(tmp_path, files)).questions}


def test_a_table_gives_every_field(tmp_path):
    header = [
        "problem name",
        "Step Name",
        "Question",
        "Options",
        "Answer",
        "Hint",
        "Feedback",
        "Image",
        "Audio",
    ]
    rows = table(
        [*header, "KC (Mine)"],
        ["p", "s", "Which?", "up\ndown", "<b>up</b>", "Look.", "It rises.", "a.png", "a.wav", "Tides~~Moon"],
        ["p", "s", "Which?", "up\ndown", "<b>up</b>", "Look.", "It rises.", "a.png", "a.wav", "Sun"],
        ["blank", "s"],
        ["whole", "", "Why?"],
    )
    bundle = read(
        zipped(tmp_path, {"x.txt": rows, "m/a.png": picture(), "m/a.wav": tone(), "other.txt": "a,b\n1,2"})
    )
    first, second = bundle.questions
    assert (first.id, second.id) == ("p/s", "whole")
    assert [(part.kind, part.missing) for part in first.stem] == [
        ("text", False),
        ("image", False),
        ("audio", False),
    ]
    assert [plain_text(option) for option in first.options] == ["up", "down"]
    assert (first.answer, first.hint, first.feedback) == ("up", "Look.", "It rises.")
    assert first.labels == {"Mine": ("Tides", "Moon", "Sun")}
    assert bundle.notes == ["Not used: other.txt.", "x.txt has 1 row with no Question, left out."]


def test_each_input_of_a_prompt_is_a_question(tmp_path):
    size, days = by_id(tmp_path, {"page": content_page(sea=TWO_BLANKS)}).values()
    assert (size.id, size.step, days.step) == (
        "sea/tide_size",
        "tide_size UpdateComboBox",
        "tide_days UpdateNumberField",
    )
    assert plain_text(size.stem) == "Spring tides are ___(1) and come every ___(2) days."
    assert plain_text(size.shared) == "A harbour wall."
    assert [plain_text(option) for option in size.options] == ["larger", "smaller"]
    assert (size.answer, size.hint, size.feedback) == (
        "larger",
        "Sun\xa0and Moon",
        "Yes.\nIf “smaller”: Neap.",
    )
    assert (days.focus, days.answer, days.feedback) == ("blank ___(2)", "14", "Twice a month.")
    assert size.prompt == days.prompt != ""
    assert "secret_skill" not in repr(days)


def test_flash_gives_its_picture_or_its_recording_in_place(tmp_path):
    body = """Before<object data="../resources/a.swf"><param name="Logging">None</param></object>between
    <object data="../resources/a.swf"><param name="audio_file"><path href="../resources/a.mp3"></path></param>
    </object>after"""
    files = {
        "c/unit/page.html": content_page(sea=oli_question("q", body)),
        "c/resources/a.swf": flash((21, b"\1\0" + picture("JPEG"))),
        "c/resources/a.mp3": tone(file_format="MP3"),
    }
    (question,) = by_id(tmp_path, files).values()
    assert [part.text or part.kind for part in question.stem] == [
        "Before",
        "image",
        "between",
        "audio",
        "after",
    ]
    assert not any(part.missing for part in question.stem)


def test_a_tutor_problem_serves_all_its_steps_without_its_skills(tmp_path):
    prompt = 'Solve it.<img class="problem-screenshot" src="s.png"></img><p class="problem-skills">add</p>'
    question = by_id(tmp_path, {"page.html": content_page(eq1=prompt)})["eq1"]
    assert (question.step, question.stem) == (
        "",
        (Part("text", "Solve it."), Part("image", "", None, "s.png")),
    )


def test_authoring_xml_with_pools_wins_over_its_html_and_uses_its_pictures(tmp_path):
    poorer = content_page(quiz=oli_question("why", "Old wording", '<div id="p1" class="oli-part"></div>'))
    files = {
        "quiz.xml": QUIZ,
        "bank.xml": POOL,
        "page.html": poorer,
        f"resources/bay_{HASH}99.png": picture(),
    }
    questions = by_id(tmp_path, files)
    assert questions.keys() == {"quiz/gap_way", "quiz/spot_map", "quiz/why_p1"}
    gap, spot = questions["quiz/gap_way"], questions["quiz/spot_map"]
    assert (plain_text(gap.shared), plain_text(gap.stem), gap.answer) == (
        "First…",
        "Ebb is ___ of $$x$$.",
        "out",
    )
    assert (plain_text(spot.shared), spot.answer) == ("First…\nSecond.", "reef")
    assert spot.stem[0] == Part("text", "a\n  b", layout="code")
    assert spot.stem[1].media
    assert plain_text(questions["quiz/why_p1"].stem) == "Why?"


def test_xml_reads_no_other_file(tmp_path):
    private = tmp_path / "private.txt"
    private.write_text("hidden words")
    quiz = f"""<!DOCTYPE assessment [<!ENTITY x SYSTEM "{private.as_uri()}">]>
    <assessment id="a"><question id="q"><body>Say &x;</body></question></assessment>"""
    assert plain_text(by_id(tmp_path, {"a.xml": quiz})["a/q_i1"].stem) == "Say"


def test_an_xml_bomb_is_refused(tmp_path):
    entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
    bomb = f'<!DOCTYPE assessment [<!ENTITY e0 "ha">{entities}]><assessment id="a">&e9;</assessment>'
    with pytest.raises(KcdashError, match=r"a\.xml .* expands"):
        by_id(tmp_path, {"a.xml": bomb})


def test_a_page_that_was_cut_short_gives_what_it_has_and_says_so(tmp_path):
    page = content_page(one=oli_question("q", "Whole?"), two=oli_question("q", "Cut here"))
    bundle = read(zipped(tmp_path, {"page.html": page[: page.index(b"two")]}))
    assert [question.id for question in bundle.questions] == ["one/q_i1"]
    assert "page.html is damaged" in bundle.notes[0]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_kcluster_lines(tmp_path, encoding):
    record = {
        "id": "m1",
        "question": {
            "stem": "Is é<b?",
            "choices": [{"label": "a", "text": "no"}, {"label": "b", "text": "yes"}],
        },
        "answerKey": "b",
        "images": ["a.png"],
        "skillref": ["secret_skill"],
        "ds-step-name": ["q_p UpdateRadioButton"],
    }
    question = by_id(
        tmp_path, {"q.jsonl": f"{json.dumps(record, ensure_ascii=False)}\r\n\r\n".encode(encoding)}
    )["m1"]
    assert question.stem == (Part("text", "Is é<b?"), Part("image", "", None, "a.png"))
    assert (question.answer, question.step_names) == ("yes", ("q_p UpdateRadioButton",))
    assert "secret_skill" not in repr(question)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ('{"id": 1, "question": {"stem": "a"}}\n{"id": 2, "quest', "Line 2 of file is not complete"),
        ('[{"id": 1, "question": {"stem": "a"}},\n{"id": 2}]', "Line 2 of file is not a question"),
        ("Problem Name,Text,Options\np,Why?,a\n", 'has no "Question" column'),
        ("Problem Name,Question\np,\n", "No row of file has both"),
        ('Problem Name,Question\np,Fine\nq,"Never closed\n', "quotation mark"),
    ],
)
def test_a_broken_question_file_names_the_cause(tmp_path, data, message):
    with pytest.raises(KcdashError, match=message):
        by_id(tmp_path, {"file": data})


@pytest.mark.parametrize(
    ("header", "cells", "answer"),
    [
        (["Option A", "Option B", "Option C", "Answer"], ["up", "down", "", "B"], "down"),
        (["Choice 1", "Choice 2", "Correct Answer"], ["up", "down", "1, 2"], "up; down"),
        (["B", "A", "Answer"], ["down", "up", "up"], "up"),
        (["Answer", "Distractor 1", "Distractor 2"], ["up", "down", ""], "up"),
    ],
)
def test_options_may_have_a_column_each(tmp_path, header, cells, answer):
    rows = table(["Problem Name", "Question", *header], ["p", "Which way?", *cells])
    question = by_id(tmp_path, {"q.csv": rows})["p"]
    assert ([plain_text(option) for option in question.options], question.answer) == (["up", "down"], answer)


def test_an_answer_that_is_an_option_is_not_taken_for_a_label(tmp_path):
    rows = table(["Problem Name", "Question", "Option 1", "Option 2", "Answer"], ["p", "1+1?", "2", "3", "2"])
    assert by_id(tmp_path, {"q.csv": rows})["p"].answer == "2"


def test_a_pool_that_no_assessment_uses_gives_its_questions(tmp_path):
    essays = "".join(
        f'<essay id="{name}"><body>{name}?</body><part id="p1"/></essay>' for name in ("neap_tide_why", "q1")
    )
    questions = by_id(tmp_path, {"a.xml": QUIZ, "b.xml": POOL, "c.xml": f'<pool id="spare">{essays}</pool>'})
    assert [name for name in questions if not name.startswith("quiz/")] == [
        "spare/neap_tide_why_p1",
        "spare/q1_p1",
    ]
    matcher = Matcher(questions.values())
    assert matcher.candidates("exam", "neap_tide_why_p1 UpdateShortAnswer") == [
        questions["spare/neap_tide_why_p1"]
    ]
    assert matcher.candidates("exam", "q1_p1 UpdateShortAnswer") == []


def test_a_class_that_can_be_no_element_name_is_passed_over(tmp_path):
    page = content_page(sea=oli_question("q", '<div class="oli-a;b">Why?</div>'))
    assert plain_text(by_id(tmp_path, {"page.html": page})["sea/q_i1"].stem) == "Why?"
