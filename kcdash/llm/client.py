"""Talking to an endpoint through OpenAI's SDK: what an error means, trying again, and hanging up.

Requests run on an event loop of their own, since a thread that waits on a socket cannot be cancelled.
"""

import math
import random
import re
import time
from collections.abc import Awaitable, Callable
from concurrent.futures import Future, wait
from contextlib import ExitStack
from functools import partial
from typing import Any, NamedTuple, TypeVar

import anyio
import httpx2
import openai
from anyio.from_thread import start_blocking_portal

from kcdash.errors import Cancelled, KcdashError
from kcdash.llm.endpoint import Endpoint, configured_url
from kcdash.progress import Progress, Waiting, silent
from kcdash.words import count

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
T = TypeVar("T")

POLL_SECONDS = 0.2
CONNECT_SECONDS = 10
FIRST_WAIT_SECONDS = 0.5
LONGEST_WAIT_SECONDS = 120.0
NOTABLE_SILENCE_SECONDS = 20
_PLAIN_HEADER = re.compile(r"host|accept.*|connection|content-.*|transfer-encoding|user-agent|x-stainless-.*")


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


def _judge(error: openai.APIError | TimeoutError, endpoint: Endpoint) -> Trouble:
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


class Client:
    """One job's connection, shared by its requests so that they back off and stop together."""

    def __init__(self, endpoint: Endpoint) -> None:
        if endpoint.lacks_key:
            raise KcdashError("OpenAI needs an API key. Set OPENAI_API_KEY, or enter it in the app.")
        self.endpoint = endpoint
        self.sdk = openai.AsyncOpenAI(
            base_url=endpoint.base_url,
            api_key=endpoint.key or "none",
            timeout=openai.Timeout(endpoint.timeout, connect=min(CONNECT_SECONDS, endpoint.timeout)),
            max_retries=0,  # the SDK would retry a spent quota too
            http_client=openai.DefaultAsyncHttpxClient(
                follow_redirects=False,
                trust_env=not endpoint.on_this_machine,
                event_hooks={"request": [self._drop_foreign_credentials]},
            ),
        )
        self._last_report: tuple[Progress, float, str] = (silent, 0, "")
        self._last_answer = time.monotonic()
        self._resume_at = 0.0  # before which no request is sent
        self._pause = (0.0, "")  # the end of the longest wait to try again, and its cause
        self._timers: set[anyio.CancelScope] = set()

    def __enter__(self) -> "Client":
        self._exits = ExitStack()
        self._portal = self._exits.enter_context(start_blocking_portal())
        self._exits.callback(self._portal.call, self.sdk.close)
        self._stopping = self._portal.call(anyio.Event)
        return self

    def __exit__(self, *exception: Any) -> None:
        self._exits.__exit__(*exception)

    def start(self, work: Callable[[], Awaitable[T]]) -> Future[T]:
        """Begin the work. Cancelling its future hangs up, which tells the server to stop too."""
        return self._portal.start_task_soon(work)

    def finish(self, work: Callable[[], Awaitable[T]]) -> T:
        """Do the work, repeating the last report meanwhile so that it can be cancelled."""
        future = self.start(work)
        try:
            while not wait([future], POLL_SECONDS).done:
                self.report(*self._last_report)
            return future.result()
        finally:
            future.cancel()

    def call(self, request: Callable[[], Awaitable[T]], *, repeatable: bool = True) -> T:
        """`send`, for a caller outside the event loop."""
        return self.finish(partial(self.send, request, repeatable=repeatable))

    def stop(self) -> None:
        """Send nothing more, not even a second try."""
        self._portal.call(self._stopping.set)

    def report(self, progress: Progress, done: float, activity: str) -> None:
        """Report progress, led by whatever is holding it up."""
        self._last_report = progress, done, activity
        now, (pause_ends, cause) = time.monotonic(), self._pause
        if pause_ends > now:
            seconds = count(math.ceil(pause_ends - now), "second")
            activity = Waiting(f"Waiting {seconds}, because {cause}. {activity}")
        elif (silence := now - max(self._last_answer, pause_ends)) >= NOTABLE_SILENCE_SECONDS:
            seconds = count(round(silence), "second")
            activity = Waiting(f"Waiting for a reply from {self.endpoint.host}, {seconds} so far. {activity}")
        progress(done, activity)

    async def send(self, request: Callable[[], Awaitable[T]], *, repeatable: bool = True) -> T:
        """Make a request, waiting out passing trouble. Every failure becomes a KcdashError."""
        tries = 0
        while True:
            tries += 1
            await self._wait(self._resume_at - time.monotonic())
            try:
                answer = await request()
            except (openai.APIError, TimeoutError) as error:
                trouble = _judge(error, self.endpoint)
            else:
                self._last_answer = time.monotonic()
                return answer
            if tries >= trouble.tries or not repeatable:
                raise trouble.failure
            backoff = FIRST_WAIT_SECONDS * 2 ** (tries - 1) * random.uniform(1, 1.25)
            seconds = min(max(trouble.retry_after, backoff), LONGEST_WAIT_SECONDS)
            ends = time.monotonic() + seconds
            self._pause = max(self._pause, (ends, trouble.cause))
            if trouble.pauses_all:
                self._resume_at = max(self._resume_at, ends)
            await self._wait(seconds)

    async def post(self, path: str, body: dict[str, Any]) -> Any:
        """Send JSON and return the reply's JSON, or None if it is something else.

        The timeout starts again whenever another request is answered, because a local server takes
        requests in turn, and the time in its queue says nothing about this one.
        """
        no_limit = openai.Timeout(None, connect=CONNECT_SECONDS)

        async def timed() -> httpx2.Response:
            with anyio.fail_after(self.endpoint.timeout) as timer:
                self._timers.add(timer)
                try:
                    return await self.sdk.post(
                        path, cast_to=httpx2.Response, body=body, options={"timeout": no_limit}
                    )
                finally:
                    self._timers.remove(timer)

        response = await self.send(timed)
        for timer in self._timers:
            timer.deadline = anyio.current_time() + self.endpoint.timeout
        try:
            return response.json()
        except ValueError:
            return None

    async def _wait(self, seconds: float) -> None:
        if seconds > 0:
            with anyio.move_on_after(seconds):
                await self._stopping.wait()
        if self._stopping.is_set():
            raise Cancelled("Stopped.")

    async def _drop_foreign_credentials(self, request: httpx2.Request) -> None:
        """The SDK adds an organisation, a project and custom headers from the environment."""
        if self.endpoint.base_url != configured_url():
            for name in [name for name in request.headers if not _PLAIN_HEADER.fullmatch(name)]:
                del request.headers[name]
            request.headers["authorization"] = f"Bearer {self.sdk.api_key}"
