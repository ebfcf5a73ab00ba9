"""Sending many requests at once, through the Chat Completions API or Ollama's."""

import re
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from functools import partial
from itertools import islice
from typing import Any

from anyio import to_thread

from kcdash.errors import KcdashError
from kcdash.llm import ollama
from kcdash.llm.client import POLL_SECONDS, Client, Rejected
from kcdash.llm.endpoint import OPENAI_URL, Endpoint
from kcdash.llm.requests import Reply, Request, read_completion
from kcdash.progress import Progress

LONGEST_PROBE_POLLS = 25
MOST_FAILURES_IN_A_ROW = 20
GRACE_SECONDS = 3  # after a stop, for the calls in flight, which are paid for
_ABOUT_THE_LIMIT = re.compile(r"\bmax_(completion_)?tokens\b|context length|max_model_len")
# The fields that a request can do without, each with the errors that blame it.
_BLAMED_BY = {
    "store": re.compile(r"\bstore\b"),
    "reasoning_effort": re.compile(r"\breasoning[_. ]effort\b", re.IGNORECASE),
    "response_format": re.compile(r"\bresponse_format\b"),
    "max_completion_tokens": _ABOUT_THE_LIMIT,
    "max_tokens": _ABOUT_THE_LIMIT,
}


def ask_all(
    endpoint: Endpoint, requests: Sequence[Request], keep: Callable[[list[Reply]], None], progress: Progress
) -> None:
    """`keep` gets replies before more is sent, and those that arrive just after a stop."""
    waiting = iter(requests)
    flying: set[Future[Reply]] = set()
    done = failures_in_a_row = polls = 0
    with Client(endpoint) as client:
        client.report(progress, 0, f"Connecting to {endpoint.host}")
        server = ollama.connect(client) or Completions(client)
        try:
            while done < len(requests):
                activity = f"{endpoint.model} has answered {done:,} of {len(requests):,}"
                client.report(progress, done / len(requests), activity)
                # The first goes alone, so that a bad key or model costs a single call.
                room = endpoint.concurrency if done or polls > LONGEST_PROBE_POLLS else 1
                for request in islice(waiting, room - len(flying)):
                    flying.add(client.start(partial(server.ask, request)))
                landed, flying = wait(flying, POLL_SECONDS, FIRST_COMPLETED)
                polls += 1
                keep(_replies(landed))
                for reply in map(Future.result, landed):
                    done += 1
                    failures_in_a_row = failures_in_a_row + 1 if reply.failure else 0
                    if failures_in_a_row == MOST_FAILURES_IN_A_ROW:
                        raise KcdashError(
                            f"Stopped after {failures_in_a_row} failures in a row. {reply.failure}"
                        )
        finally:
            client.stop()
            landed, flying = wait(flying, GRACE_SECONDS)
            for future in flying:
                future.cancel()
            keep(_replies(landed))


def _replies(landed: Iterable[Future[Reply]]) -> list[Reply]:
    return [future.result() for future in landed if future.exception() is None]


class Completions:
    """A field that the server refuses is left out, and for the whole run once that has helped."""

    def __init__(self, client: Client) -> None:
        self.client, self.endpoint = client, client.endpoint
        self._refused: set[str] = set()

    async def ask(self, request: Request) -> Reply:
        body = await to_thread.run_sync(request.body, self.endpoint)
        refused = set(self._refused)
        while True:
            fields = self._fields(body, refused)
            try:
                completion = await self.client.post("/chat/completions", fields)
            except Rejected as error:
                blamed = {name for name in fields.keys() & _BLAMED_BY if _BLAMED_BY[name].search(str(error))}
                if error.status not in (400, 422) or not blamed:
                    return Reply(request.key, failure=str(error))
                refused |= blamed
            else:
                self._refused |= refused
                return read_completion(request.key, completion, self.endpoint, as_text=request.wants_text)

    def _fields(self, body: dict[str, Any], refused: set[str]) -> dict[str, Any]:
        fields = dict(body)
        # OpenAI's reasoning models refuse the old name, and some other servers silently ignore the new one.
        limit_names = ["max_tokens", "max_completion_tokens"]
        if self.endpoint.listing or self.endpoint.base_url == OPENAI_URL:
            limit_names.reverse()
        elif self.endpoint.on_this_machine:
            fields["reasoning_effort"] = "none"  # thinking can take a local model minutes a question
        limit = fields.pop("max_completion_tokens")
        # vLLM refuses a limit above its context. With none, it allows what is left of the context.
        if limit_name := next((name for name in limit_names if name not in refused), None):
            fields[limit_name] = limit
        return {name: value for name, value in fields.items() if name not in refused}
