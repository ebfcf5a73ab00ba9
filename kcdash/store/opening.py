"""Opening a course's file, and saying in plain words why it cannot be used."""

import os
import shutil
import tempfile
import time
from functools import lru_cache
from pathlib import Path
from typing import Any

import duckdb

from kcdash.errors import KcdashError
from kcdash.store import migrations

CONFIG: dict[str, Any] = {
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "memory_limit": "1GB",
}
WAIT_SECONDS = 30.0
RETRY_SECONDS = 0.02

# DuckDB's own words, which unlike the system's are the same in every language.
_LOCKED = ("Could not set lock", "File is already open in", "used by another process")
_DAMAGED = ("not a valid DuckDB database", "Corrupt database file", "Could not read enough bytes")
_DISK_FULL = ("No space left", "not enough space", "File too large", "Disk quota exceeded")
_OUT_OF_MEMORY = ("failed to pin block", "could not allocate block")
_FORBIDDEN = ("Permission denied", "Read-only file system", "Access is denied")


def connect(path: Path, *, create: bool) -> tuple[duckdb.DuckDBPyConnection, bool]:
    """The course in the current format, and whether it can only be read."""
    is_new = not path.is_file()
    if is_new and not create:
        raise KcdashError(f"There is no course at {path}. Import some files to create it.")
    # DuckDB writes its journal beside the file.
    read_only = not is_new and not (os.access(path, os.W_OK) and os.access(path.parent, os.W_OK))
    try:
        if not read_only:
            return _migrated(path, path.name), False
        database = _wait_for(path, read_only=True)
        if migrations.is_current(database):
            return database, True
        database.close()
        return _wait_for(_migrated_copy(path, path.stat().st_mtime_ns)[0], read_only=True), True
    except duckdb.Error as error:
        if is_new and not _says(error, _LOCKED):
            path.unlink(missing_ok=True)  # a full disk leaves a stub that would read as damaged
        raise explained(error, path) from error


def concerns_the_file(error: duckdb.Error) -> bool:
    """False for a fault in a query, which is kcdash's own."""
    kinds = (
        *(duckdb.IOException, duckdb.FatalException, duckdb.SerializationException),
        *(duckdb.TransactionException, duckdb.OutOfMemoryException),
    )
    return isinstance(error, kinds) or _says(error, _DAMAGED)


def explained(error: duckdb.Error, path: Path) -> KcdashError:
    name, reason = path.name, str(error).splitlines()[0]
    if _says(error, _LOCKED):
        return KcdashError(f"Another program is using {name}. Try again when it has finished.")
    if _says(error, _DISK_FULL):
        return KcdashError(f"The disk is full, so {name} was not changed. Free some space and try again.")
    if _says(error, _FORBIDDEN):
        if path.exists() and not os.access(path, os.R_OK):
            return KcdashError(f"{name} cannot be read. Check its permissions.")
        return not_writable(path)
    if _says(error, _DAMAGED) or isinstance(error, duckdb.SerializationException):
        return KcdashError(f"{name} is damaged or is not a kcdash course ({reason}).")
    if isinstance(error, duckdb.OutOfMemoryException) or _says(error, _OUT_OF_MEMORY):
        return KcdashError(f"That needed too much memory, so {name} was not changed. Try less at a time.")
    return KcdashError(f"{name} could not be read or written ({reason}).")


def not_writable(path: Path) -> KcdashError:
    return KcdashError(
        f"{path.name} cannot be written to. Check the permissions of the file and its folder, or use a copy."
    )


def _migrated(path: Path, name: str) -> duckdb.DuckDBPyConnection:
    database = _wait_for(path, read_only=False)
    try:
        migrations.migrate(database, name)
    except BaseException:
        database.close()
        raise
    return database


@lru_cache(maxsize=8)
def _migrated_copy(path: Path, changed_at: int) -> tuple[Path, tempfile.TemporaryDirectory]:
    """For a read-only course of another format. The folder is private, and goes when the program ends."""
    folder = tempfile.TemporaryDirectory(prefix="kcdash-", ignore_cleanup_errors=True)
    for original in (path, Path(f"{path}.wal")):
        if original.exists():
            shutil.copyfile(original, Path(folder.name, original.name))
    copy = Path(folder.name, path.name)
    _migrated(copy, path.name).close()
    return copy, folder


def _wait_for(path: Path, *, read_only: bool) -> duckdb.DuckDBPyConnection:
    # The prefix stops DuckDB from opening a CSV or JSON file as a database in memory. Left to itself, DuckDB
    # would put that prefix in the path of its temporary folder too.
    config = {**CONFIG, "temp_directory": f"{path}.tmp"}
    deadline = time.monotonic() + WAIT_SECONDS
    while True:
        try:
            return duckdb.connect(f"duckdb:{path}", read_only=read_only, config=config)
        except duckdb.Error as error:
            if not _says(error, _LOCKED) or time.monotonic() > deadline:
                raise
            time.sleep(RETRY_SECONDS)


def _says(error: duckdb.Error, signs: tuple[str, ...]) -> bool:
    return any(sign in str(error) for sign in signs)
