"""Background work with progress and cancellation.

A job belongs to the process, so it outlives the tab that started it. Steps store each result as it
arrives, so starting a job again after a cancel or a restart resumes it.
"""

import logging
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, Literal

from kcdash.errors import Cancelled, KcdashError, explain
from kcdash.progress import Progress, Waiting

Work = Callable[[Progress], Any]
State = Literal["running", "done", "failed", "cancelled"]

FINISHED_KEPT = 100

logger = logging.getLogger(__name__)


class Job:
    def __init__(self, title: str, work: Work, inputs_changed: Callable[[], bool] | None = None) -> None:
        self._inputs_changed = inputs_changed
        self.title = title
        self.state: State = "running"
        self.done = 0.0
        self.activity = title
        self.result: Any = None
        self.error = ""
        self.reported = False  # whether a page has shown how it ended
        self._started = time.monotonic()
        self._cancelling = threading.Event()
        self._thread = threading.Thread(target=self._run, args=(work,), name=title, daemon=True)
        self._thread.start()

    @property
    def running(self) -> bool:
        return self.state == "running"

    @property
    def outdated(self) -> bool:
        """Whether it has ended, and its inputs have changed since it read them."""
        return not self.running and self._inputs_changed is not None and self._inputs_changed()

    @property
    def seconds_left(self) -> float | None:
        """An estimate from the pace so far, once there is enough to go on."""
        elapsed = time.monotonic() - self._started
        if self.done < 0.05 or elapsed < 2 or isinstance(self.activity, Waiting):
            return None
        return elapsed * (1 - self.done) / self.done

    def cancel(self) -> None:
        self._cancelling.set()
        self.activity = Waiting("Stopping")

    def wait(self, seconds: float | None = None) -> bool:
        """Whether the job ended within that time."""
        self._thread.join(seconds)
        return not self.running

    def _report(self, done: float, activity: str) -> None:
        if self._cancelling.is_set():
            raise Cancelled("Stopped.")
        self.done, self.activity = min(max(done, 0.0), 1.0), activity

    def _run(self, work: Work) -> None:
        try:
            self.result = work(self._report)
            self.state = "done"
        except Cancelled:
            self.state = "cancelled"
        except Exception as error:
            if not isinstance(error, KcdashError):
                logger.exception("%s failed", self.title)
            self.error = explain(error)
            self.state = "failed"


_jobs: dict[tuple[Path, str], Job] = {}
_lock = threading.Lock()


def start(
    course: Path, key: str, title: str, work: Work, *, inputs_changed: Callable[[], bool] | None = None
) -> Job:
    """Start the work, unless this course already has a job running under that key."""
    with _lock:
        job = _jobs.get((course, key))
        if job is None or not job.running:
            _jobs.pop((course, key), None)
            job = _jobs[course, key] = Job(title, work, inputs_changed)
            for finished in [place for place, other in _jobs.items() if not other.running][:-FINISHED_KEPT]:
                del _jobs[finished]
        return job


def find(course: Path, key: str) -> Job | None:
    return _jobs.get((course, key))


def running(course: Path) -> list[Job]:
    with _lock:
        return [job for (path, _), job in _jobs.items() if path == course and job.running]


def forget(course: Path, key: str) -> None:
    with _lock:
        _jobs.pop((course, key), None)


def forget_all(course: Path) -> None:
    with _lock:
        for place in [place for place in _jobs if place[0] == course]:
            del _jobs[place]
