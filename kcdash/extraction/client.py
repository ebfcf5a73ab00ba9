"""Talking to an endpoint through OpenAI's SDK: what to wait for, what to skip and what to stop at."""

import random
import re
import threading
import time
from collections.abc import Callable
from typing import Any, TypeVar

import httpx2
import openai

from kcdash.errors import Cancelled, KcdashError
from kcdash.extraction.endpoint import Endpoint, configured_url

T = TypeVar("T")

FIRST_WAIT_SECONDS = 0.5
LONGEST_WAIT_SECONDS = 120.0
TRIES = 4
RATE_LIMITED_TRIES = 9  # the waits add up to more than the minute that a limit usually lasts
LONGEST_MESSAGE = 300
SPENT_QUOTA = {
    "insufficient_quota",
    "credit_balance_exhausted",
    "organization_spend_limit_exceeded",
    "project_spend_limit_exceeded",
    "organization_usage_limit_exceeded",
}
_PLAIN_HEADER = re.compile(r"host|accept.*|connection|content-.*|transfer-encoding|user-agent|x-stainless-.*")


class Rejected(KcdashError):
    """One request failed for good, but others may still succeed."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


class NotFound(KcdashError):
    """The endpoint has no such model, batch or file."""


class Client:
    """One job's connection, shared by its threads so that they back off and stop together."""

    def __init__(self, endpoint: Endpoint) -> None:
        if endpoint.lacks_key:
            raise KcdashError("OpenAI needs an API key. Set OPENAI_API_KEY, or enter it on the Extract page.")
        self.endpoint = endpoint
        self.stopping = threading.Event()
        self._resume_at = 0.0
        self.sdk = openai.OpenAI(
            base_url=endpoint.base_url,
            api_key=endpoint.key or "none",
            timeout=openai.Timeout(endpoint.timeout, connect=min(10, endpoint.timeout)),
            max_retries=0,  # the SDK would retry a spent quota too
            http_client=openai.DefaultHttpxClient(
                follow_redirects=False,
                trust_env=not endpoint.on_this_machine,
                event_hooks={"request": [self._drop_foreign_credentials]},
            ),
        )

    def __enter__(self) -> "Client":
        return self

    def __exit__(self, *_: object) -> None:
        self.sdk.close()

    def call(self, request: Callable[[], T], *, repeatable: bool = True) -> T:
        """Make a request, waiting out passing trouble. Every failure becomes a KcdashError."""
        tries = 0
        while True:
            tries += 1
            self._wait(self._resume_at - time.monotonic())
            try:
                return request()
            except openai.APIError as error:
                failure, allowed = self._judge(error)
                if tries >= allowed or not repeatable:
                    raise failure from None
                wait = _seconds_to_wait(error, tries)
                if isinstance(error, openai.RateLimitError):
                    self._resume_at = max(self._resume_at, time.monotonic() + wait)
            self._wait(wait * random.uniform(1, 1.25))

    def explain(self, details: Any) -> str:
        """A server's own account of an error, short and without the key."""
        if isinstance(details, dict):
            details = details.get("message") or details.get("detail") or details
        return " ".join(self.endpoint.without_key(str(details or "no reason")).split())[:LONGEST_MESSAGE]

    def _judge(self, error: openai.APIError) -> tuple[KcdashError, int]:
        """What to tell the user, and after how many tries."""
        host, model = self.endpoint.host, self.endpoint.model
        if isinstance(error, openai.APITimeoutError):
            return Rejected(f"No reply came within {self.endpoint.timeout:g} seconds."), 2
        if isinstance(error.__cause__, httpx2.ConnectError):
            return KcdashError(f"{host} cannot be reached. Check the address, and that the server is up."), 3
        if not isinstance(error, openai.APIStatusError):
            return Rejected(f"The connection to {host} broke."), TRIES
        status, said = error.status_code, self.explain(error.body)
        if status == 402 or SPENT_QUOTA & {str(error.code), str(error.type)}:
            return KcdashError(f"The quota at {host} is spent. Add credit, then start again ({said})."), 1
        if status == 404 or error.code == "model_not_found":
            return NotFound(f"{host} does not know the model {model}, or the address is wrong ({said})."), 1
        if status in (401, 403):
            fault = "did not accept the API key" if self.endpoint.key else "needs an API key of its own"
            return KcdashError(f"{host} {fault} ({said})."), 1
        if status < 400:
            return KcdashError(
                f"{host} redirects elsewhere, which is never followed. Correct the address."
            ), 1
        if status == 429:
            return KcdashError(f"{host} keeps limiting the rate. Try later ({said})."), RATE_LIMITED_TRIES
        passing = status >= 500 or status in (408, 409)
        return Rejected(f"{host} answered with error {status} ({said}).", status), TRIES if passing else 1

    def _wait(self, seconds: float) -> None:
        if self.stopping.wait(max(seconds, 0)):
            raise Cancelled("Stopped.")

    def _drop_foreign_credentials(self, request: httpx2.Request) -> None:
        """The SDK adds an organisation, a project and custom headers from the environment."""
        if self.endpoint.base_url != configured_url():
            for name in [name for name in request.headers if not _PLAIN_HEADER.fullmatch(name)]:
                del request.headers[name]
            request.headers["authorization"] = f"Bearer {self.sdk.api_key}"


def _seconds_to_wait(error: openai.APIError, tries: int) -> float:
    asked = error.response.headers.get("retry-after", "") if isinstance(error, openai.APIStatusError) else ""
    seconds = float(asked) if re.fullmatch(r"\d+(\.\d+)?", asked) else 0
    return min(max(seconds, FIRST_WAIT_SECONDS * 2 ** (tries - 1)), LONGEST_WAIT_SECONDS)
