"""Trouble in a run, through the real SDK."""

import subprocess
import sys
import threading
from collections import Counter
from dataclasses import replace

import pytest

from kcdash.errors import Cancelled, KcdashError
from kcdash.llm.client import Client
from tests.support.openai_server import Answer, OpenAIServer, completion, echo, error, text_of


def first(*answers):
    """Give these answers, and good ones after them."""
    left = iter(answers)
    return lambda body: next(left, None) or echo(body)


@pytest.mark.parametrize(
    "trouble",
    [
        error(429, code="rate_limit_exceeded"),
        error(429, code="slow_down"),
        error(500),
        error(503),
        error(408),
    ],
)
def test_passing_trouble_is_waited_out(model, server, names, trouble):
    server.answer = first(trouble, trouble)
    model.run()
    assert (len(server.chats), len(names())) == (8, 6)


def test_waits_double_and_honour_retry_after(model, server, monkeypatch):
    waits = []

    async def note(self, seconds):
        waits.append(seconds)

    monkeypatch.setattr(Client, "_wait", note)
    monkeypatch.setattr("random.uniform", lambda low, high: low)
    server.answer = first(error(500), error(500), error(429, headers=[("Retry-After", "7")]))
    model.run()
    assert [wait for wait in waits if wait > 0][:3] == [0.001, 0.002, 7]
    assert all(wait > 0 for wait in waits[-5:]), "the other requests pause too"


@pytest.mark.parametrize(
    ("trouble", "message"),
    [
        (error(429, kind="insufficient_quota"), "quota"),
        (error(429, code="insufficient_quota"), "quota"),
        (error(429, code="project_spend_limit_exceeded"), "quota"),
        (error(401, code="invalid_api_key"), "did not accept the API key"),
        (error(404, code="model_not_found"), "does not know the model gpt-6-luna"),
        (error(400, code="model_not_found"), "does not know the model gpt-6-luna"),
    ],
)
def test_hopeless_trouble_stops_at_the_first_call(model, server, trouble, message):
    server.answer = lambda _: trouble
    with pytest.raises(KcdashError, match=message):
        model.run()
    assert len(server.chats) == 1


def test_a_quota_spent_in_mid_run_keeps_what_was_paid_for(model, server, names):
    server.answer = lambda body: (
        echo(body) if "topic 0" in text_of(body) else error(429, kind="insufficient_quota")
    )
    with pytest.raises(KcdashError, match="quota"):
        model.run()
    assert list(names()) == ["q0"]
    assert len(server.chats) <= 1 + model.endpoint.concurrency


@pytest.mark.parametrize(
    ("trouble", "reason"),
    [
        (completion(None, refusal="I cannot."), "refused: I cannot."),
        (completion('{"knowledge_comp', "length"), "cut off"),
        (completion(None, "content_filter"), "content filter"),
        (completion("Sorry."), "not valid JSON"),
        (completion('{"skills": []}'), "no list called"),
        (completion('{"knowledge_components": []}'), "names no knowledge component"),
        (completion('{"knowledge_components": [{"name": 3}]}'), "without a name"),
        (Answer(b"<html>Welcome</html>"), "not a chat completion"),
        (error(400, "Filtered.", "content_filter"), "error 400 (Filtered.)"),
        (error(500), "error 500"),
    ],
)
def test_a_failure_is_listed_and_only_it_is_retried(model, server, names, trouble, reason):
    server.answer = lambda body: trouble if "topic 2" in text_of(body) else echo(body)
    model.run()
    assert list(model.plan().failures) == ["q2"]
    assert reason in model.plan().failures["q2"]
    assert len(names()) == 5
    server.answer = echo
    server.calls.clear()
    model.run()
    assert (len(server.chats), len(names()), model.plan().failures) == (1, 6, {})
    assert server.chats[0]["max_completion_tokens"] == (8000 if reason == "cut off" else 2000)


def test_a_timeout_is_tried_once_more_and_then_listed(course, model, server, endpoint):
    released = threading.Event()
    server.answer = lambda body: ("topic 2" not in text_of(body) or released.wait(30)) and echo(body)
    hasty = course.extraction.language_model(replace(endpoint, timeout=1))
    hasty.run()
    released.set()
    assert hasty.plan().failures["q2"] == "No reply came within 1 seconds."
    assert sum("topic 2" in text_of(body) for body in server.chats) == 2


def test_a_model_that_fails_on_everything_is_not_paid_to_the_end(course, ask, server, endpoint):
    ask(*(f"topic {number}" for number in range(60)))
    server.answer = lambda _: completion("Hello!")
    model = course.extraction.language_model(endpoint)
    with pytest.raises(KcdashError, match="20 failures in a row"):
        model.run()
    assert len(server.chats) <= 23
    assert len(model.plan().to_send) == 60 - len(server.chats), "resuming does not pay for them again"


def test_a_server_that_has_stopped(course, model, endpoint):
    with OpenAIServer() as stopped:
        gone = replace(endpoint, base_url=stopped.url)
    with pytest.raises(KcdashError, match="cannot be reached"):
        course.extraction.language_model(gone).run()


def test_fields_that_a_server_rejects_are_left_out(model, server, names):
    def picky(body):
        unknown = body.keys() & {"store", "max_completion_tokens"}
        return error(400, f"Unknown field {min(unknown)}") if unknown else echo(body)

    server.answer = picky
    model.run()
    assert (len(server.chats), len(names()), server.chats[-1]["max_tokens"]) == (8, 6, 2000)


def test_cancel_keeps_the_calls_in_flight(model, server, names):
    cancelled = threading.Event()

    def answer(body):
        if "topic 0" not in text_of(body):
            cancelled.wait(30)
        return echo(body)

    def progress(done, activity):
        if len(server.chats) == 4:
            cancelled.set()
            raise Cancelled

    server.answer = answer
    with pytest.raises(Cancelled):
        model.run(progress)
    assert len(names()) == 4
    model.run()
    assert (len(server.chats), len(names())) == (6, 6)


def test_a_kill_repeats_only_the_calls_in_flight(course, ask, server, endpoint, names):
    ask(*(f"topic {number}" for number in range(20)))
    course.close()
    answered, stuck, killed = threading.Semaphore(10), threading.Semaphore(0), threading.Event()
    in_flight = []

    def answer(body):
        if not killed.is_set() and not answered.acquire(blocking=False):
            in_flight.append(text_of(body))
            stuck.release()
            killed.wait(120)
        return echo(body)

    server.answer = answer
    options = ["--extractor", "openai", "--base-url", server.url, "--concurrency", "3", "--yes"]
    with subprocess.Popen([sys.executable, "-m", "kcdash", "extract", course.path, *options]) as process:
        all_stuck = all(stuck.acquire(timeout=60) for _ in range(3))
        process.kill()
    killed.set()
    assert all_stuck
    course.extraction.language_model(endpoint).run()
    repeated = Counter(map(text_of, server.chats)) - Counter(f"Question:\ntopic {n}" for n in range(20))
    assert repeated == Counter(in_flight)
    assert (len(in_flight), len(names())) == (3, 20)
