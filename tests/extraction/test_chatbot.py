import json

import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

from kcdash import KcdashError
from kcdash.cli import kcdash
from kcdash.domain.question import Part, Question
from kcdash.drafting.extraction import chatbot_text as chatbot
from tests.support.chatbot import ids_in, reply_to
from tests.support.content import student_steps, table

RECORDS = [
    {"id": "q1", "knowledge_components": [{"name": "Sums", "description": "Add {two} numbers, [a, ] too."}]},
    {"id": "q2", "knowledge_components": [{"name": "Tides", "description": "The “spring”, at full moon."}]},
]
LINES = "\n".join(json.dumps(record, ensure_ascii=False) for record in RECORDS)
EXPECTED = {one["id"]: [tuple(one["knowledge_components"][0].values())] for one in RECORDS}


@pytest.mark.parametrize(
    "reply",
    [
        f"Sure! Here {{they}} are:\n```json\n{LINES}\n```\nShall I go on?",
        json.dumps(RECORDS, indent=2).replace("\n", "\r\n"),
        json.dumps({"questions": RECORDS}),
        json.dumps([dict(reversed(record.items())) for record in RECORDS]),
        LINES.replace("q1", " Q1"),
        '{"id": "q0", "knowledge_components": [{"name": "Cut\nContinuing:\n' + LINES,
    ],
)
def test_replies_as_chatbots_write_them(reply):
    assert chatbot.read_reply(reply) == EXPECTED


@pytest.mark.parametrize(
    ("reply", "description"),
    [
        ("{“id”: “q1”, “knowledge_components”: [{“name”: “Sums”, “description”: “Add.”}]}", "Add."),
        (r'{"id": "q1", "knowledge\_components": \[{"name": "Sums", "description": "Add."}\]}', "Add."),
        ('{\u00a0"id": "q1", "knowledge_components": [{"name": "Sums", "description": "Add.",},]}', "Add."),
        (
            r'{"id": "q1", "knowledge_components": [{"name": "Sums", "description": "Use \sum."}]}',
            r"Use \sum.",
        ),
    ],
)
def test_json_that_copying_has_damaged(reply, description):
    assert chatbot.read_reply(reply) == {"q1": [("Sums", description)]}


@given(st.integers(0, len(LINES)))
def test_a_cut_anywhere_keeps_exactly_the_whole_lines(length):
    whole = [line for line in LINES[:length].split("\n") if line in LINES.split("\n")]
    assert chatbot.read_reply(LINES[:length]) == dict(list(EXPECTED.items())[: len(whole)])


def test_only_what_is_missing_is_asked_again(course, ask, names):
    ask(*(f"topic {number}" for number in range(35)), "topic 0")
    first, second = course.chatbot.prompts()
    assert (first.questions, second.questions) == (30, 5)
    cut_off = "\n".join(reply_to(first.text).splitlines()[:21])[:-10]
    assert course.chatbot.paste(cut_off) == course.chatbot.paste(cut_off) == (20, [])
    [rest] = course.chatbot.prompts()
    assert ids_in(rest.text) == ids_in(first.text)[20:] + ids_in(second.text)
    assert "Skill of topic 3;" in rest.text
    course.chatbot.paste(reply_to(rest.text))
    assert course.chatbot.prompts() == []
    assert (names()["q34"], names()["q35"]) == (["Skill of topic 34"], ["Skill of topic 0"])
    assert "36 of 36 questions have raw KCs: 36 in all, from a chatbot" in course.extraction.status().sentence


def test_a_reply_never_lands_on_a_question_that_has_changed(course, ask, names):
    ask("tides", "moons")
    reply = reply_to(course.chatbot.prompts()[0].text)
    ask("tides", "comets")
    assert course.chatbot.paste(reply).sentence.endswith("Skipped 1 answer with an id that fits no question.")
    assert names() == {"q0": ["Skill of tides"]}


def test_what_is_no_reply_is_refused_with_its_cause(course, ask, names):
    ask("tides")
    causes = {
        course.chatbot.prompts()[0].text: "the prompt itself",
        "I cannot help with that.": "no whole answer",
        '{"id": ' * 3000: "no whole answer",
        LINES: "No id in the reply fits",
        " " * 2_000_001: "Paste it in parts",
    }
    for reply, cause in causes.items():
        with pytest.raises(KcdashError, match=cause):
            course.chatbot.paste(reply)
    assert names() == {}


def test_prompts_hold_no_students_labels_or_unmatched_or_wordless_questions(course, tmp_path):
    (tmp_path / "steps.txt").write_bytes(student_steps(("asked", "s", 2), ("blank", "s", 1), model="Mine"))
    rows = [
        ["asked", "Why tides?", "Secret"],
        ["spare", "Why moons?", ""],
        ["blank", '<img src="x.png">', ""],
    ]
    (tmp_path / "bank.csv").write_bytes(table(["Problem Name", "Question", "KC (Experts)"], *rows))
    course.import_files([tmp_path / "steps.txt", tmp_path / "bank.csv"])
    [prompt] = course.chatbot.prompts()
    assert [word for word in ("Why tides?", "Stu_", "Logged", "Secret", "moons") if word in prompt.text] == [
        "Why tides?"
    ]
    assert course.chatbot.status() == (0, 1, 1)


def test_long_questions_make_short_prompts_and_a_scenario_stands_once_in_each():
    scenario, card = (Part("text", "A harbour."),), Part("image", "Card", "key", picture_text="High\nwater")
    long = [
        Question(f"{n}", (Part("text", "x " * 9000 + f"Ask {n}?"), card), shared=scenario) for n in range(6)
    ]
    prompts = list(chatbot.prompts(long, "", []))
    assert [(prompt.questions, prompt.text.count("A harbour.")) for prompt in prompts] == [(4, 1), (2, 1)]
    assert "Ask 5?\n[Picture: Card / High / water]" in prompts[1].text


def test_the_command(course, ask, tmp_path):
    def run(*arguments):
        return CliRunner().invoke(kcdash, ["chatbot", str(course.path), *map(str, arguments)])

    ask(*(f"topic {number}" for number in range(31)))
    assert len(ids_in(run("--all").stdout)) == 31
    (tmp_path / "good.txt").write_text(reply_to(run().stdout), encoding="utf-16")
    (tmp_path / "bad.txt").write_text("Sorry.")
    result = run(tmp_path / "bad.txt", tmp_path / "good.txt")
    assert "answered 30 of 31 questions" in result.stderr
    assert "bad.txt: That holds no whole answer" in str(result.exception)
