"""How long work reports on itself."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

# Takes the share done, from 0 to 1, and what is happening now. It may raise Cancelled.
Progress = Callable[[float, str], None]


class Waiting(str):
    """An activity during which something outside holds the work up, so that no time left can be told."""


def silent(done: float, activity: str) -> None:
    """Report to nobody."""


def portion(progress: Progress, start: float, end: float) -> Progress:
    """Let one stage report 0 to 1 while it fills only its part of the whole."""
    return lambda done, activity: progress(start + (end - start) * done, activity)


@contextmanager
def in_turn(lock: threading.Lock, progress: Progress, activity: str) -> Iterator[None]:
    """Hold the lock. The wait for it is reported, and so can be cancelled."""
    while not lock.acquire(timeout=0.5):
        progress(0, Waiting(activity))
    try:
        yield
    finally:
        lock.release()
