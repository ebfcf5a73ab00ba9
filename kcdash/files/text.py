"""Bytes as text."""

from functools import partial
from itertools import takewhile
from typing import BinaryIO

from bs4 import UnicodeDammit

_read = partial(UnicodeDammit, user_encodings=["utf-8", "cp1252"])
_BLOCK_BYTES = 1 << 20


def decode(data: bytes) -> str:
    return _read(data).unicode_markup or ""


def encoding_of(stream: BinaryIO) -> str:
    """For a file too large to decode at once: the encoding of its first stretch that is not ASCII."""
    blocks = iter(partial(stream.read, _BLOCK_BYTES), b"")
    stretch = next((block for block in blocks if not block.isascii()), b" ")
    last_letter = takewhile(lambda pair: not pair.isascii(), iter(partial(stream.read, 2), b""))
    return _read(stretch + b"".join(last_letter)).original_encoding or "utf-8"
