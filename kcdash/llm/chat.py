"""Sending many requests at once."""

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from functools import partial
from itertools import islice

from kcdash.errors import KcdashError
from kcdash.llm import ollama
from kcdash.llm.client import POLL_SECONDS, Client
from kcdash.llm.completions import Completions
from kcdash.llm.endpoint import Endpoint
from kcdash.llm.requests import Reply, Request
from kcdash.progress import Progress

LONGEST_PROBE_POLLS = 25
MOST_FAILURES_IN_A_ROW = 20
GRACE_SECONDS = 3  # after a stop, for the calls in flight, which are paid for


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
