"""Sending many requests at once."""

import re
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, as_completed, wait
from itertools import islice
from typing import Any

from kcdash.errors import KcdashError
from kcdash.extraction.client import Client, Rejected
from kcdash.extraction.endpoint import Endpoint
from kcdash.extraction.requests import Reply, Request, read_completion
from kcdash.progress import Progress

POLL_SECONDS = 0.2
LONGEST_PROBE_POLLS = 25
MOST_FAILURES_IN_A_ROW = 20
# Not every compatible server knows these. One that an error names is left out from then on.
_OPTIONAL_FIELD = re.compile(r"\b(store|reasoning_effort|max_completion_tokens|response_format)\b")


def ask_all(
    endpoint: Endpoint, requests: Sequence[Request], keep: Callable[[list[Reply]], None], progress: Progress
) -> None:
    """`keep` gets replies before more is sent. A stop awaits the calls in flight, which are paid for."""
    unsupported: set[str] = set()
    waiting = iter(requests)
    flying: set[Future[Reply]] = set()
    done = failures_in_a_row = polls = 0
    with Client(endpoint) as client, ThreadPoolExecutor(endpoint.concurrency) as pool:
        try:
            while done < len(requests):
                progress(done / len(requests), f"{endpoint.model} has answered {done:,} of {len(requests):,}")
                # The first goes alone, so that a bad key or model costs a single call.
                room = endpoint.concurrency if done or polls > LONGEST_PROBE_POLLS else 1
                for request in islice(waiting, room - len(flying)):
                    flying.add(pool.submit(_ask, client, request, unsupported))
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
            client.stopping.set()
            for future in as_completed(flying):
                keep(_replies([future]))


def _replies(landed: Iterable[Future[Reply]]) -> list[Reply]:
    return [future.result() for future in landed if future.exception() is None]


def _ask(client: Client, request: Request, unsupported: set[str]) -> Reply:
    body = request.body(client.endpoint)
    while True:
        fields = {name: value for name, value in body.items() if name not in unsupported}
        if "max_completion_tokens" not in fields:
            fields["max_tokens"] = body["max_completion_tokens"]
        try:
            return read_completion(request.key, _complete(client, fields), client.endpoint)
        except Rejected as error:
            named = set(_OPTIONAL_FIELD.findall(str(error))) & fields.keys()
            if error.status not in (400, 422) or not named:
                return Reply(request.key, failure=str(error))
            unsupported |= named


def _complete(client: Client, fields: dict[str, Any]) -> Any:
    response = client.call(lambda: client.sdk.chat.completions.with_raw_response.create(**fields))
    try:
        return response.http_response.json()
    except ValueError:
        return None
