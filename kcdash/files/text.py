"""Bytes as text."""

from functools import partial
from typing import BinaryIO

from bs4 import UnicodeDammit

_read = partial(UnicodeDammit, user_encodings=["utf-8", "cp1252", "latin-1"])
_STRETCH_BYTES = 1 << 20


def decode(data: bytes) -> str:
    return _read(data).unicode_markup or ""


def stretch(stream: BinaryIO, size: int = _STRETCH_BYTES) -> bytes:
    """About that many bytes, never ending inside a letter."""
    data = bytearray(stream.read(size))
    while not data[-2:].isascii() and (pair := stream.read(2)):
        data += pair
    return bytes(data)


def encoding_of(stream: BinaryIO) -> str:
    """For a file too large to decode at once: the encoding of its first stretch that is not ASCII."""
    telling = next((data for data in iter(partial(stretch, stream), b"") if not data.isascii()), b" ")
    return _read(telling).original_encoding or "utf-8"
