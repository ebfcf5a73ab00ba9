"""Choosing among objectives has the same care for each kind of server as extraction."""

import json

from kcdash.llm.endpoint import Endpoint
from tests.support import replays
from tests.support.openai_server import OpenAIServer, completion, error, text_of


def test_ollama_chooses_through_its_own_api_after_a_named_wait(build, subjects):
    def first_on_the_ballot(body):
        name = text_of(body).partition("Objectives:\n- ")[2].splitlines()[0]
        return completion(json.dumps({"knowledge_components": [{"name": name}]}))

    course, activities = build.add(subjects), []
    course.objectives.tag(["Alpha", "Beta"])
    ollama, limited = replays.Ollama(answer=first_on_the_ballot), [error(429, headers=[("Retry-After", "1")])]
    with OpenAIServer() as server:
        server.intercept = lambda call: (
            limited.pop() if limited and call.path == "/api/chat" else ollama(call)
        )
        choosing = course.objectives.check("Objectives").choosing(Endpoint(server.url, "own"))
        model = choosing.run(lambda done, activity: activities.append(activity))
    assert {model.kcs[kcs[0]].name for kcs in model.tags.values()} == {"Alpha"}
    assert (len(ollama.chats), server.chats) == (48, [])
    assert any("the rate limit" in activity for activity in activities)
