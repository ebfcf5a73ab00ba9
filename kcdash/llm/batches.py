"""OpenAI's Batch API: half the price, answered within a day."""

import json
import math
import re
from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

from openai.types import Batch

from kcdash.errors import KcdashError
from kcdash.llm.client import Client, NotFound, explain
from kcdash.llm.endpoint import Endpoint
from kcdash.llm.requests import Reply, Request, read_completion

MOST_REQUESTS = 50_000
MOST_BYTES = 200_000_000
ENDED = ("completed", "failed", "expired", "cancelled")


class QueueFull(NamedTuple):
    """The whole batch was turned away, free of charge."""

    limit: float  # the tokens that the account may have queued


def split(requests: Sequence[Request], endpoint: Endpoint) -> Iterator[tuple[list[str], bytes]]:
    """Files within the API's limits, each with the keys of its requests."""
    keys: list[str] = []
    file = bytearray()
    for request in requests:
        call = {"custom_id": request.key, "method": "POST", "url": "/v1/chat/completions"}
        line = json.dumps({**call, "body": request.body(endpoint)}).encode() + b"\n"
        if keys and (len(keys) == MOST_REQUESTS or len(file) + len(line) > MOST_BYTES):
            yield keys, bytes(file)
            keys, file = [], bytearray()
        keys.append(request.key)
        file += line
    if keys:
        yield keys, bytes(file)


def upload(client: Client, file: bytes) -> str:
    try:
        return client.call(lambda: client.sdk.files.create(file=("kcdash.jsonl", file), purpose="batch")).id
    except NotFound:
        raise KcdashError(f"{client.endpoint.host} has no Batch API. Extract without a batch.") from None


def start(client: Client, file_id: str) -> str:
    # Never repeated: a call that seemed to fail may have started the batch, and `check` will tell.
    return client.call(
        lambda: client.sdk.batches.create(
            input_file_id=file_id, endpoint="/v1/chat/completions", completion_window="24h"
        ),
        repeatable=False,
    ).id


def check(
    client: Client, file_id: str, batch_id: str | None, keys: Sequence[str], *, cancel: bool
) -> list[Reply] | QueueFull | int:
    """An ended batch's replies, or the number of requests that a running one has done."""
    try:
        if (batch := _find(client, file_id, batch_id)) is None:
            return []
        if cancel and batch.status in ("validating", "in_progress"):
            batch = client.call(partial(client.sdk.batches.cancel, batch.id))
        if batch.status not in ENDED:
            return batch.request_counts.completed if batch.request_counts else 0
        return _queue_full(batch) or _replies(client, batch, keys)
    except NotFound:
        if cancel:
            return []
        raise KcdashError(
            f"{client.endpoint.host} does not show the batch to this key, or has deleted it. "
            "Use the key that sent it, or cancel the batch."
        ) from None


def _find(client: Client, file_id: str, batch_id: str | None) -> Batch | None:
    """The batch of an uploaded file, also when a crash lost its id. None if it was never started."""
    if batch_id:
        return client.call(lambda: client.sdk.batches.retrieve(batch_id))

    async def search() -> Batch | None:
        async for batch in client.sdk.batches.list(limit=100):
            if batch.input_file_id == file_id:
                return batch
        return None

    return client.call(search)


def _queue_full(batch: Batch) -> QueueFull | None:
    for error in (batch.errors.data if batch.errors else None) or []:
        if error.code == "token_limit_exceeded":
            stated = re.search(r"Limit: (\d[\d,]*)", error.message or "")
            return QueueFull(int(stated[1].replace(",", "")) if stated else math.inf)
    return None


def _replies(client: Client, batch: Batch, keys: Sequence[str]) -> list[Reply]:
    """One for each request of an ended batch, whose lines come in any order and may be missing."""
    errors = batch.errors.data if batch.errors else None
    cause = f" ({explain(errors[0].message, client.endpoint)})" if errors else ""
    unanswered = f"The batch ended as {batch.status} without an answer to this{cause}."
    found = {key: Reply(key, failure=unanswered) for key in keys}
    for file_id in filter(None, [batch.error_file_id, batch.output_file_id]):
        file = client.call(partial(client.sdk.files.content, file_id)).content
        for line in map(json.loads, filter(bytes.strip, file.splitlines())):
            key, response = line.get("custom_id"), line.get("response") or {}
            if response.get("status_code") == 200:
                found[key] = read_completion(key, response.get("body"), client.endpoint, batch=True)
            elif response:
                said = explain((response.get("body") or {}).get("error"), client.endpoint)
                found[key] = Reply(
                    key, failure=f"The batch gave error {response.get('status_code')} ({said})."
                )
    return [found[key] for key in keys]
