"""Importing uploads, or a file on this machine, in the background."""

import ipaddress
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from kcdash import jobs, library
from kcdash.course import Course
from kcdash.errors import ForeignFile, KcdashError, UnclearQuiz
from kcdash.importing.files.text import EncodingNeeded
from kcdash.importing.formats.quizzes.column_choice import ColumnsNeeded
from kcdash.importing.importing import ImportReport
from kcdash.progress import Progress
from kcdash.ui.tab import this_tab
from kcdash.ui.widgets import background
from kcdash.ui.widgets.single_upload import on_disk

JOB = "import"


@dataclass(frozen=True)
class Request:
    """The files, with the user's answers so far. The answers are the options of `Course.import_files`."""

    files: Sequence[UploadedFile | Path]
    columns: Mapping[str, str | None] | None = None
    encoding: Mapping[str, str] = field(default_factory=dict)
    as_questions: bool = False
    add: bool = False
    replace: bool = False
    same_quiz: bool | None = None


class Unconfirmed(NamedTuple):
    """An import that waits for an answer from the user. It keeps the uploads until then."""

    request: Request
    question: ColumnsNeeded | EncodingNeeded | ForeignFile | UnclearQuiz


def start_import(course: Course, request: Request, *, is_new: bool = False) -> None:
    """The job's result is an `ImportReport` or `Unconfirmed`. A new course stays only with the first."""

    def work(progress: Progress) -> ImportReport | Unconfirmed:
        try:
            with library.removed_on_failure(course, is_new=is_new):
                return _import(course, request, progress)
        except (ColumnsNeeded, EncodingNeeded, ForeignFile, UnclearQuiz) as question:
            question.__cause__ = question.__context__ = None  # their frames hold all that was read
            return Unconfirmed(request, question.with_traceback(None))

    this_tab().tell("")  # it may say that one of these files was removed
    background.start(course, JOB, "Importing", work)


def show_job(course: Course) -> jobs.Job | None:
    """The import's progress, or its failure, which stays in view wherever the page is scrolled to."""
    job = jobs.find(course.path, JOB)
    with st.bottom if job is not None and job.state == "failed" else st.container():
        return background.show(course, JOB)


def start_local_import(course: Course, typed: str) -> None:
    if not is_local():
        raise KcdashError(
            "Files on the server can be imported only while the app listens on this machine alone."
        )
    # Windows puts quotes around a copied path.
    start_import(course, Request([Path(typed.strip().strip("\"'")).expanduser()]))


def is_local() -> bool:
    """Whether only this machine can reach the app, so that its files are the user's own."""
    address = st.get_option("server.address")
    with suppress(ValueError):
        return ipaddress.ip_address(address).is_loopback
    return address == "localhost"


def _import(course: Course, request: Request, progress: Progress) -> ImportReport:
    """Uploads are on disk only while they are read."""
    with tempfile.TemporaryDirectory(prefix="kcdash-", ignore_cleanup_errors=True) as folder:
        paths = [
            file if isinstance(file, Path) else on_disk(file, Path(folder, str(number)))
            for number, file in enumerate(request.files)
        ]
        return course.import_files(**vars(replace(request, files=paths)), progress=progress)
