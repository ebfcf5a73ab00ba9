"""Importing uploads, or a file on this machine, in the background."""

import ipaddress
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from kcdash.course import Course
from kcdash.errors import KcdashError
from kcdash.files.output import plain_file_name
from kcdash.formats.response_table import ColumnsNeeded
from kcdash.progress import Progress
from kcdash.steps.importing.importing import ImportReport
from kcdash.ui.widgets import background

JOB = "import"
Files = Sequence[UploadedFile | Path]


class Unconfirmed(NamedTuple):
    """An import that waits for the user to say which column is which."""

    files: Files
    table: ColumnsNeeded


def start_import(course: Course, files: Files, columns: Mapping[str, str] | None = None) -> None:
    """The job's result is an `ImportReport` or `Unconfirmed`. Uploads are on disk only while it runs."""

    def work(progress: Progress) -> ImportReport | Unconfirmed:
        with tempfile.TemporaryDirectory(prefix="kcdash-", ignore_cleanup_errors=True) as folder:
            paths = [_on_disk(file, Path(folder, str(number))) for number, file in enumerate(files)]
            try:
                return course.import_files(paths, columns=columns, progress=progress)
            except ColumnsNeeded as table:
                return Unconfirmed(files, table.with_traceback(None))

    background.start(course, JOB, "Importing", work)


def start_local_import(course: Course, typed: str) -> None:
    if not is_local():
        raise KcdashError(
            "Files on the server can be imported only while the app listens on this machine alone."
        )
    # Windows puts quotes around a copied path.
    start_import(course, [Path(typed.strip().strip("\"'")).expanduser()])


def is_local() -> bool:
    """Whether only this machine can reach the app, so that its files are the user's own."""
    address = st.get_option("server.address")
    with suppress(ValueError):
        return ipaddress.ip_address(address).is_loopback
    return address == "localhost"


def _on_disk(file: UploadedFile | Path, folder: Path) -> Path:
    if isinstance(file, Path):
        return file
    folder.mkdir()
    path = folder / plain_file_name(file.name)
    path.write_bytes(file.getvalue())
    return path
