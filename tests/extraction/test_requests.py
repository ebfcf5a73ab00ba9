"""What is sent to a language model, and what is made of its answers."""

import base64
import io
import json
import zipfile
from dataclasses import replace

import pytest
from PIL import Image

from kcdash.content.content import Content
from kcdash.domain.question import Part, Question
from kcdash.drafting.extraction.prompts import as_sent
from kcdash.store import questions
from tests.support.openai_server import completion, text_of


def test_each_distinct_question_costs_one_call_ever(course, ask, server, endpoint, names):
    ask("same", "other", "same")
    for _ in range(2):
        course.extraction.language_model(endpoint).run()
    assert len(server.chats) == 2
    assert names() == {"q0": ["Skill of same"], "q1": ["Skill of other"], "q2": ["Skill of same"]}
    # 200 tokens at $0.10 a million and 40 at $0.50.
    assert course.extraction.usage() == (200, 40, pytest.approx(0.00004))
    assert course.extraction.recipe()["model"] == "gpt-6-luna"


def test_the_request_follows_openais_rules(model, server):
    model.run()
    body = server.chats[0]
    assert body.keys() == {
        *("model", "messages", "response_format", "max_completion_tokens", "store", "reasoning_effort")
    }
    assert body["store"] is False
    schema = body["response_format"]["json_schema"]
    assert schema["strict"]
    for shape in (schema["schema"], schema["schema"]["properties"]["knowledge_components"]["items"]):
        assert shape["required"] == list(shape["properties"])
        assert shape["additionalProperties"] is False


def test_a_model_that_must_reason_gets_room_and_no_effort_setting(course, model, server, endpoint):
    course.extraction.language_model(replace(endpoint, model="gpt-6.2-sol")).run()
    assert "reasoning_effort" not in server.chats[0]
    assert server.chats[0]["max_completion_tokens"] == 8000


def test_pictures_keep_their_places_and_nothing_else_of_the_course_is_sent(
    course, server, endpoint, tmp_path
):
    with zipfile.ZipFile(tmp_path / "course.zip", "w") as archive:
        for color in ("red", "blue"):
            with archive.open(f"{color}.bmp", "w") as file:
                Image.new("RGB", (40, 40), color).save(file, "BMP")
        archive.writestr(
            "questions.csv",
            "Problem Name,Question,KC (Experts)\n"
            "flags,<p>First</p><img src='red.bmp'><p>then</p><img src='blue.bmp'><p>Which?</p>,SecretLabel\n",
        )
        archive.writestr(
            "steps.txt",
            "Anon Student Id\tProblem Hierarchy\tProblem Name\tStep Name\tFirst Attempt\n"
            "Stu_4711\tUnit 1\tflags\ts1\tcorrect\nStu_0815\tUnit 1\tflags\ts1\tincorrect\n",
        )
    course.import_files([tmp_path / "course.zip"])
    assert course.info()["students"] == 2
    course.extraction.language_model(endpoint).run()

    def seen(part):
        if part["type"] == "text":
            return part["text"]
        head, data = part["image_url"]["url"].split(",")
        assert head == "data:image/png;base64"
        return Image.open(io.BytesIO(base64.b64decode(data))).getpixel((0, 0))

    (call,) = server.calls
    shown = [seen(part) for part in call.body["messages"][1]["content"]]
    assert shown == ["Question:\nFirst", (255, 0, 0), "then", (0, 0, 255), "Which?"]
    assert not any(secret in repr(call) for secret in ("Stu_4711", "Stu_0815", "SecretLabel"))


def test_all_of_a_question_is_shown_but_no_address():
    question = Question(
        "q",
        (Part("audio", "bonjour", "key"), Part("image", "", None, "http://example.invalid/a.png")),
        shared=(Part("text", "A story."),),
        focus="blank 2",
        options=((Part("text", "yes"),), (Part("image", "a cross"),)),
        answer="yes",
        hint="Listen.",
        feedback="Well done.",
    )
    (part,) = as_sent(question)
    assert part.text.replace("\n", " ") == (
        "Context: A story. Question: [Recording: bonjour] [A picture is missing] The part to answer: blank 2 "
        "Option 1: yes Option 2: [Picture: a cross] Correct answer: yes Hint: Listen. Feedback: Well done."
    )


def test_recordings_are_transcribed_before_they_are_sent(course, server, endpoint, monkeypatch):
    questions.replace_all(course.store, [Question("q", (Part("audio", "", "key"),))], {"key": b"sound"})
    questions.save_links(course.store, [(0, "q", "q")])
    monkeypatch.setattr(
        Content,
        "transcribe",
        lambda self, progress: questions.save_transcript(self.store, "key", questions.INSTRUCTOR, "bonjour"),
    )
    course.extraction.language_model(endpoint).run()
    assert "[Recording: bonjour]" in text_of(server.chats[0])


def test_a_trial_is_five_calls_that_the_run_does_not_repeat(model, server, names):
    model.try_five()
    assert (len(server.chats), len(model.plan().tried), names()) == (5, 5, {})
    model.run()
    assert (len(server.chats), len(names())) == (6, 6)


def test_another_prompt_asks_again_and_the_old_one_stays_free(course, model, server, endpoint):
    model.run()
    course.extraction.set_prompt("List the skills.", "Beekeeping")
    course.extraction.language_model(endpoint).run()
    assert server.chats[-1]["messages"][0]["content"].startswith("List the skills.\n\nAbout the course: Beek")
    course.extraction.set_prompt("")
    course.extraction.language_model(endpoint).run()
    assert len(server.chats) == 12


def test_the_estimate_follows_the_prices_and_sends_nothing(course, model, server, endpoint):
    plan = model.plan()
    sent, received, dollars = plan.estimate()
    assert dollars == pytest.approx((sent * 0.10 + received * 0.50) / 1e6)
    assert plan.estimate(batch=True).dollars == pytest.approx(dollars / 2)
    assert endpoint.host in plan.sentence()
    assert course.extraction.language_model(replace(endpoint, model="own")).plan().estimate().dollars is None
    assert not server.chats


def test_json_is_found_in_a_talkative_reply(model, server, names):
    kcs = json.dumps({"knowledge_components": [{"name": " Two\nlines ", "description": "d"}] * 2})
    server.answer = lambda _: completion(f"<think>{{hm}}</think>Sure!\n```json\n{kcs}\n```")
    model.run()
    assert names()["q0"] == ["Two lines"]
