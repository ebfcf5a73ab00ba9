"""Small invented uploads for tests of content."""

import csv
import io
import struct
import zipfile
import zlib

import numpy as np
import soundfile
from PIL import Image

from kcdash.importing.formats.reading import read_files


def picture(file_format="PNG", size=(40, 30), colour="red", mode="RGB", **options):
    buffer = io.BytesIO()
    Image.new(mode, size, colour).save(buffer, file_format, **options)
    return buffer.getvalue()


def opened(data):
    return Image.open(io.BytesIO(data))


def tone(seconds=0.2, rate=8000, channels=1, file_format="WAV", loudness=0.3):
    wave = loudness * np.sin(2 * np.pi * 440 * np.arange(int(seconds * rate)) / rate)
    buffer = io.BytesIO()
    soundfile.write(buffer, np.tile(wave[:, None], channels), rate, format=file_format)
    return buffer.getvalue()


def flash_body(*tags):
    stage_rate_and_frames = b"\x00\x00\x0c\x01\x00"
    packed = (struct.pack("<HI", code << 6 | 63, len(body)) + body for code, body in tags)
    return stage_rate_and_frames + b"".join(packed) + b"\0\0"


def flash(*tags):
    body = flash_body(*tags)
    return b"CWS\x09" + struct.pack("<I", len(body) + 8) + zlib.compress(body)


def table(*rows, delimiter=","):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows(rows)
    return text.getvalue().encode()


def student_steps(*items, model=None):
    """An export in which each (problem, step, responses) has that many students, the first of them wrong."""
    header = ["Anon Student Id", "Problem Hierarchy", "Problem Name", "Step Name", "First Attempt"]
    rows = [
        [f"Stu_{student}", "Unit Tides", problem, step, "correct" if student else "incorrect"]
        + ["Logged"] * bool(model)
        for problem, step, responses in items
        for student in range(responses)
    ]
    return table(header + [f"KC ({model})"] * bool(model), *rows, delimiter="\t")


def content_page(**problems):
    """A page as DataShop's generator writes it, from each problem's question elements."""
    body = "".join(
        f'<div class="problem"><h2 id="{name}" class="problem-name">{name}</h2>'
        f'<div class="problem-prompt">{prompt}</div></div>'
        for name, prompt in problems.items()
    )
    namespace = 'xmlns:m="http://www.w3.org/1998/Math/MathML"'
    return f"<!DOCTYPE html><html {namespace}><body>{body}</body></html>".encode()


def oli_question(question_id, body, rest=""):
    return (
        f'<div id="{question_id}" class="oli-question"><p class="oli-question">{question_id}</p>'
        f'<div class="oli-body">{body}</div>{rest}</div>'
    )


def zipped(folder, files):
    path = folder / f"upload-{len(list(folder.glob('*.zip')))}.zip"
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return path


def read(path):
    return read_files([path])[0]
