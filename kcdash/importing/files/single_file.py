"""A file that the user gave alone, and that is read as it is."""

from pathlib import Path

from kcdash.errors import KcdashError
from kcdash.importing.files.input_file import InputFile
from kcdash.importing.files.text import checked_encoding


def single_file(path: Path, encoding: str | None = None) -> InputFile:
    if not path.is_file():
        raise KcdashError(f"{path} is not a file.")
    if not path.stat().st_size:
        raise KcdashError(f"{path.name} is empty.")
    return InputFile(path.name, None, path, stated_encoding=encoding and checked_encoding(encoding))
