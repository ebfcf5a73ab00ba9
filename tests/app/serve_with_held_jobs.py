"""Runs the app so that a test can hold its jobs open: they wait while COURSE.hold lies beside the course."""

import sys
import time

from kcdash import jobs
from kcdash.cli import main

start = jobs.start


def start_held(course, key, title, work, *rest, **settings):
    def held(progress):
        while course.with_suffix(".hold").exists():
            progress(0.01, "Held open")
            time.sleep(0.05)
        return work(progress)

    return start(course, key, title, held, *rest, **settings)


if __name__ == "__main__":
    jobs.start = start_held
    sys.exit(main())
