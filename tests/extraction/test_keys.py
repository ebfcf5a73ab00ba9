"""A key goes to the endpoint it was given for, and nowhere else."""

import pytest

from kcdash.errors import KcdashError
from kcdash.llm.client import Client
from kcdash.llm.endpoint import OPENAI_URL, Endpoint, clean_url
from tests.support.openai_server import OpenAIServer, completion, echo, error, text_of

KEY = "sk-from-the-environment"


@pytest.fixture
def other(monkeypatch):
    """A second server, which the environment's key is for."""
    with OpenAIServer() as running:
        monkeypatch.setenv("OPENAI_BASE_URL", running.url + "/")
        monkeypatch.setenv("OPENAI_API_KEY", KEY)
        yield running


def test_the_environments_credentials_reach_only_its_endpoint(course, ask, server, other, monkeypatch):
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", f"Authorization: Bearer {KEY}\napi-key: {KEY}")
    for name in ("OPENAI_ADMIN_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID"):
        monkeypatch.setenv(name, KEY)
    ask("one")
    for url in (server.url, other.url):
        course.extraction.language_model(Endpoint(url)).run()
    assert other.calls[0].headers["authorization"] == f"Bearer {KEY}"
    assert len(server.calls) == 1
    assert KEY not in repr(server.calls)


def test_a_key_without_an_address_is_for_openai_alone(server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    assert (Endpoint(OPENAI_URL).key, Endpoint(server.url).key) == (KEY, "")


def test_no_client_is_made_for_openai_without_a_key():
    with pytest.raises(KcdashError, match="needs an API key"):
        Client(Endpoint(OPENAI_URL))


@pytest.mark.parametrize("status", [301, 307])
def test_a_redirect_is_not_followed(model, server, other, status):
    server.answer = lambda _: error(status, headers=[("Location", f"{other.url}/chat/completions")])
    with pytest.raises(KcdashError, match="redirects"):
        model.run()
    assert not other.calls


def test_an_echoed_key_is_neither_shown_nor_stored(course, model, server, endpoint, tmp_path):
    echoes = {
        "topic 1": error(400, f"Bad request with {endpoint.key}"),
        "topic 2": completion(None, refusal=endpoint.key),
        "topic 3": completion(f'{{"knowledge_components": [{{"name": "{endpoint.key}"}}]}}'),
    }
    server.answer = lambda body: echoes.get(text_of(body).splitlines()[1]) or echo(body)
    model.run()
    assert "Bad request with [key]" in model.plan().failures["q1"]
    server.answer = lambda _: error(401, f"Wrong key {endpoint.key}, or sk-tes*****6789.")
    with pytest.raises(KcdashError, match=r"Wrong key \[key\], or \[key\]\."):
        model.run()
    tables = [course.store.rows(f"FROM {table}") for (table,) in course.store.rows("SHOW TABLES")]
    assert endpoint.key not in repr([tables, endpoint])


def test_a_batch_in_a_shared_course_draws_no_call_to_its_endpoint(course, model, server, other):
    model.send_batch()
    server.calls.clear()
    assert course.extraction.language_model(Endpoint(other.url)).collect_batches() == (0, 0)
    assert not server.calls + other.calls


def test_an_address_has_one_spelling():
    assert clean_url(" HTTP://LocalHost:8080/v1/chat/completions/ ") == "http://localhost:8080/v1"


@pytest.mark.parametrize(
    "url", ["localhost:8080", "ftp://localhost", "http://me:secret@localhost", "http://a/?key=secret"]
)
def test_an_address_that_is_not_plain_is_refused_unquoted(url):
    with pytest.raises(KcdashError, match="plain web address") as caught:
        clean_url(url)
    assert "secret" not in str(caught.value)


def test_a_badly_pasted_key_is_refused(server):
    with pytest.raises(KcdashError, match="Paste it again"):
        Endpoint(server.url, key="sk-abc\ndéf")
