"""Writing a file whole or not at all."""

import re
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from kcdash.errors import KcdashError


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A temporary file that replaces `path` only if the block succeeds. Refuses to replace a course."""
    path = path.expanduser().resolve()
    if path.exists() and not path.is_file():
        raise KcdashError(f"{path} is not an ordinary file. Give a file name to write to.")
    if path.name.lower().endswith((".duckdb", ".wal")) or _is_database(path):
        raise KcdashError(f"{path.name} is a course file, or named like one. Choose another name.")
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".kcdash-{uuid.uuid4().hex[:12]}.part")
    try:
        yield draft
        draft.replace(path)
    except OSError as error:
        raise KcdashError(f"{path} could not be written: {error.strerror or error}.") from error
    finally:
        draft.unlink(missing_ok=True)


def plain_file_name(name: str) -> str:
    """Without folders, and without what Windows forbids."""
    return (
        re.sub(r'[\x00-\x1f<>:"/\\|?*]', "_", name).encode()[-200:].decode(errors="ignore").strip(". ")
        or "file"
    )


def _is_database(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as stream:
        return stream.read(12)[8:] == b"DUCK"
