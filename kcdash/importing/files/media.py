"""Finding the files that questions point to among those uploaded. No address is ever fetched."""

import posixpath
import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from itertools import takewhile
from urllib.parse import unquote

from kcdash.content import flash, images, speech
from kcdash.content.markup import Kind
from kcdash.digest import digest
from kcdash.domain.question import Part, Passage
from kcdash.errors import KcdashError
from kcdash.importing.files.input_file import InputFile

MOST_BYTES = 200 * 2**20

# DataShop's generator renames `x.png` to `x_<md5><size>.png`.
_GENERATED_SUFFIX = re.compile(r"_[0-9a-f]{32}\d+(?=\.\w+$)")


class MediaFiles:
    """The uploaded files, and the pictures and recordings taken from them so far."""

    def __init__(self, sources: Sequence[InputFile]) -> None:
        self.stored: dict[str, bytes] = {}
        self.used: list[InputFile] = []
        self.notes: list[str] = []
        self._keys: dict[tuple[Kind, int], list[str]] = {}
        self._by_name: dict[str, list[InputFile]] = defaultdict(list)
        for source in sources:
            name = _folders(source.name)[-1]
            for spelling in {name, _GENERATED_SUFFIX.sub("", name)}:
                self._by_name[spelling].append(source)

    def parts(self, kind: Kind, link: str, alt: str, beside: InputFile) -> Passage:
        """What a link in the file `beside` shows: several pictures for Flash, no media if it is missing."""
        if embedded := images.embedded_bytes(link):
            link = f"embedded in {posixpath.basename(beside.name)}"
            keys = self._store(kind, embedded, f"A file {link}")
        else:
            source = self._find(link, beside)
            keys = self._take(kind, source) if source else []
        return tuple(Part(kind, alt, key, link) for key in keys) or (Part(kind, alt, None, link),)

    def _find(self, link: str, beside: InputFile) -> InputFile | None:
        path = re.split(r"[?#]", link)[0]
        for spelling in (link, unquote(path)):
            wanted = _folders(spelling)
            if candidates := self._by_name.get(wanted[-1]):
                break
        else:
            return None
        exact = _folders(posixpath.normpath(posixpath.join(posixpath.dirname(beside.name), *wanted)))

        def fit(source: InputFile) -> tuple[bool, int, bool, int]:
            folders = _folders(source.name)
            return (
                folders == exact,
                _in_common(folders[::-1], wanted[::-1]),
                source.archive == beside.archive,
                _in_common(folders, _folders(beside.name)),
            )

        best = max(map(fit, candidates))
        found = [source for source in candidates if fit(source) == best]
        return found[0] if len(found) == 1 else None

    def _take(self, kind: Kind, source: InputFile) -> list[str]:
        if (kind, id(source)) not in self._keys:
            self.used.append(source)
            if source.size > MOST_BYTES:
                self.notes.append(f"{source.name} was left out: it is larger than {MOST_BYTES // 2**20} MB.")
                self._keys[kind, id(source)] = []
            else:
                self._keys[kind, id(source)] = self._store(kind, source.read_bytes(), source.name)
        return self._keys[kind, id(source)]

    def _store(self, kind: Kind, data: bytes, name: str) -> list[str]:
        try:
            if kind == "audio":
                speech.check(data)
                files = [data]
            else:
                files = flash.bitmaps(data) if flash.is_flash(data) else [images.for_model(data)[1]]
        except KcdashError as reason:
            self.notes.append(f"{name} was left out: {str(reason).rstrip('.')}.")
            return []
        # Keyed by the upload, so that another version of an encoder never makes a question look new.
        found = {digest(data, number): file for number, file in enumerate(files)}
        self.stored |= found
        return list(found)


def _folders(path: str) -> list[str]:
    """Windows and macOS ignore case and how accents are composed, so authors' links do too."""
    return unicodedata.normalize("NFC", path).strip().casefold().replace("\\", "/").split("/")


def _in_common(first: list[str], second: list[str]) -> int:
    return len(list(takewhile(lambda pair: pair[0] == pair[1], zip(first, second, strict=False))))
