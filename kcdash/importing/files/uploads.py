"""The files that a user gave, with zips flattened."""

import lzma
import tempfile
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath

from kcdash.errors import KcdashError
from kcdash.importing.files.input_file import InputFile
from kcdash.importing.files.text import checked_encoding
from kcdash.progress import Progress, silent

MAX_FILE_GB = 20
MAX_UNPACKED_GB = 20
MAX_ENTRIES = 50_000
MAX_NESTING = 3
ZIP_ERRORS = (
    zipfile.BadZipFile,
    zlib.error,
    lzma.LZMAError,
    EOFError,
    NotImplementedError,
    ValueError,
    OSError,
)

_OFFICE_ENTRIES = {"[Content_Types].xml", "mimetype"}
_LITTER = {"__MACOSX", ".DS_Store", "Thumbs.db", "desktop.ini"}


@contextmanager
def unpack(paths: Iterable[Path], progress: Progress = silent) -> Iterator[list[InputFile]]:
    """Entries go to a private folder under numbers, so a name in a zip never decides where bytes land."""
    with tempfile.TemporaryDirectory(prefix="kcdash-", ignore_cleanup_errors=True) as folder:
        unpacker = _Unpacker(Path(folder), progress)
        given = [single_file(Path(path), given=number) for number, path in enumerate(paths)]
        yield [member for source in given for member in unpacker.flatten(source)]


def single_file(path: Path, encoding: str | None = None, *, given: int = 0) -> InputFile:
    """A file as the user gave it, whether or not it is a zip."""
    if not path.is_file():
        reason = "is a folder. Give the files in it, or a zip of it" if path.is_dir() else "does not exist"
        raise KcdashError(f"{path} {reason}.")
    source = InputFile(path.name, None, path, given, encoding and checked_encoding(encoding))
    if not source.size:
        raise KcdashError(f"{source.name} is empty.")
    if source.size > MAX_FILE_GB * 10**9:
        raise KcdashError(f"{source.name} is over the limit of {MAX_FILE_GB} GB.")
    return source


class _Unpacker:
    def __init__(self, folder: Path, progress: Progress) -> None:
        self._folder = folder
        self._progress = progress
        self._entries = self._declared = self._written = 0

    def flatten(self, source: InputFile, depth: int = 0) -> list[InputFile]:
        if source.head(4) not in (b"PK\x03\x04", b"PK\x05\x06"):
            return [source]
        if depth == MAX_NESTING:
            raise KcdashError(f"{source.name} is a zip inside {MAX_NESTING} others. Unpack it first.")
        with _reading(source):
            archive = zipfile.ZipFile(source.path)
        with archive:
            entries = [entry for entry in archive.infolist() if _is_wanted(entry)]
            first = self._entries
            self._admit(source, entries)
            if _OFFICE_ENTRIES & set(archive.namelist()):
                return [source]
            members = [self._extract(source, archive, entry, n) for n, entry in enumerate(entries, first)]
        if not members:
            raise KcdashError(f"{source.name} holds no files.")
        return [inner for member in members for inner in self.flatten(member, depth + 1)]

    def _admit(self, source: InputFile, entries: list[zipfile.ZipInfo]) -> None:
        # zipfile never reads past an entry's declared size, so the declared sizes can be trusted.
        self._entries += len(entries)
        self._declared += sum(entry.file_size for entry in entries)
        if self._entries > MAX_ENTRIES:
            raise KcdashError(f"{source.name} holds more than the limit of {MAX_ENTRIES:,} files.")
        if self._declared > MAX_UNPACKED_GB * 10**9:
            raise KcdashError(f"{source.name} unpacks to more than the limit of {MAX_UNPACKED_GB} GB.")
        if any(entry.flag_bits & 1 for entry in entries):
            raise KcdashError(f"{source.name} is protected by a password. Unpack it first.")

    def _extract(
        self, source: InputFile, archive: zipfile.ZipFile, entry: zipfile.ZipInfo, number: int
    ) -> InputFile:
        path = self._folder / str(number)
        with path.open("wb") as target:
            for block in _blocks(source, archive, entry):
                self._written += target.write(block)
                self._progress(self._written / self._declared, f"Unpacking {source.name}")
        return InputFile(_posix_name(entry), source.name, path, source.given)


def _blocks(source: InputFile, archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> Iterator[bytes]:
    with _reading(source), archive.open(entry) as stream:
        while block := stream.read(1 << 22):
            yield block


@contextmanager
def _reading(source: InputFile) -> Iterator[None]:
    try:
        yield
    except NotImplementedError as error:
        raise KcdashError(
            f"{source.name} is packed in a way that kcdash cannot read. Unpack it first."
        ) from error
    except ZIP_ERRORS as error:
        raise KcdashError(f"{source.name} is damaged or was cut short. Download it again.") from error


def _posix_name(entry: zipfile.ZipInfo) -> str:
    return entry.filename.replace("\\", "/")


def _is_wanted(entry: zipfile.ZipInfo) -> bool:
    name = _posix_name(entry)
    return not name.endswith("/") and _LITTER.isdisjoint(PurePosixPath(name).parts)
