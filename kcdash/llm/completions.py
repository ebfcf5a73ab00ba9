"""Asking through the Chat Completions API, which each server takes a little differently."""

import re
from typing import Any

from anyio import to_thread

from kcdash.llm.client import Client
from kcdash.llm.endpoint import OPENAI_URL
from kcdash.llm.requests import Reply, Request, read_completion
from kcdash.llm.trouble import Rejected

_ABOUT_THE_LIMIT = re.compile(r"\bmax_(completion_)?tokens\b|context length|max_model_len")
# The fields that a request can do without, each with the errors that blame it.
_BLAMED_BY = {
    "store": re.compile(r"\bstore\b"),
    "reasoning_effort": re.compile(r"\breasoning[_. ]effort\b", re.IGNORECASE),
    "response_format": re.compile(r"\bresponse_format\b"),
    "max_completion_tokens": _ABOUT_THE_LIMIT,
    "max_tokens": _ABOUT_THE_LIMIT,
}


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
