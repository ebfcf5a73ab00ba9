"""The bitmaps inside a Flash file, after Adobe's SWF File Format Specification, version 19."""

import lzma
import struct
import zlib
from collections.abc import Iterator
from contextlib import suppress

from PIL import Image

from kcdash.content.images import MOST_PIXELS, TOO_LARGE, encode, open_picture
from kcdash.errors import KcdashError

MOST_BYTES = 100 * 2**20
MOST_PICTURES = 4
SMALLEST_SIDE = 24  # anything smaller is a button or a fill pattern
MOST_TAGS = 1_000_000

END, JPEG_WITHOUT_TABLES, JPEG_TABLES, JPEG, JPEG_ALPHA, JPEG_DEBLOCKED = 0, 6, 8, 21, 35, 90
LOSSLESS, LOSSLESS_ALPHA = 20, 36
BITMAP_TAGS = (JPEG_WITHOUT_TABLES, JPEG, JPEG_ALPHA, JPEG_DEBLOCKED, LOSSLESS, LOSSLESS_ALPHA)
_DAMAGE = (zlib.error, lzma.LZMAError, struct.error, ValueError, IndexError)


def is_flash(data: bytes) -> bool:
    return data[:3] in (b"FWS", b"CWS", b"ZWS")


def bitmaps(data: bytes) -> list[bytes]:
    """The richest few bitmaps as PNG, in the file's order. An error's message is a reason."""
    try:
        tags = [tag for tag in _tags(_body(data)) if tag[0] in (*BITMAP_TAGS, JPEG_TABLES)]
    except _DAMAGE:
        raise KcdashError("it is a damaged Flash file") from None
    tables = next((body for code, body in tags if code == JPEG_TABLES), b"")
    candidates = [index for index, (code, _) in enumerate(tags) if code != JPEG_TABLES]
    pictures: dict[int, bytes] = {}
    for index in sorted(candidates, key=lambda index: -len(tags[index][1]))[: 2 * MOST_PICTURES]:
        with suppress(*_DAMAGE):
            picture = _decode(*tags[index], tables)
            if min(picture.size) >= SMALLEST_SIDE and len(pictures) < MOST_PICTURES:
                pictures[index] = encode(picture, "PNG")[1]
    if not pictures:
        raise KcdashError("it is a Flash animation with no bitmap in it")
    return [pictures[index] for index in sorted(pictures)]


def _body(data: bytes) -> bytes:
    if data[:3] == b"CWS":
        body = zlib.decompressobj().decompress(data[8:], MOST_BYTES + 1)
    elif data[:3] == b"ZWS":
        unknown_size = b"\xff" * 8
        stream = lzma.LZMADecompressor(lzma.FORMAT_ALONE, memlimit=2 * MOST_BYTES)
        declared = int.from_bytes(data[4:8], "little") - 8
        body = stream.decompress(data[12:17] + unknown_size + data[17:], min(declared, MOST_BYTES + 1))
    else:
        body = data[8:]
    if len(body) > MOST_BYTES:
        raise KcdashError(f"it expands to more than {MOST_BYTES // 2**20} MB")
    return body


def _tags(body: bytes) -> Iterator[tuple[int, bytes]]:
    stage_bits = 5 + 4 * (body[0] >> 3)
    at = (stage_bits + 7) // 8 + 4  # past the stage size, frame rate and frame count
    for _ in range(MOST_TAGS):
        code, length = divmod(int.from_bytes(body[at : at + 2], "little"), 64)
        at += 2
        if code == END:
            return
        if length == 63:
            (length,) = struct.unpack_from("<I", body, at)
            at += 4
        yield code, body[at : at + length]
        at += length


def _decode(code: int, body: bytes, tables: bytes) -> Image.Image:
    if code in (LOSSLESS, LOSSLESS_ALPHA):
        return _lossless(body, has_alpha=code == LOSSLESS_ALPHA)
    if code in (JPEG_WITHOUT_TABLES, JPEG):
        return _jpeg((tables if code == JPEG_WITHOUT_TABLES else b"") + body[2:])
    start = 6 if code == JPEG_ALPHA else 8
    end = start + struct.unpack_from("<I", body, 2)[0]
    picture = _jpeg(body[start:end])
    if body[end:]:
        alpha = zlib.decompressobj().decompress(body[end:], picture.width * picture.height)
        picture = picture.convert("RGB")
        picture.putalpha(Image.frombytes("L", picture.size, alpha))
    return picture


def _jpeg(data: bytes) -> Image.Image:
    # Flash leaves an end marker and a start marker before the picture, or between it and its tables.
    return open_picture(data.replace(b"\xff\xd9\xff\xd8", b"") if data[:1] == b"\xff" else data)


def _lossless(body: bytes, *, has_alpha: bool) -> Image.Image:
    kind, width, height = struct.unpack_from("<BHH", body, 2)
    if not 0 < width * height <= MOST_PIXELS:
        raise KcdashError(TOO_LARGE)
    size, paletted = (width, height), kind == 3
    depth = 1 if paletted else 2 if kind == 4 else 4
    stride = (width * depth + 3) // 4 * 4
    colours = (body[7] + 1) * (4 if has_alpha else 3) if paletted else 0
    pixels = zlib.decompressobj().decompress(body[7 + paletted :], colours + stride * height)
    if paletted:
        picture = Image.frombytes("P", size, pixels[colours:], "raw", "P", stride)
        picture.putpalette(pixels[:colours], "RGBA" if has_alpha else "RGB")
        return picture
    if depth == 2:
        # Big-endian, five bits a colour: reversing every byte gives Pillow's order, turned half round.
        turned = Image.frombytes("RGB", (stride // 2, height), pixels[::-1], "raw", "BGR;15")
        return turned.rotate(180).crop((0, 0, width, height))
    if has_alpha:
        premultiplied = Image.frombytes("RGBA", size, pixels, "raw", "ARGB")
        return Image.frombytes("RGBa", size, premultiplied.tobytes()).convert("RGBA")
    return Image.frombytes("RGB", size, pixels, "raw", "XRGB")
