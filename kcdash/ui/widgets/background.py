"""Starting background jobs from a page, and showing how they are doing."""

from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from kcdash import jobs
from kcdash.course import Course
from kcdash.digest import fingerprint
from kcdash.ui.actions import fragment, guarded
from kcdash.ui.tab import this_tab
from kcdash.ui.text import literal

POLL_SECONDS = 0.25
# Work that ends this quickly is simply waited for, which spares the page a flash of progress.
PATIENCE_SECONDS = 0.3


def start(course: Course, key: str, title: str, work: jobs.Work) -> jobs.Job:
    """Start work that the user asked for. It must make no Streamlit call."""
    job = jobs.start(course.path, key, title, work)
    job.wait(PATIENCE_SECONDS)
    return job


def button(
    course: Course, key: str, label: str, title: str, work: jobs.Work, *, disabled: bool = False, **look: Any
) -> None:
    """A button that starts the work, and is disabled while a job with that key runs."""
    job = jobs.find(course.path, key)
    is_off = disabled or (job is not None and job.running)
    st.button(label, disabled=is_off, on_click=guarded(start), args=(course, key, title, work), **look)


def show(course: Course, key: str) -> jobs.Job | None:
    """Show a job's progress or failure, and redraw the page when it ends.

    A job that failed or was cancelled shows on the pages that saw it end, or else on the first to look.
    For any other page it is None.
    """
    job = jobs.find(course.path, key)
    if job is None or _is_old_news(job):
        return None
    _show(job, key)
    return job


def key_for(work: Callable[..., object], *inputs: object) -> str:
    """The key of the job that `ensure` runs for this work."""
    return fingerprint([work, inputs])


def ensure(course: Course, title: str, work: Callable[..., object], *inputs: object) -> jobs.Job:
    """Run `work(course, *inputs, progress)`, and again whenever something that it read has changed.

    The job's key is made from the function and the inputs, so closures and bound methods are refused.
    """
    key = key_for(work, *inputs)
    job = jobs.find(course.path, key)
    if job is None or job.outdated or (job.state == "failed" and _is_old_news(job)):
        watch = course.watch()
        watched = partial(watch.run, work, course, *inputs)
        job = jobs.start(course.path, key, title, watched, inputs_changed=watch.outdated)
        job.wait(PATIENCE_SECONDS)
    _show(job, key)
    if job.state in ("failed", "cancelled"):
        label = "Try again" if job.state == "failed" else f"Resume: {title.lower()}"
        st.button(label, key=f"again-{key}", on_click=guarded(jobs.forget), args=(course.path, key))
    return job


def _is_old_news(job: jobs.Job) -> bool:
    return job.state in ("failed", "cancelled") and job.reported and job not in this_tab().watched_jobs


def _show(job: jobs.Job, key: str) -> None:
    this_tab().watched_jobs.add(job)
    if job.running:
        fragment(_progress, run_every=POLL_SECONDS)(job, key)
        return
    if job.state == "failed":
        st.error(literal(job.error), icon=":material/error:")
    job.reported = True


def _progress(job: jobs.Job, key: str) -> None:
    if not job.running:
        st.rerun()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.progress(job.done, text=literal(job.activity + _time_left(job.seconds_left)))
        st.button("Cancel", key=f"cancel-{key}", on_click=guarded(job.cancel), type="tertiary")


def _time_left(seconds: float | None) -> str:
    if seconds is None:
        return ""
    if seconds < 90:
        return f" (about {max(5, 5 * round(seconds / 5))} seconds left)"
    return f" (about {round(seconds / 60)} minutes left)"
