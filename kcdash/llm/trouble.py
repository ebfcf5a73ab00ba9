"""What an endpoint's error means: whether to wait, to skip the request or to stop, and what to say."""

import re
from typing import Any, NamedTuple

import httpx2
import openai

from kcdash.errors import KcdashError
from kcdash.llm.endpoint import Endpoint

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


class Rejected(KcdashError):
    """One request failed for good, but others may still succeed."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


class NotFound(KcdashError):
    """The endpoint has no such model, batch or file."""


class Trouble(NamedTuple):
    failure: KcdashError  # raised once the tries are used up
    tries: int = 1
    cause: str = ""  # shown while waiting to try again
    retry_after: float = 0  # the seconds that the server asks for
    pauses_all: bool = False


def judge(error: openai.APIError | TimeoutError, endpoint: Endpoint) -> Trouble:
    host = endpoint.host
    if isinstance(error, TimeoutError | openai.APITimeoutError):
        failure = Rejected(f"No reply came within {endpoint.timeout:g} seconds.")
        return Trouble(failure, 2, f"{host} did not reply in time")
    if isinstance(error.__cause__, httpx2.ConnectError):
        cause = f"{host} cannot be reached"
        return Trouble(KcdashError(f"{cause}. Check the address, and that the server is up."), 3, cause)
    if not isinstance(error, openai.APIStatusError):
        return Trouble(Rejected(f"The connection to {host} broke."), TRIES, f"the connection to {host} broke")
    return _judge_status(error, endpoint)


def explain(details: Any, endpoint: Endpoint) -> str:
    """A server's own account of an error, short and without the key."""
    if isinstance(details, list) and len(details) == 1 and isinstance(details[0], dict):
        details = details[0].get("error") or details  # as Gemini wraps it
    if isinstance(details, dict):
        details = details.get("message") or details.get("detail") or details
    return " ".join(endpoint.without_key(str(details or "no reason")).split())[:LONGEST_MESSAGE]


def _judge_status(error: openai.APIStatusError, endpoint: Endpoint) -> Trouble:
    host, status, said = endpoint.host, error.status_code, explain(error.body, endpoint)
    if status == 402 or SPENT_QUOTA & {str(error.code), str(error.type)}:
        return Trouble(KcdashError(f"The quota at {host} is spent. Add credit, then start again ({said})."))
    if status == 404 or error.code == "model_not_found":
        message = f"{host} does not know the model {endpoint.model}, or the address is wrong ({said})."
        return Trouble(NotFound(message))
    if status in (401, 403):
        fault = "did not accept the API key" if endpoint.key else "needs an API key of its own"
        return Trouble(KcdashError(f"{host} {fault} ({said})."))
    if status < 400:
        message = f"{host} redirects elsewhere, which is never followed. Correct the address."
        return Trouble(KcdashError(message))
    asked = error.response.headers.get("retry-after", "")
    retry_after = float(asked) if re.fullmatch(r"\d+(\.\d+)?", asked) else 0
    if status == 429:
        failure = KcdashError(f"{host} keeps limiting the rate. Try later ({said}).")
        cause = f"the rate limit at {host} is reached"
        return Trouble(failure, RATE_LIMITED_TRIES, cause, retry_after, pauses_all=True)
    cause, passing = f"{host} answered with error {status}", status >= 500 or status in (408, 409)
    return Trouble(Rejected(f"{cause} ({said}).", status), TRIES if passing else 1, cause, retry_after)
