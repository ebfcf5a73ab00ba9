"""Importing a course of many large quiz files."""

import tempfile
from pathlib import Path

from benchmarks.import_speed import cost
from benchmarks.table import Table, main

FILES, STUDENTS, QUESTIONS = 200, 1000, 20

_WRITE = """
import pathlib, sys
from tests.support import platforms
for paper in platforms.simulated_papers(*map(int, sys.argv[3:])):
    getattr(platforms, sys.argv[2])(pathlib.Path(sys.argv[1]), paper)"""
_LOAD = """
import sys, kcdash
course = kcdash.Course(sys.argv[1])
assert course.items().responses.sum() == int(sys.argv[2])"""


def run() -> Table:
    answers = FILES * STUDENTS * QUESTIONS
    with tempfile.TemporaryDirectory() as name:
        folder, course = Path(name) / "quizzes", Path(name) / "course.duckdb"
        # In a child, since a process starts with the peak memory of its parent.
        cost("-c", _WRITE, folder, "canvas_file", FILES, QUESTIONS, STUDENTS)
        *earlier, last = sorted(folder.iterdir())
        whole = cost("-m", "kcdash", "import", course, *earlier, last)
        loaded = cost("-c", _LOAD, course, answers)
        last.write_text("".join(last.read_text().splitlines(keepends=True)[:-1]))
        fresh = cost("-m", "kcdash", "import", course, last)
        reports = Path(name) / "moodle"
        cost("-c", _WRITE, reports, "moodle_files", FILES, QUESTIONS, STUDENTS)
        moodle = cost("-m", "kcdash", "import", Path(name) / "moodle.duckdb", *reports.iterdir())
        cost("-c", _LOAD, Path(name) / "moodle.duckdb", answers)
    steps = {
        "Importing all files": whole,
        "Loading the responses in order": loaded,
        "Importing a fresh download of one": fresh,
        "Importing them all as Moodle's Grades and Responses reports": moodle,
    }
    return Table(
        "Importing many quizzes",
        f"{FILES} simulated Canvas files of {STUDENTS:,} students by {QUESTIONS} questions, which hold "
        f"{answers:,} responses. Each step runs in a new process.",
        ["Step", "Time", "Processor time", "Peak memory"],
        [
            [step, f"{one.seconds:.1f} s", f"{one.cpu_seconds:.1f} s", f"{one.gigabytes:.2f} GB"]
            for step, one in steps.items()
        ],
    )


if __name__ == "__main__":
    main(run)
