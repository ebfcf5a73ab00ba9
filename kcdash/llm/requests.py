"""One chat request and its reply, the same whether sent at once or in a batch."""

import json
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from kcdash.domain.raw_kc_record import FIELD, components
from kcdash.llm.endpoint import Endpoint, Usage

Content = list[dict[str, Any]]
Schema = dict[str, Any]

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


def object_schema(required: dict[str, Schema], optional: dict[str, Schema] | None = None) -> Schema:
    """The JSON Schema of an object with these members and no others."""
    members = required | (optional or {})
    return {
        "type": "object",
        "properties": members,
        "required": list(required),
        "additionalProperties": False,
    }


_KC = object_schema({"name": {"type": "string"}, "description": {"type": "string"}})
RAW_KCS = object_schema({FIELD: {"type": "array", "items": _KC, "minItems": 1, "maxItems": MOST_KCS}})


@dataclass(frozen=True)
class Request:
    """With the schema `RAW_KCS` it asks for one question's raw KCs. Otherwise it asks for text."""

    key: str  # a hash of everything that decides the answer
    instructions: str
    content: Callable[[], Content]  # built only when sent, since images are large
    characters: int
    images: int = 0
    schema: Schema | None = field(default_factory=lambda: RAW_KCS)
    expected_tokens: int = TYPICAL_REPLY_TOKENS  # in the reply
    was_cut_off: bool = False

    @property
    def wants_text(self) -> bool:
        return self.schema != RAW_KCS

    @property
    def input_tokens(self) -> float:
        """A rough estimate."""
        text = (len(self.instructions) + self.characters) / CHARACTERS_A_TOKEN
        return text + SCHEMA_TOKENS + IMAGE_TOKENS * self.images

    def reply_tokens(self, *, may_reason: bool) -> int:
        """The length limit. Only what is written is paid for, so more room costs nothing."""
        for_long_reply = 2 * max(self.expected_tokens - TYPICAL_REPLY_TOKENS, 0)
        return REPLY_TOKENS * MORE_ROOM ** (may_reason + self.was_cut_off) + for_long_reply

    def body(self, endpoint: Endpoint) -> dict[str, Any]:
        may_reason = endpoint.listing is None or endpoint.listing.always_reasons
        form = {"name": FIELD, "strict": True, "schema": self.schema}
        return {
            "model": endpoint.model,
            "messages": [
                {"role": "system", "content": self.instructions},
                {"role": "user", "content": self.content()},
            ],
            **({"response_format": {"type": "json_schema", "json_schema": form}} if self.schema else {}),
            "max_completion_tokens": self.reply_tokens(may_reason=may_reason),
            "store": False,
            **({} if may_reason else {"reasoning_effort": "none"}),
        }


class Reply(NamedTuple):
    request: str  # Request.key
    kcs: Sequence[tuple[str, ...]] = ()  # names and descriptions
    failure: str = ""
    usage: Usage = Usage(0, 0, 0)
    text: str = ""  # if the request was for text, which is kept even when it was cut off


def estimate(requests: Sequence[Request], endpoint: Endpoint, *, batch: bool = False) -> Usage:
    sent = round(sum(request.input_tokens for request in requests))
    reasons = bool(endpoint.listing and endpoint.listing.always_reasons)
    received = sum(request.expected_tokens + reasons * TYPICAL_REASONING_TOKENS for request in requests)
    return Usage(sent, received, endpoint.dollars(sent, received, batch=batch))


def read_completion(
    request: str, completion: Any, endpoint: Endpoint, *, batch: bool = False, as_text: bool = False
) -> Reply:
    """The raw KCs or the text of a chat completion, or why it has none."""
    try:
        used = completion.get("usage") or {}
        sent, received = int(used.get("prompt_tokens") or 0), int(used.get("completion_tokens") or 0)
        choice = completion["choices"][0]
        message = choice.get("message") or {}
        refusal, text = message.get("refusal"), endpoint.without_key(_answer_in(message))
    except (AttributeError, LookupError, TypeError, ValueError):
        return Reply(request, failure=f"What {endpoint.host} sent back is not a chat completion.")
    reply = Reply(request, usage=Usage(sent, received, endpoint.dollars(sent, received, batch=batch)))
    if refusal:
        return reply._replace(failure=f"The model refused: {endpoint.without_key(str(refusal))[:300]}")
    if choice.get("finish_reason") == "content_filter":
        return reply._replace(failure="The endpoint's content filter blocked the reply.")
    if as_text:
        reply = reply._replace(text=text)
    if choice.get("finish_reason") == "length":
        return reply._replace(failure=CUT_OFF)
    if as_text:
        return reply
    try:
        kcs = [(name, description) for name, description, *_ in components(json_in(text))]
    except (json.JSONDecodeError, RecursionError):
        return reply._replace(failure="The reply is not valid JSON.")
    except ValueError as fault:
        return reply._replace(failure=f"The reply {fault}.")
    return reply._replace(kcs=kcs, failure="" if kcs else "The reply names no knowledge component.")


def _answer_in(message: dict[str, Any]) -> str:
    """LM Studio can file a thinking model's whole answer as reasoning. A draft amid thoughts is no answer."""
    content = (message.get("content") or "").rpartition("</think>")[2].strip()
    reasoning = str(message.get("reasoning_content") or message.get("reasoning") or "").strip()
    return content or (reasoning if reasoning.startswith("{") else "")


def json_in(text: str) -> Any:
    """A server that ignores the schema lets its model wrap the JSON in words or in a code fence."""
    return json.JSONDecoder(strict=False).raw_decode(re.sub(r"\A[^{]*", "", text))[0]
