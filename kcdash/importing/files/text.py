"""Bytes as text. chardet finds the encoding, and where it is unsure the user is asked."""

import codecs
import io
import re
from functools import partial
from itertools import chain, islice
from typing import BinaryIO, NamedTuple

import chardet

from kcdash.errors import KcdashError

# What spreadsheets save in, with the languages of each.
ENCODINGS = {
    "utf-8": "Unicode",
    "cp1252": "Western European",
    "mac-roman": "Western European, from an older Mac",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "cp1253": "Greek",
    "cp1254": "Turkish",
    "cp1255": "Hebrew",
    "cp1256": "Arabic",
    "cp1257": "Baltic",
    "cp874": "Thai",
    "gb18030": "Simplified Chinese, GBK",
    "big5hkscs": "Traditional Chinese, Big5",
    "cp932": "Japanese, Shift-JIS",
    "euc_jis_2004": "Japanese, EUC-JP",
    "cp949": "Korean",
}
_OTHER_UNICODE = ("utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
_STRETCH_BYTES = 1 << 18
_STRETCHES_SAMPLED = 8
_CELL = re.compile(rb'[^\t\r\n,;"]+')
# chardet's confidence is low on a few words even when it is right, so its lead counts for as much.
_LEAST_CONFIDENCE, _LEAST_LEAD, _LEAST_WESTERN_LEAD = 0.1, 3, 1.1
# Past this share of cells that are valid UTF-8, it is no chance: the file mixes encodings.
_MOST_UTF_8 = 0.2
_EXCERPT = re.compile(r".{0,12}[^\x00-\x7f].{0,12}")
EXCERPTS = 4


class Guess(NamedTuple):
    encodings: list[str]  # the likeliest first
    sure: bool
    sample: bytes  # cells that are not ASCII, one a line


class EncodingNeeded(KcdashError):
    """The user must say in which encoding a file was saved."""

    def __init__(self, file: str, guess: Guess, reason: str) -> None:
        self.file = file
        # For each encoding that can read the sample in a way of its own, the likeliest first: a few excerpts.
        self.previews: dict[str, list[str]] = {}
        texts = set()
        for name in dict.fromkeys([*guess.encodings, *ENCODINGS]):
            text = guess.sample.decode(name, errors="replace")
            if name in ENCODINGS and "\ufffd" not in text and text not in texts:
                texts.add(text)
                self.previews[name] = [found[0] for found in islice(_EXCERPT.finditer(text), EXCERPTS)]
        super().__init__(f"{file} {reason}.")


def guess_encoding(stream: BinaryIO) -> Guess:
    """From the first cells that are not ASCII, however far in. Ids and numbers would only drown them."""
    first = stretch(stream, _STRETCH_BYTES)
    if b"\0" in first:  # UTF-16 or no text at all, and so not to be cut into cells
        sample = first
    else:
        stretches = chain([first], iter(partial(stretch, stream, _STRETCH_BYTES), b""))
        telling = islice((data for data in stretches if not data.isascii()), _STRETCHES_SAMPLED)
        lines = (line for data in telling for line in data.splitlines() if not line.isascii())
        cells = dict.fromkeys(cell for line in lines for cell in _CELL.findall(line))
        sample = b"".join(cell + b"\n" for cell in cells if not cell.isascii())
    found = chardet.detect_all(
        sample, ignore_threshold=True, include_encodings=[*ENCODINGS, *_OTHER_UNICODE], compat_names=False
    )
    confidence = {result["encoding"] or "utf-8": result["confidence"] for result in found}
    return Guess(list(confidence), _is_sure(sample, confidence), sample)


def _is_sure(sample: bytes, confidence: dict[str, float]) -> bool:
    """Whether the likeliest encoding clearly leads all those that give another text."""
    best = next(iter(confidence))
    if best.startswith("utf"):
        return True
    cells = sample.splitlines()
    if sum(cell.decode(errors="ignore").encode() == cell for cell in cells) > _MOST_UTF_8 * len(cells):
        return False
    text = sample.decode(best, errors="replace")
    rivals = {name: value for name, value in confidence.items() if sample.decode(name, "replace") != text}
    if text == sample.decode("cp1252", errors="replace"):
        # Excel's default in the West. It has too few special letters for a clear lead, least of all on Mac's.
        rivals.pop("mac-roman", None)
        return confidence[best] >= _LEAST_WESTERN_LEAD * max(rivals.values(), default=0)
    return confidence[best] >= max(_LEAST_CONFIDENCE, _LEAST_LEAD * max(rivals.values(), default=0))


def checked_encoding(name: str) -> str:
    """Python's own name for an encoding that the user gave."""
    try:
        b"a".decode(name, errors="replace")
    except (LookupError, ValueError):
        raise KcdashError(f'"{name}" is not a text encoding. Use one of {", ".join(ENCODINGS)}.') from None
    return codecs.lookup(name).name


def decode(data: bytes) -> str:
    """A short text of the user's own, such as a prompt, in its likeliest encoding."""
    return data.decode(guess_encoding(io.BytesIO(data)).encodings[0], errors="replace")


def stretch(stream: BinaryIO, size: int) -> bytes:
    """About that many bytes, never ending inside a letter."""
    data = bytearray(stream.read(size))
    while not data[-2:].isascii() and (pair := stream.read(2)):
        data += pair
    return bytes(data)
