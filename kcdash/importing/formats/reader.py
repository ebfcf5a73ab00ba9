"""What a format's reader is, what it is given, and what it returns."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import Any, NamedTuple, TypeVar

from kcdash.content.markup import FindMedia
from kcdash.domain.question import Question, RawKC
from kcdash.domain.quiz import Quiz
from kcdash.domain.step import Step
from kcdash.errors import KcdashError
from kcdash.importing.files.input_file import InputFile
from kcdash.importing.files.media import MediaFiles
from kcdash.importing.files.tables import TableFile
from kcdash.importing.formats.log import Log
from kcdash.progress import Progress

T = TypeVar("T")
QUESTION_CONTENT = "question content"
PLAIN_TABLE = (-1,)  # the lowest `Reader.merit`
TEXT_SUFFIXES = {".txt", ".csv", ".tsv", ".tab"}
_MARKUP_OR_JSON = re.compile(r'\s*(<[?!a-zA-Z]|\{\s*"|\[\s*\{)')


class KCRow(NamedTuple):
    step_id: str
    step: Step | None  # None in a file that has only Step IDs
    labels: dict[str, tuple[str, ...]]


@dataclass
class KCFile:
    name: str
    models: list[str]
    rows: list[KCRow]
    from_datashop: bool  # only DataShop's own export vouches for its Step IDs
    descriptions: dict[str, str] = field(default_factory=dict)  # by KC name


@dataclass
class Contents:
    """Any mix of responses, KC models, questions and raw KCs.

    A reader returns one for each file that it reads, and leaves `name` and `kinds` empty. `read_files` joins
    them into one for each file that the user gave, so a zip is one.
    """

    name: str = ""
    kinds: list[str] = field(default_factory=list)  # such as "student-step export"
    logs: list[Log] = field(default_factory=list)
    quizzes: list[Quiz] = field(default_factory=list)
    kc_files: list[KCFile] = field(default_factory=list)
    questions: list[Question] = field(default_factory=list)
    media: dict[str, bytes] = field(default_factory=dict)  # by `Part.media`: all that the questions show
    raw_kcs: dict[str, list[RawKC]] = field(default_factory=dict)  # by question id
    notes: list[str] = field(default_factory=list)  # what was left out, merged or assumed
    # For each plain table of responses, by its name: the column that was used for each role.
    columns: dict[str, dict[str, str]] = field(default_factory=dict)
    digest: str = ""  # of the file's bytes, if it has `columns`

    @property
    def is_empty(self) -> bool:
        """True for a picture that another file's question shows, or an export that was not needed."""
        return not (self.logs or self.quizzes or self.kc_files or self.questions or self.raw_kcs)

    def add_kind(self, kind: str) -> None:
        if kind not in self.kinds:
            self.kinds.append(kind)

    def extend(self, other: "Contents") -> None:
        self.logs += other.logs
        self.quizzes += other.quizzes
        self.kc_files += other.kc_files
        self.questions += other.questions
        self.media |= other.media
        self.raw_kcs |= other.raw_kcs
        self.notes += other.notes
        self.columns |= other.columns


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
