"""Pictures in whatever format they really are, as the PNG or JPEG that models and browsers take."""

import base64
import io
import re
from urllib.parse import unquote_to_bytes

from lxml import etree
from PIL import Image, ImageOps

from kcdash.content.xml import parse_xml
from kcdash.errors import KcdashError

LONGEST_SIDE = 1280
MOST_PIXELS = 50_000_000
TOO_LARGE = f"it has more than {MOST_PIXELS // 10**6} million pixels"
# Not every format of Pillow's, since it hands some to outside programs.
FORMATS = ("PNG", "JPEG", "GIF", "WEBP", "BMP", "TIFF", "AVIF", "JPEG2000", "ICO", "PPM")
_MIME_TYPES = {"PNG": "image/png", "JPEG": "image/jpeg"}
_ORIENTATION = 0x0112


def for_model(data: bytes) -> tuple[str, bytes]:
    """The type and bytes of a picture that is upright, opaque and no longer than `LONGEST_SIDE`."""
    if re.match(rb"(\xef\xbb\xbf)?\s*<", data) and b"<svg" in data:
        data = _draw_svg(data)
    picture = open_picture(data)
    if (
        picture.format in _MIME_TYPES
        and picture.mode in ("RGB", "L")
        and not picture.has_transparency_data
        and max(picture.size) <= LONGEST_SIDE
        and picture.getexif().get(_ORIENTATION, 1) == 1
    ):
        return _MIME_TYPES[picture.format], data
    return encode(ImageOps.exif_transpose(picture), "JPEG" if picture.format in ("JPEG", "MPO") else "PNG")


def open_picture(data: bytes) -> Image.Image:
    """Decode a picture. The error's message is a reason, to follow the file's name."""
    try:
        picture = Image.open(io.BytesIO(data), formats=FORMATS)
        if picture.width * picture.height > MOST_PIXELS:
            raise KcdashError(TOO_LARGE)
        picture.load()
    except Image.DecompressionBombError:
        raise KcdashError(TOO_LARGE) from None
    except (OSError, ValueError, SyntaxError, EOFError):
        raise KcdashError("it is damaged or is not a picture") from None
    return picture


def encode(picture: Image.Image, file_format: str) -> tuple[str, bytes]:
    """Scaled, and laid on white: black lines on a clear ground would vanish for a model and in the dark."""
    if picture.mode.startswith("I;16"):
        picture = picture.convert("I").point(lambda level: level / 256)
    picture = picture.convert("RGBA" if picture.has_transparency_data else "RGB")
    picture.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
    flat = Image.new("RGB", picture.size, "white")
    flat.paste(picture, mask=picture if picture.mode == "RGBA" else None)
    buffer = io.BytesIO()
    flat.save(buffer, file_format, quality=90, compress_level=3)
    return _MIME_TYPES[file_format], buffer.getvalue()


def _draw_svg(data: bytes) -> bytes:
    import resvg_py

    root, _ = parse_xml(data, "it")
    for element in root.iter(etree.Element):
        for name, link in element.items():
            if not name.endswith("href") or link.startswith("#"):
                continue
            # The renderer would read any other link from this machine's disk.
            if not _is_sound_bitmap(link):
                del element.attrib[name]
    try:
        svg = etree.tostring(root, encoding="unicode")
        return bytes(resvg_py.svg_to_bytes(svg, width=LONGEST_SIDE // 2, height=LONGEST_SIDE // 2, dpi=96))
    except ValueError:
        raise KcdashError("it is a damaged SVG drawing") from None


def _is_sound_bitmap(link: str) -> bool:
    try:
        open_picture(embedded_bytes(link))
    except KcdashError:
        return False
    return True


def embedded_bytes(link: str) -> bytes:
    """The file that a `data:` link holds; empty for any other link."""
    found = re.fullmatch(r"\s*data:([^,]*),(.*)", link, re.DOTALL)
    if not found:
        return b""
    data = unquote_to_bytes(found[2])
    try:
        return base64.b64decode(data + b"==") if found[1].endswith(";base64") else data
    except ValueError:
        return b""
