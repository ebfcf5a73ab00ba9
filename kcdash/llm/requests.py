"""One chat request and its reply, the same whether sent at once or in a batch."""

import json
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from kcdash.importing.formats.raw_kc_file import FIELD, components
from kcdash.llm.endpoint import Endpoint, Usage

Content = list[dict[str, Any]]

MOST_KCS = 8
REPLY_TOKENS = 2000
MORE_ROOM = 4  # for a model that may reason first, and again for a second try
CUT_OFF = "The reply was cut off at its length limit."
# For estimates only.
CHARACTERS_A_TOKEN = 3.5
IMAGE_TOKENS = 800
SCHEMA_TOKENS = 70
TYPICAL_REPLY_TOKENS = 130
TYPICAL_REASONING_TOKENS = 600


def _object(**properties: Any) -> dict[str, Any]:
    required = list(properties)
    return {"type": "object", "properties": properties, "required": required, "additionalProperties": False}


_KC = _object(name={"type": "string"}, description={"type": "string"})


@dataclass(frozen=True)
class Request:
    key: str  # a hash of everything that decides the answer
    instructions: str
    content: Callable[[], Content]  # built only when sent, since images are large
    characters: int
    images: int = 0
    most_kcs: int = MOST_KCS
    was_cut_off: bool = False

    @property
    def schema(self) -> dict[str, Any]:
        return _object(**{FIELD: {"type": "array", "items": _KC, "minItems": 1, "maxItems": self.most_kcs}})

    @property
    def input_tokens(self) -> float:
        """A rough estimate."""
        text = (len(self.instructions) + self.characters) / CHARACTERS_A_TOKEN
        return text + SCHEMA_TOKENS + IMAGE_TOKENS * self.images

    def reply_tokens(self, *, may_reason: bool) -> int:
        """The length limit. Only what is written is paid for, so more room costs nothing."""
        return REPLY_TOKENS * MORE_ROOM ** (may_reason + self.was_cut_off)

    def body(self, endpoint: Endpoint) -> dict[str, Any]:
        may_reason = endpoint.listing is None or endpoint.listing.always_reasons
        return {
            "model": endpoint.model,
            "messages": [
                {"role": "system", "content": self.instructions},
                {"role": "user", "content": self.content()},
            ],
            "response_format": {
                "type": "json_schema",
                "json_schema": {"name": FIELD, "strict": True, "schema": self.schema},
            },
            "max_completion_tokens": self.reply_tokens(may_reason=may_reason),
            "store": False,
            **({} if may_reason else {"reasoning_effort": "none"}),
        }


class Reply(NamedTuple):
    request: str  # Request.key
    kcs: Sequence[tuple[str, str]] = ()  # names and descriptions
    failure: str = ""
    usage: Usage = Usage(0, 0, 0)


def estimate(requests: Sequence[Request], endpoint: Endpoint, *, batch: bool = False) -> Usage:
    sent = round(sum(request.input_tokens for request in requests))
    reasons = bool(endpoint.listing and endpoint.listing.always_reasons)
    received = len(requests) * (TYPICAL_REPLY_TOKENS + reasons * TYPICAL_REASONING_TOKENS)
    return Usage(sent, received, endpoint.dollars(sent, received, batch=batch))


def read_completion(request: str, completion: Any, endpoint: Endpoint, *, batch: bool = False) -> Reply:
    """The KCs in a chat completion, or why it has none."""
    try:
        tokens = [int((completion.get("usage") or {}).get(f"{side}_tokens") or 0) for side in _SIDES]
        choice = completion["choices"][0]
        message = choice.get("message") or {}
        refusal, text = message.get("refusal"), endpoint.without_key(_answer_in(message))
    except (AttributeError, LookupError, TypeError, ValueError):
        return Reply(request, failure=f"What {endpoint.host} sent back is not a chat completion.")
    reply = Reply(request, usage=Usage(tokens[0], tokens[1], endpoint.dollars(*tokens, batch=batch)))
    if refusal:
        return reply._replace(failure=f"The model refused: {endpoint.without_key(str(refusal))[:300]}")
    if choice.get("finish_reason") == "content_filter":
        return reply._replace(failure="The endpoint's content filter blocked the reply.")
    if choice.get("finish_reason") == "length":
        return reply._replace(failure=CUT_OFF)
    try:
        kcs = components(_json_in(text))
    except (json.JSONDecodeError, RecursionError):
        return reply._replace(failure="The reply is not valid JSON.")
    except ValueError as fault:
        return reply._replace(failure=f"The reply {fault}.")
    return reply._replace(kcs=kcs, failure="" if kcs else "The reply names no knowledge component.")


_SIDES = ("prompt", "completion")


def _answer_in(message: dict[str, Any]) -> str:
    """LM Studio can file a thinking model's whole answer as reasoning. A draft amid thoughts is no answer."""
    content = (message.get("content") or "").strip()
    reasoning = str(message.get("reasoning_content") or message.get("reasoning") or "").strip()
    return content or (reasoning if reasoning.startswith("{") else "")


def _json_in(text: str) -> Any:
    """A server that ignores the schema lets its model think aloud, or wrap the JSON in a code fence."""
    answer = text.rpartition("</think>")[2]
    return json.JSONDecoder().raw_decode(re.sub(r"\A[^{]*", "", answer))[0]
