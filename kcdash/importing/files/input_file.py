"""One file of an import: its bytes, and its text."""

import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from kcdash.content.xml import Element, parse_xml
from kcdash.errors import KcdashError
from kcdash.importing.files.text import EncodingNeeded, Guess, guess_encoding, stretch

MAX_IN_MEMORY_MB = 500
MAX_QUESTION_FILE_MB = 100
_CONTROL_CHARACTERS = re.compile(r"[\x00-\x08\x0e-\x19]")
_FIRST_TAG = re.compile(r"<([A-Za-z_][\w:]*)")
_COMMENTS_AND_ENTITIES = re.compile(r"<!--.*?(-->|$)|<!ENTITY[^>]*>", re.DOTALL)


@dataclass(frozen=True)
class InputFile:
    name: str  # the posix path inside its zip, or the file name
    archive: str | None  # the name of the zip that holds it
    path: Path
    given: int = 0  # which of the user's files it is, or came in
    stated_encoding: str | None = None  # the user's word, which holds unless the file is plainly Unicode

    @property
    def size(self) -> int:
        return self.path.stat().st_size

    def head(self, size: int) -> bytes:
        with self.path.open("rb") as stream:
            return stream.read(size)

    def check_size(self, limit_mb: int = MAX_IN_MEMORY_MB) -> None:
        if self.size > limit_mb * 10**6:
            raise KcdashError(f"{self.name} is over the limit of {limit_mb} MB for a file of its kind.")

    def read_bytes(self, limit_mb: int = MAX_IN_MEMORY_MB) -> bytes:
        self.check_size(limit_mb)
        return self.path.read_bytes()

    def beginning(self, size: int = 1 << 16) -> str:
        """About that many bytes as text, by which to recognise a format. Empty for a binary file."""
        return "" if self.is_binary else self._skim(size)

    @cached_property
    def is_binary(self) -> bool:
        text = self._skim(2048)
        return len(_CONTROL_CHARACTERS.findall(text)) > len(text) / 100

    @property
    def is_workbook(self) -> bool:
        return self.head(4) in (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")

    @cached_property
    def root_name(self) -> str:
        """The first element's name. Empty unless the file begins as XML does."""
        text = self.beginning().lstrip()
        found = _FIRST_TAG.search(_COMMENTS_AND_ENTITIES.sub("", text)) if text.startswith("<") else None
        return found[1] if found else ""

    def read_xml(self) -> tuple[Element, list[str]]:
        """The root element, and a note if the file is damaged."""
        root, well_formed = parse_xml(self.read_bytes(MAX_QUESTION_FILE_MB), self.name)
        notes = [] if well_formed else [f"{self.name} is damaged, so some of its questions may be missing."]
        return root, notes

    def read_text(self, limit_mb: int = MAX_IN_MEMORY_MB) -> str:
        self.check_encoding()
        try:
            return self.read_bytes(limit_mb).decode(self.encoding).removeprefix("\ufeff")
        except UnicodeError as error:
            raise self.undecodable() from error

    @property
    def encoding(self) -> str:
        """The stated or else the likeliest one. Call `check_encoding` before keeping any text."""
        likeliest = self._guess.encodings[0]
        return likeliest if likeliest.startswith("utf") else self.stated_encoding or likeliest

    def check_encoding(self) -> None:
        if not self._guess.sure and self.stated_encoding is None:
            raise EncodingNeeded(self.name, self._guess, "is not UTF-8, and its text encoding is unclear")

    def undecodable(self) -> KcdashError:
        """The error for bytes that the encoding cannot read."""
        if self._guess.encodings[0].startswith("utf"):
            return KcdashError(f"{self.name} mixes text encodings or was cut short. Save it again as UTF-8.")
        return EncodingNeeded(self.name, self._guess, f"cannot be read in the text encoding {self.encoding}")

    @cached_property
    def _guess(self) -> Guess:
        with self.path.open("rb") as stream:
            guess = guess_encoding(stream)
        # Only a file that may need asking about keeps its sample, since a zip can hold many pictures.
        return guess._replace(sample=b"") if guess.encodings[0].startswith("utf") else guess

    def _skim(self, size: int) -> str:
        likeliest = self._guess.encodings[0]
        # A wrongly stated UTF-16 would turn even the header into nonsense, and hide what kind of file it is.
        encoding = likeliest if self.encoding.startswith("utf") else self.encoding
        with self.path.open("rb") as stream:
            return stretch(stream, size).decode(encoding, errors="replace").removeprefix("\ufeff")
