"""How long an instructor waits for each page and click."""

import tempfile
from contextlib import closing
from pathlib import Path

from benchmarks import large_course, model_labelled, page_times
from benchmarks.courses import imported
from benchmarks.table import Table, Times, main, reference_data, table_of_times
from kcdash import Course
from tests.support import weekly

COURSES = ("databases", "pictures", "algebra", large_course.NAME)
PASTED = "databases"  # whose whole list comes in one reply


def run() -> list[Table]:
    return [_pages(), _another_week()]


def _pages() -> Table:
    return table_of_times(
        "Pages",
        "In Chromium without a GPU, sharing the machine with the server, from the click until the page is "
        "drawn and no work shows. A first visit is the first since the app started, with only the draft and "
        f"its map stored. Clicks are the median of {page_times.REPEATS}. The paste is of the whole "
        "model-labelled skill list, and ends when its KCs show in the list and on the map, which UMAP then "
        "rearranges. algebra has no responses, so Insights and Compare have nothing to work out.",
        {name: _times(name) for name in COURSES},
    )


def _another_week() -> Table:
    files = [weekly.quiz_file(reference_data(), week) for week in range(1, 11)]
    with tempfile.TemporaryDirectory() as home:
        with closing(Course(Path(home, "weekly.duckdb"), create=True)) as course:
            course.import_files(files[:8])
            course.prepare_kcs()
            course.first_draft()
        first, second = page_times.add_files(Path(home), files[8:])
    return table_of_times(
        "Adding a week",
        "One more Canvas quiz on the Data page, in a course with a draft. The times run from the click until "
        "the page says what was added, and until it also has the prompt for the new questions.",
        {"Week 9, in a newly started app": first, "Week 10": second},
    )


def _times(name: str) -> Times:
    with imported(name) as course:
        course.prepare_kcs()
        course.first_draft()
        course.lay_out_map()
        reply = model_labelled.reply(course) if name == PASTED else ""
        course.close()
        return page_times.clicks(course.path.parent, reply)


if __name__ == "__main__":
    main(run)
