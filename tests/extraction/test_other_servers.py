"""Servers that differ from OpenAI's, replayed from their trackers or from what they were seen to do."""

import json
import zipfile
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from kcdash.embeddings.embeddings import embed
from kcdash.llm.endpoint import OPENAI_URL, Endpoint
from kcdash.llm.requests import CUT_OFF
from tests.support import replays
from tests.support.openai_server import Answer, completion, echo, error, vector_of


@pytest.fixture
def run(course, endpoint):
    """Extract with a model that kcdash does not know, and return the failures."""

    def extract(**settings):
        model = course.extraction.language_model(replace(endpoint, model="own", **settings))
        model.run()
        return model.plan().failures

    return extract


@pytest.fixture
def hosted(monkeypatch):
    monkeypatch.setattr(Endpoint, "on_this_machine", False)
    monkeypatch.setenv("no_proxy", "127.0.0.1")


def test_ollama_is_given_a_limit_that_it_keeps_and_told_not_to_think(course, ask, server, run, names):
    server.intercept = ollama = replays.Ollama()
    ask("tides")
    assert (run(), names()) == ({}, {"q0": ["Skill of tides"]})
    (chat,) = ollama.chats
    assert (chat["think"], chat["options"]) == (False, {"num_predict": 2000})
    assert chat["format"]["required"] == ["knowledge_components"]
    assert course.extraction.usage() == (2, 20, None)


@pytest.mark.parametrize("words", [300, 90], ids=["the question does not fit", "the reply does not fit"])
def test_ollama_reads_a_long_question_whole(ask, server, run, words):
    server.intercept = ollama = replays.Ollama(context=100)
    ask("short", "opening " + "word " * words, "last")
    assert run(concurrency=1) == {}
    assert len(ollama.read[-2].split()) == words + 2
    assert [chat["options"].get("num_ctx") for chat in ollama.chats] == [None, None, 16384, 16384]


def test_a_question_too_long_for_ollama_fails_and_changes_nothing_for_the_rest(ask, server, run):
    server.intercept = ollama = replays.Ollama()
    ask("a " * 17_000, "short")
    assert "Raise the context length" in run(concurrency=1)["q0"]
    assert (ollama.read, ollama.chats[-1]["options"]) == (["Question: short"], {"num_predict": 2000})


def test_a_reply_that_ollama_cut_off_gets_more_room_next_time(ask, server, run):
    server.intercept = replays.Ollama(reply_tokens=3000)
    ask("tides")
    assert (run(), run()) == ({"q0": CUT_OFF}, {})


def test_ollama_gets_a_picture_in_its_place_and_only_for_a_model_that_sees(course, server, run, tmp_path):
    with zipfile.ZipFile(tmp_path / "course.zip", "w") as archive:
        with archive.open("red.png", "w") as file:
            Image.new("RGB", (40, 40), "red").save(file, "PNG")
        archive.writestr(
            "questions.csv", "Problem Name,Question\nq,<p>See</p><img src='red.png'><p>Why?</p>\n"
        )
    course.import_files([tmp_path / "course.zip"])
    server.intercept = replays.Ollama()
    model = course.extraction.language_model(Endpoint(server.url, "own"))
    model.try_five()
    assert "own cannot see" in model.plan().failures["q"]
    server.intercept = ollama = replays.Ollama(capabilities=["completion", "vision"])
    model.try_five()
    before, picture, after = ollama.chats[0]["messages"][1:]
    assert (before["content"], after["content"]) == ("Question:\nSee", "Why?")
    assert picture["images"][0].startswith("iVBORw0K"), "a PNG in bare base64"


def test_time_in_a_servers_queue_is_no_timeout(ask, server, run):
    server.answer = replays.one_at_a_time(echo, 0.2)
    ask(*(f"topic {number}" for number in range(9)))
    assert (run(concurrency=8, timeout=1), len(server.chats)) == ({}, 9)


def test_a_server_on_this_computer_gets_longer(server):
    assert [Endpoint(url).timeout for url in (server.url, OPENAI_URL)] == [600, 120]


def test_an_unknown_local_server_gets_the_limit_and_the_thinking_switch_that_most_keep(ask, server, run):
    ask("tides")
    run()
    assert (server.chats[0]["max_tokens"], server.chats[0]["reasoning_effort"]) == (8000, "none")
    assert "max_completion_tokens" not in server.chats[0]


def test_an_unlisted_reasoning_model_is_paid_once(model, server, run, hosted):
    def reasoner(body):
        if "max_tokens" in body:
            return error(400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.")
        return echo(body) if body["max_completion_tokens"] > 5000 else completion("", "length")

    server.answer = reasoner
    assert (run(), len(server.chats)) == ({}, 7)
    assert not any("reasoning_effort" in chat for chat in server.chats)


@pytest.mark.parametrize(
    "message",
    [
        "This model's maximum context length is 1024 tokens. However, you requested 8000 output tokens.",
        "'max_tokens' or 'max_completion_tokens' is too large: 8000.",
    ],
)
def test_vllm_gets_no_limit_above_its_context(ask, server, run, names, message):
    server.answer = replays.vllm(1024, message)
    ask("first", "long " * 300, "last")
    failures = run(concurrency=1)
    assert (list(names()), len(server.chats)) == (["q0", "q2"], 5)
    assert message in failures["q1"]


def test_a_question_that_fits_no_context_does_not_lift_the_limit_for_the_rest(ask, server, run):
    server.answer = replays.vllm(9000, "This model's maximum context length is 9000 tokens.")
    ask("long " * 2000, "short")
    assert (list(run(concurrency=1)), server.chats[-1]["max_tokens"]) == (["q0"], 8000)


@pytest.mark.parametrize(
    ("content", "reasoning", "name"),
    [("", "DRAFT", "Draft"), ("FINAL", "DRAFT", "Final"), ("", "Perhaps DRAFT, or rather", None)],
)
def test_lm_studios_answer_is_found_among_the_reasoning(ask, server, run, names, content, reasoning, name):
    def filled(text):
        for word in ("Draft", "Final"):
            text = text.replace(word.upper(), json.dumps({"knowledge_components": [{"name": word}]}))
        return text

    answer = completion(filled(content))
    answer.body["choices"][0]["message"]["reasoning_content"] = filled(reasoning)
    server.answer = lambda _: answer
    ask("tides")
    run()
    assert names() == ({"q0": [name]} if name else {})


def test_geminis_errors_are_read(ask, server, run):
    server.answer = lambda _: Answer([{"error": {"code": 400, "message": "Please pass a valid key."}}], 400)
    ask("tides")
    assert run()["q0"].endswith("error 400 (Please pass a valid key.).")


def test_geminis_embeddings(course, server, endpoint):
    server.intercept = replays.gemini_embeddings
    course.embeddings.choose(endpoint)
    texts = [f"text {number}" for number in range(250)]
    expected = np.array([vector_of(text) for text in texts])
    expected /= np.linalg.norm(expected, axis=1, keepdims=True)
    np.testing.assert_allclose(embed(course.store, texts), expected, atol=1e-6)


@pytest.mark.parametrize(("name", "sent"), [("intfloat/e5-small-v2", "query: tides"), ("other", "tides")])
def test_an_e5_model_gets_its_prefix(course, server, endpoint, name, sent):
    course.embeddings.choose(replace(endpoint, model=name))
    embed(course.store, ["tides"])
    assert server.calls[-1].body["input"] == [sent]
