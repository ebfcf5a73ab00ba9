"""The courses in the data folder."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from kcdash import jobs
from kcdash.course import Course
from kcdash.errors import KcdashError
from kcdash.locations import SAMPLE_FOLDER, courses_folder
from kcdash.progress import Progress, silent
from kcdash.words import unused

SAMPLE_NAME = "Sample course (simulated students)"
DEFAULT_NAME = "My course"
LONGEST_NAME = 80
STOP_SECONDS = 10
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


def create(name: str) -> Course:
    """A new, empty course. It is numbered if another has that name, in any letter case."""
    taken = {path.stem.casefold() for path in course_paths()}
    stem = path_for(name).stem
    number = unused(stem.casefold(), taken).removeprefix(stem.casefold())
    course = Course(courses_folder() / f"{stem}{number}.duckdb", create=True)
    jobs.forget_all(course.path)  # those of an earlier course of this name, whose first import failed
    return course


def rename(path: Path, name: str) -> Path:
    """Give a course another name, which no other course may have. Returns its new path."""
    wanted = path_for(name)
    if any(other != path and other.stem.casefold() == wanted.stem.casefold() for other in course_paths()):
        raise KcdashError(f"Another course is called {wanted.stem}.")
    if jobs.running(path):
        raise KcdashError(f"{path.stem} is still at work. Rename it when that has finished.")
    Course(path).move(wanted)
    jobs.forget_all(path)
    jobs.forget_all(wanted)
    return wanted


@contextmanager
def removed_on_failure(course: Course, *, is_new: bool) -> Iterator[None]:
    """Around an import: if it fails, a course that was created for it is not left behind empty."""
    try:
        yield
    except BaseException:
        if is_new and not any(course.info().values()):
            course.delete()
        raise


def delete(path: Path) -> None:
    """Remove a course for good, even a damaged one."""
    for job in jobs.running(path):
        job.cancel()
        if not job.wait(STOP_SECONDS):
            raise KcdashError(f"{path.stem} is still stopping its work. Try again in a moment.")
    Course.delete_file(path)
    jobs.forget_all(path)


def open_sample(progress: Progress = silent) -> Course:
    """The sample course, imported on first use."""
    course = Course(path_for(SAMPLE_NAME), create=True)
    if not course.info()["items"]:
        with removed_on_failure(course, is_new=True):
            course.import_files(sorted(SAMPLE_FOLDER.iterdir()), progress=progress)
    return course
