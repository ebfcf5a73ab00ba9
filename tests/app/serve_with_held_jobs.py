"""Runs the app so that a test can hold jobs open. New maps are laid out by PCA, which is quicker.

A job waits while COURSE.hold lies beside the course, if that file's text is part of the job's title.
"""

import sys
import time
from contextlib import suppress

from kcdash import jobs
from kcdash.cli import main
from kcdash.drafting import layouts
from kcdash.ui import launcher

start = jobs.start


def start_held(course, key, title, work, *rest, **settings):
    def held(progress):
        with suppress(FileNotFoundError):
            while course.with_suffix(".hold").read_text() in title:
                progress(0.01, "Held open")
                time.sleep(0.05)
        return work(progress)

    return start(course, key, title, held, *rest, **settings)


if __name__ == "__main__":
    jobs.start = start_held
    launcher._warm_up = lambda: None
    layouts.umap_layout = lambda vectors, _: layouts.pca_layout(vectors)
    sys.exit(main())
