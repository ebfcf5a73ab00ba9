import base64
import lzma
import struct
import zlib

import numpy as np
import pytest
from PIL import Image

from kcdash import KcdashError
from kcdash.content import flash as swf
from kcdash.content import speech
from kcdash.content.images import LONGEST_SIDE, for_model
from tests.support.content import flash, flash_body, opened, picture, read, table, tone, zipped

RED, BLUE, WHITE = (255, 0, 0), (0, 0, 255), (255, 255, 255)
SVG = '<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{0}" viewBox="0 0 9 9">{1}</svg>'


def colour(data, at=(5, 5)):
    return pytest.approx(opened(data).convert("RGB").getpixel(at), abs=4)


def huge_png():
    """A header that promises 400 million pixels."""
    small = picture()
    header = b"IHDR" + struct.pack(">II", 20_000, 20_000) + small[24:29]
    return small[:12] + header + struct.pack(">I", zlib.crc32(header)) + small[33:]


@pytest.mark.parametrize("file_format", ["PNG", "JPEG", "GIF", "WEBP", "BMP", "TIFF"])
def test_any_format_becomes_png_or_jpeg_and_then_stays_as_it_is(file_format):
    mime_type, data = for_model(picture(file_format))
    assert (
        mime_type
        == Image.MIME[opened(data).format]
        == ("image/jpeg" if file_format == "JPEG" else "image/png")
    )
    assert colour(data) == RED
    assert for_model(data) == (mime_type, data)


def test_pictures_are_scaled_turned_upright_and_laid_on_white():
    assert opened(for_model(picture(size=(2 * LONGEST_SIDE, 100)))[1]).size == (LONGEST_SIDE, 50)
    sideways = Image.Exif()
    sideways[0x0112] = 6
    assert opened(for_model(picture("JPEG", exif=sideways))[1]).size == (30, 40)
    assert colour(for_model(picture(mode="RGBA", colour=(0, 0, 0, 0)))[1]) == WHITE
    assert colour(for_model(picture(mode="I;16", colour=32768))[1]) == (128, 128, 128)
    assert colour(for_model(picture("JPEG", mode="CMYK", colour=(0, 255, 255, 0)))[1]) == RED


def test_svg_is_drawn_at_a_bounded_size_and_reads_no_file(tmp_path):
    (tmp_path / "private.png").write_bytes(picture())
    link = '<image width="9" height="9" preserveAspectRatio="none" href="{}"/>'
    embedded = "data:image/png;base64," + base64.b64encode(picture()).decode()
    drawn = for_model(SVG.format(900_000, link.format(embedded)).encode())[1]
    assert max(opened(drawn).size) <= LONGEST_SIDE
    assert colour(drawn) == RED
    assert colour(for_model(SVG.format(9, link.format(tmp_path / "private.png")).encode())[1]) == WHITE


@pytest.mark.parametrize(
    ("data", "reason"),
    [(huge_png(), "million pixels"), (picture("JPEG")[:300], "damaged"), (b"words", "not a picture")],
    ids=["bomb", "cut short", "text"],
)
def test_a_bad_picture_is_refused_and_its_question_is_kept(tmp_path, data, reason):
    rows = table(["Problem Name", "Question", "Image"], ["p", "What is it?", "a.png"])
    bundle = read(zipped(tmp_path, {"questions.csv": rows, "a.png": data}))
    assert bundle.questions[0].stem[1].missing
    assert any(note.startswith("a.png was left out") and reason in note for note in bundle.notes)


def lossless(kind, pixels, extra=b"", size=(25, 24)):
    return struct.pack("<HBHH", 1, kind, *size) + extra + zlib.compress(pixels)


def two_tone(first, rest, padding=b""):
    """25 by 24 pixels, of which only the top left differs."""
    return first + rest * 24 + padding + (rest * 25 + padding) * 23


@pytest.mark.parametrize(
    ("tag", "corner"),
    [
        ((20, lossless(5, two_tone(b"\0\0\0\xff", b"\0\xff\0\0"))), BLUE),
        ((20, lossless(4, two_tone(b"\x00\x1f", b"\x7c\x00", b"\0\0"))), BLUE),
        ((20, lossless(3, bytes(RED + BLUE) + two_tone(b"\1", b"\0", b"\0\0\0"), b"\1")), BLUE),
        ((36, lossless(5, two_tone(b"\x80\0\0\x80", b"\xff\xff\0\0"))), (127, 127, 255)),
        ((36, lossless(3, b"\xff\0\0\xff\0\0\0\0" + two_tone(b"\1", b"\0", b"\0\0\0"), b"\1")), WHITE),
        ((21, b"\1\0\xff\xd9\xff\xd8" + picture("JPEG")), RED),
        ((21, b"\1\0" + picture("PNG")), RED),
    ],
    ids=["24-bit", "15-bit", "palette", "alpha", "palette with alpha", "JPEG", "PNG"],
)
def test_each_kind_of_flash_bitmap_comes_out(tag, corner):
    (found,) = swf.bitmaps(flash((9, b"\0\0\0"), tag))
    assert colour(found, (0, 0)) == corner
    assert colour(found, (24, 23)) == RED


def test_flash_jpegs_get_their_tables_and_alpha():
    jpeg = picture("JPEG")
    cut = jpeg.index(b"\xff\xc0")
    with_tables = [(8, jpeg[:cut] + b"\xff\xd9"), (6, b"\1\0\xff\xd8" + jpeg[cut:])]
    clear = (35, struct.pack("<HI", 2, len(jpeg)) + jpeg + zlib.compress(bytes(40 * 30)))
    button = (21, b"\3\0" + picture("JPEG", (8, 8)))
    first, second = swf.bitmaps(flash(*with_tables, button, clear))
    assert (colour(first), colour(second)) == (RED, WHITE)


def test_flash_reads_alike_however_it_is_compressed():
    tag = (21, b"\1\0" + picture("JPEG"))
    body = flash_body(tag)
    size, packed = struct.pack("<I", len(body) + 8), lzma.compress(body, lzma.FORMAT_ALONE)
    by_lzma = b"ZWS\x0d" + size + struct.pack("<I", len(packed) - 13) + packed[:5] + packed[13:]
    assert swf.bitmaps(by_lzma) == swf.bitmaps(b"FWS\x04" + size + body) == swf.bitmaps(flash(tag))


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (flash((9, bytes(2**21))), "expands to more than 1 MB"),
        (flash((20, lossless(5, b"", size=(60_000, 60_000)))), "million pixels"),
        (flash((9, b"\0\0\0")), "no bitmap"),
        (b"CWS\x09 not deflated at all", "damaged"),
    ],
    ids=["bomb", "huge bitmap", "vectors only", "damaged"],
)
def test_useless_flash_says_why(monkeypatch, data, reason):
    monkeypatch.setattr(swf, "MOST_BYTES", 2**20)
    with pytest.raises(KcdashError, match=reason):
        swf.bitmaps(data)


def test_links_find_the_closest_file_and_never_guess(tmp_path):
    links = ["a/Fig%201.png?v=2", "C:\\course\\b\\fig 1.png", "fig 1.png", "https://x.invalid/gone.png"]
    links.append("data:image/png;base64," + base64.b64encode(picture(colour="white")).decode())
    rows = table(["Problem Name", "Question", "Image"], ["p", "Which?", "\n".join(links)])
    files = {"questions.csv": rows, "a/fig 1.png": picture(), "b/fig 1.png": picture("GIF", colour="blue")}
    bundle = read(zipped(tmp_path, files))
    found = [part.media and colour(bundle.media[part.media]) for part in bundle.questions[0].stem[1:]]
    assert found == [RED, BLUE, None, None, WHITE]


def test_sound_is_mixed_down_and_resampled_at_its_own_pitch():
    sound = speech.samples(tone(seconds=1, rate=44_100, channels=2, file_format="FLAC"))
    assert sound.shape == (speech.SAMPLE_RATE,)
    assert np.abs(np.fft.rfft(sound)).argmax() == 440


def test_browsers_get_a_format_that_they_play():
    assert speech.for_browser(tone(file_format="MP3"))[0] == "audio/mpeg"
    mime_type, data = speech.for_browser(tone(file_format="AIFF"))
    assert (mime_type, data[:4]) == ("audio/wav", b"RIFF")


@pytest.mark.parametrize(
    ("data", "reason"), [(b"words", "not MP3"), (tone(31 * 60, rate=10), "longer than")], ids=["text", "long"]
)
def test_unusable_sound_says_why(data, reason):
    with pytest.raises(KcdashError, match=reason):
        speech.check(data)
