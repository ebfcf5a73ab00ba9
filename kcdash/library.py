"""The courses in the data folder."""

import re
from pathlib import Path

from kcdash.course import Course
from kcdash.errors import KcdashError
from kcdash.locations import SAMPLE_FOLDER, courses_folder
from kcdash.progress import Progress, silent
from kcdash.store import settings

SAMPLE_NAME = "Sample course (simulated students)"
LONGEST_NAME = 80
_WINDOWS_DEVICES = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.IGNORECASE)


def course_paths() -> list[Path]:
    """Every course, the one changed last first."""
    paths = [path.resolve() for path in courses_folder().glob("*.duckdb")]
    return sorted(paths, key=lambda path: path.stat().st_mtime, reverse=True)


def path_for(name: str) -> Path:
    """Where a course of that name is kept. Characters that no file name can hold become spaces."""
    stem = " ".join(re.sub(r'[\x00-\x1f<>:"/\\|?*]', " ", name).split())[:LONGEST_NAME].strip(". ")
    if not stem or _WINDOWS_DEVICES.fullmatch(stem):
        raise KcdashError("Give the course a name with letters or digits, such as Statics 2026.")
    return (courses_folder() / f"{stem}.duckdb").resolve()


def open_sample(progress: Progress = silent) -> Course:
    """The sample course, imported on first use."""
    course = Course(path_for(SAMPLE_NAME), create=True)
    if not course.simulated:
        course.import_files(sorted(SAMPLE_FOLDER.iterdir()), progress=progress)
        settings.save(course.store, "simulated", True)
    return course
