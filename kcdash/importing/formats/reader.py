"""What a format's reader is, and what it is given."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Any, TypeVar

from kcdash.content.markup import FindMedia
from kcdash.errors import KcdashError
from kcdash.importing.files.input_file import InputFile
from kcdash.importing.files.media import MediaFiles
from kcdash.importing.files.tables import TableFile
from kcdash.importing.formats.contents import Contents
from kcdash.progress import Progress

T = TypeVar("T")
QUESTION_CONTENT = "question content"
PLAIN_TABLE = (-1,)  # the lowest `Reader.merit`
TEXT_SUFFIXES = {".txt", ".csv", ".tsv", ".tab"}
_MARKUP_OR_JSON = re.compile(r'\s*(<[?!a-zA-Z]|\{\s*"|\[\s*\{)')


class Upload:
    """All the files of one import, with zips flattened, and what the user said about them."""

    def __init__(
        self, files: Sequence[InputFile], columns: Mapping[str, str | None] | None, as_questions: bool
    ) -> None:
        self.files = files
        self.columns = columns  # this and `as_questions` are as `read_files` takes them
        self.as_questions = as_questions
        self.media = MediaFiles(files)
        self._tables: dict[InputFile, TableFile | None] = {}
        self._shared: dict[Callable[[Upload], Any], Any] = {}

    def table(self, file: InputFile) -> TableFile | None:
        """The file's header and first rows. None for media, markup and whatever else cannot be a table."""
        if file not in self._tables:
            self._tables[file] = _open_table(file)
        return self._tables[file]

    def media_beside(self, file: InputFile) -> FindMedia:
        """Finds the pictures and recordings that links in this file point to."""
        return lambda kind, link, alt: self.media.parts(kind, link, alt, file)

    def once(self, compute: Callable[["Upload"], T]) -> T:
        """`compute(self)`, kept for this import. For formats whose files refer to each other."""
        if compute not in self._shared:
            self._shared[compute] = compute(self)
        return self._shared[compute]


@dataclass(frozen=True)
class Reader:
    """One format. `recognises` sees every file that no earlier reader took, so it reads only beginnings."""

    kind: str  # what the user is told that such a file is
    recognises: Callable[[InputFile, Upload], bool]
    read: Callable[[InputFile, Upload, Progress], Contents]
    # Where formats give a question under one id, the highest rank wins. Copies made by a program rank lower.
    question_rank: int = 0
    # For formats whose files repeat each other's responses: of all such files, only the best are read.
    merit: Callable[[InputFile, Upload], tuple[int, ...]] | None = None


def table_reader(
    kind: str,
    recognises: Callable[[TableFile, Upload], bool],
    read: Callable[[TableFile, Upload, Progress], Contents],
    merit: Callable[[TableFile], tuple[int, ...]] | None = None,
) -> Reader:
    """A reader whose functions are given the file as a table, from text or from a workbook."""

    def opened(file: InputFile, upload: Upload) -> TableFile:
        table = upload.table(file)
        assert table is not None  # only a table is recognised
        return table

    return Reader(
        kind,
        lambda file, upload: upload.table(file) is not None and recognises(opened(file, upload), upload),
        lambda file, upload, progress: read(opened(file, upload), upload, progress),
        merit=None if merit is None else lambda file, upload: merit(opened(file, upload)),
    )


def _open_table(file: InputFile) -> TableFile | None:
    """A file that the user chose and that ought to be a table gets its fault named. One in a zip does not."""
    named_as_text = PurePosixPath(file.name).suffix.lower() in TEXT_SUFFIXES
    if file.is_workbook or (named_as_text and file.is_binary):
        try:
            return TableFile(file)
        except KcdashError:
            if file.archive is None:
                raise
            return None
    if not file.size or file.is_binary or _MARKUP_OR_JSON.match(file.beginning(256)):
        return None
    return TableFile(file)
