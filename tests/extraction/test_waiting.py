"""What is said while an endpoint holds a job up, and how soon the job can be cancelled."""

import re
import socket
import threading
import time

import pytest
from click.testing import CliRunner

from kcdash import jobs
from kcdash.cli import kcdash
from kcdash.embeddings.embeddings import embed
from kcdash.llm import chat, client
from kcdash.llm.endpoint import Endpoint
from tests.support.openai_server import echo, error

SOON = 20  # seconds: far below every timeout and pause in these tests


def until(condition):
    deadline = time.monotonic() + SOON
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


@pytest.fixture(params=["extraction", "sending a batch", "collecting a batch", "embeddings"])
def work(request, course, model, endpoint):
    if request.param == "collecting a batch":
        model.send_batch()
    if request.param == "embeddings":
        course.embeddings.choose(endpoint)
    return {
        "extraction": model.run,
        "sending a batch": model.send_batch,
        "collecting a batch": lambda progress: model.collect_batches(progress),
        "embeddings": lambda progress: embed(course.store, ["tides"], progress=progress),
    }[request.param]


def cancels(job):
    job.cancel()
    return job.wait(SOON) and job.state == "cancelled"


def test_a_rate_limit_is_named_with_the_time_to_wait(work, server, endpoint):
    server.intercept = lambda call: error(429, headers=[("Retry-After", "100")])
    job = jobs.Job("Work", work)
    until(
        lambda: re.match(rf"Waiting \d+ seconds, because the rate limit at {endpoint.host} is", job.activity)
    )
    assert cancels(job)


def test_a_hanging_server_is_named_and_not_waited_for(work, server, endpoint, monkeypatch):
    monkeypatch.setattr(client, "NOTABLE_SILENCE_SECONDS", 0.1)
    monkeypatch.setattr(chat, "GRACE_SECONDS", 0.1)
    released = threading.Event()
    server.calls.clear()
    server.intercept = lambda call: released.wait(2 * SOON) and None
    job = jobs.Job("Work", work)
    until(lambda: server.calls and job.activity.startswith(f"Waiting for a reply from {endpoint.host}"))
    assert cancels(job)
    released.set()


@pytest.mark.parametrize("name", ["gpt-6-luna", "own"], ids=["in a question", "while connecting"])
def test_cancelling_hangs_up_so_that_the_server_can_stop(course, model, name, monkeypatch):
    monkeypatch.setattr(chat, "GRACE_SECONDS", 0.1)
    with socket.create_server(("127.0.0.1", 0)) as mute:
        mute.settimeout(SOON)
        endpoint = Endpoint(f"http://127.0.0.1:{mute.getsockname()[1]}/v1", name)
        job = jobs.Job("Work", course.extraction.language_model(endpoint).run)
        with mute.accept()[0] as connection:
            connection.settimeout(SOON)
            assert connection.recv(4)
            assert cancels(job)
            while connection.recv(65536):  # times out if the connection is still open
                pass


def test_no_time_left_is_told_during_a_hold_up(model, server, monkeypatch):
    server.answer = lambda body: (
        echo(body) if len(server.chats) == 1 else error(429, headers=[("Retry-After", "100")])
    )
    job = jobs.Job("Work", model.run)
    until(lambda: job.activity.startswith("Waiting") and job.activity.endswith("has answered 1 of 6"))
    job._started -= 60
    assert job.seconds_left is None
    assert cancels(job)


def test_the_command_says_once_what_it_waits_for_even_into_a_log(course, model, server):
    limited = iter([error(429, headers=[("Retry-After", "1")])])
    server.answer = lambda body: next(limited, None) or echo(body)
    options = ["--extractor", "openai", "--base-url", server.url]
    result = CliRunner().invoke(kcdash, ["extract", str(course.path), *options])
    (note,) = result.stderr.splitlines()
    assert note.startswith("Waiting 1 second, because the rate limit")
    assert "6 of 6 questions have raw KCs" in result.stdout
