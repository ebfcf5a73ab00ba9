import csv

import pytest

from kcdash.llm import client
from kcdash.llm.endpoint import Endpoint
from tests.support.openai_server import OpenAIServer


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setattr(client, "FIRST_WAIT_SECONDS", 0.001)
    with OpenAIServer() as running:
        yield running


@pytest.fixture
def endpoint(server):
    return Endpoint(server.url, key="sk-test-0123456789", concurrency=3)


@pytest.fixture
def ask(course, tmp_path):
    """Give the course questions q0, q1 and so on with these texts."""

    def add(*texts):
        path = tmp_path / "questions.csv"
        with path.open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows(
                [("Problem Name", "Question"), *((f"q{number}", text) for number, text in enumerate(texts))]
            )
        course.import_files([path])

    return add


@pytest.fixture
def model(course, ask, endpoint):
    """The test server's model on six questions, topic 0 to topic 5."""
    ask(*(f"topic {number}" for number in range(6)))
    return course.extraction.language_model(endpoint)


@pytest.fixture
def names(course):
    """The names of the raw KCs in use, by question."""
    return lambda: {
        question: [kc.name for kc in kcs] for question, kcs in course.extraction.raw_kcs().items()
    }
