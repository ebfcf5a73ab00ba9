"""The real prompt through real Ollama and llama.cpp. The model is too small for its KCs to be judged."""

import shutil
from contextlib import contextmanager

import httpx2
import pytest

from kcdash.llm import ollama, requests
from kcdash.llm.endpoint import Endpoint
from kcdash.llm.requests import CUT_OFF
from tests.support import local_servers
from tests.support.local_servers import CONTEXT, MODEL

pytestmark = pytest.mark.integration

QUESTIONS = ["Why are tides highest at full moon?", "Which gas do plants take from the air?"]


def story(sentences):
    """With the prompt, it takes 166 tokens and 9 for each sentence."""
    return "A farmer counts the apples in the barn. " * sentences + "How many apples are there?"


@pytest.fixture(scope="module")
def running_ollama(tmp_path_factory):
    if not shutil.which("ollama"):
        pytest.skip("ollama is not on PATH, and it also converts the model for llama.cpp")
    home = tmp_path_factory.mktemp("ollama")
    with local_servers.ollama(home) as running:
        yield running
    shutil.rmtree(home)  # copies of the model


@pytest.fixture(scope="module")
def ollama_url(running_ollama):
    return running_ollama[0]


@contextmanager
def llama_cpp(running_ollama, tmp_path_factory, context):
    if not shutil.which("llama-server"):
        pytest.skip("llama-server is not on PATH")
    with local_servers.llama_cpp(tmp_path_factory.mktemp("llama.cpp"), running_ollama[1], context) as url:
        yield url


@pytest.fixture(scope="module")
def llama_cpp_url(running_ollama, tmp_path_factory):
    with llama_cpp(running_ollama, tmp_path_factory, CONTEXT) as url:
        yield url


@pytest.fixture
def roomy_llama_cpp_url(running_ollama, tmp_path_factory):
    """Unlike Ollama, it cannot be asked for more context, and a skill list needs more."""
    with llama_cpp(running_ollama, tmp_path_factory, 4 * CONTEXT) as url:
        yield url


@pytest.fixture(params=["ollama_url", "llama_cpp_url"])
def url(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def extract(course, ask):
    def run(url, *questions):
        ask(*questions)
        model = course.extraction.language_model(Endpoint(url, MODEL))
        model.run()
        return model.plan()

    return run


def test_the_real_prompt_gives_raw_kcs(extract, url, names):
    plan = extract(url, *QUESTIONS)
    assert names()
    # What so small a model writes varies with the processor, and the schema allows these two faults.
    assert set(plan.failures.values()) <= {CUT_OFF, "The reply has a knowledge component without a name."}
    assert all(reply.usage.input_tokens > 120 for reply in plan.replies.values()), "the prompt was read"


def test_the_length_limit_is_kept(course, extract, url, monkeypatch):
    monkeypatch.setattr(requests, "REPLY_TOKENS", 5)
    monkeypatch.setattr(requests, "MORE_ROOM", 1)
    assert extract(url, QUESTIONS[0]).failures == {"q0": CUT_OFF}
    assert course.extraction.usage().output_tokens == 5


@pytest.mark.parametrize("sentences", [40, 38], ids=["the question does not fit", "the reply does not fit"])
def test_ollama_reads_a_long_question_whole(course, extract, ollama_url, monkeypatch, sentences):
    monkeypatch.setattr(requests, "REPLY_TOKENS", 12)
    extract(ollama_url, story(sentences))
    assert course.extraction.usage()[:2] == (166 + 9 * sentences, 12)
    (loaded,) = httpx2.get(ollama_url.replace("/v1", "/api/ps"), trust_env=False).json()["models"]
    assert loaded["context_length"] > CONTEXT


def test_a_question_that_cannot_fit_is_never_answered(extract, url, monkeypatch):
    monkeypatch.setattr(ollama, "LARGER_CONTEXT", CONTEXT)
    assert "context" in extract(url, story(40)).failures["q0"]


@pytest.mark.parametrize("server", ["ollama_url", "roomy_llama_cpp_url"])
def test_the_skill_list_is_drafted_to_the_end(course, ask, server, request, quick_encoder):
    ask(*QUESTIONS, "Why do leaves need light?", "What makes a neap tide?")
    course.chatbot.ask(Endpoint(request.getfixturevalue(server), MODEL))
    model = course.clusters.generate()
    assert (model.recipe["extraction"], len(model.tags)) == ({"extractor": "list", "model": MODEL}, 4)
