"""Naming has the same care for each kind of server as extraction."""

from dataclasses import replace

import pytest

from kcdash.errors import Cancelled
from tests.support import replays
from tests.support.openai_server import error


def test_ollama_names_through_its_own_api(course, draft, server, endpoint):
    server.intercept = ollama = replays.Ollama(answer=server.answer)
    named = course.naming("Draft", replace(endpoint, model="own")).run()
    assert [kc.name for kc in named.kcs.values()] == ["Tides", "Acids", "Verbs"]
    assert {chat["format"]["properties"]["knowledge_components"]["maxItems"] for chat in ollama.chats} == {1}
    assert not server.chats


def test_a_rate_limit_is_named_and_can_be_cancelled(course, draft, server, endpoint):
    def progress(done, activity):
        if "the rate limit" in activity:
            raise Cancelled

    server.answer = lambda _: error(429, headers=[("Retry-After", "1")])
    with pytest.raises(Cancelled):
        course.naming("Draft", endpoint).run(progress)
