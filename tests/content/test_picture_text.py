import io
import subprocess
import sys

import pytest
from click.testing import CliRunner
from PIL import Image, ImageDraw, ImageFont

from kcdash import KcdashError
from kcdash.cli import kcdash
from kcdash.content import ocr
from kcdash.domain.question import plain_text
from kcdash.errors import Cancelled
from kcdash.llm.endpoint import Endpoint
from kcdash.locations import APP_FOLDER
from tests.support.content import picture, table, zipped
from tests.support.network import Offline
from tests.support.openai_server import OpenAIServer
from tests.support.pages import opened, press

TIDES, MOON = "What causes the spring tides?", "How far away is the moon?"


def written(text):
    canvas, buffer = Image.new("RGB", (480, 160), "white"), io.BytesIO()
    ImageDraw.Draw(canvas).text((20, 30), text, "black", ImageFont.load_default(26))
    canvas.save(buffer, "PNG")
    return buffer.getvalue()


@pytest.fixture
def upload(course, tmp_path):
    rows = [["tides", '<img src="a.png" alt="A scanned card">'], ["moon", '<img src="b.png">']]
    files = {
        "q.csv": table(["Problem Name", "Question"], *rows),
        "a.png": written(TIDES),
        "b.png": written(MOON),
    }
    course.import_files([path := zipped(tmp_path, files)])
    return path


def stem(course, question="tides"):
    return course.content.questions()[question].stem


def test_words_follow_the_alt_text_and_a_correction_outlasts_an_upload(course, upload):
    command = CliRunner().invoke(kcdash, ["read-pictures", str(course.path)])
    assert command.output == "Pictures read: 2 now, 2 in all, 2 with words.\n"
    [part] = stem(course)
    assert (part.text, plain_text([part])) == ("A scanned card", f"A scanned card\n{TIDES}")
    assert len(course.content.find_items("spring")) == 1
    course.pictures.correct(part.media, " Neap tides ")
    course.import_files([upload])
    assert (course.pictures.read(), stem(course)[0].picture_text) == (0, "Neap tides")
    course.pictures.correct(part.media, "")
    assert stem(course)[0].picture_text == TIDES
    with pytest.raises(KcdashError, match="no longer in this course"):
        course.pictures.correct("gone", "Words")


def test_a_cancelled_run_resumes(course, upload):
    def stop_halfway(done, activity):
        if done:
            raise Cancelled

    with pytest.raises(Cancelled):
        course.pictures.read(stop_halfway)
    assert course.pictures.read() == 1


def test_only_the_built_in_extractor_depends_on_the_words(course, upload, tmp_path, quick_encoder):
    extraction = course.extraction
    (tmp_path / "kcs.jsonl").write_text('{"id": "moon", "knowledge_components": [{"name": "Orbits"}]}')
    extraction.import_file(tmp_path / "kcs.jsonl")
    with OpenAIServer() as server:
        paid = extraction.language_model(Endpoint(server.url))
        paid.try_five()
        paid.use_answers()
        assert len(course.pictures.unread()) == 2
        extraction.run_builtin()
        assert any("tide" in kc.name.lower() for kc in extraction.raw_kcs()["tides"])
        course.pictures.correct(stem(course, "moon")[0].media, "Name the phases of the moon.")
        status = extraction.status()
        assert (status.outdated, status.in_use) == ([], {"builtin": 1, "openai": 1})
        assert (status.spare["file"], paid.plan().to_send) == (1, [])


def test_pictures_without_words_and_of_odd_shapes():
    reader = ocr.PictureReader()
    assert [reader.read(picture(size=size)) for size in [(40, 30), (1, 1), (1280, 1), (2, 1280)]] == [""] * 4


def test_wrapped_sentences_and_side_by_side_options_stay_whole():
    lines = [
        ocr.Line("Who is right about", 0, 0, 200, 20),
        ocr.Line("the tides?", 0, 22, 100, 42),
        ocr.Line("Both Ann", 0, 44, 80, 64),
        ocr.Line("Neither", 120, 44, 200, 64),
        ocr.Line("and Bo", 10, 66, 70, 86),
        ocr.Line("of them", 120, 66, 200, 86),
        ocr.Line("Page one", 0, 150, 80, 170),
    ]
    expected = ["Who is right about the tides?", "Both Ann and Bo", "Neither of them", "Page one"]
    assert ocr.paragraphs(lines) == expected


@pytest.mark.skipif(sys.platform != "linux", reason="reads the process's own memory map")
def test_reading_needs_no_network_and_no_graphics_library(tmp_path):
    script = (
        "import sys; from kcdash.content.ocr import PictureReader;"
        "print(PictureReader().read(sys.stdin.buffer.read())); print(open('/proc/self/maps').read())"
    )
    offline = Offline(tmp_path)
    output = subprocess.check_output(
        [sys.executable, "-c", script], input=written(MOON), env=offline.env, cwd=APP_FOLDER
    ).decode()
    assert (output.splitlines()[0], offline.refused()) == (MOON, set())
    assert [
        name for name in ("libGL.so", "libglib-2.0.so", "libX11.so", "libxcb.so") if f"/{name}" in output
    ] == []


def test_the_pages_read_show_and_correct(course, upload):
    app = press(opened("data", course), course, "Read the text in pictures")
    assert any("**2 pictures**, all read" in text.value for text in app.markdown)
    app.query_params["item"] = "0"
    app.switch_page("pages/questions.py").run()
    assert any("Text in the picture: What causes" in text.value for text in app.caption)
    app.text_area[0].set_value("Neap tides")
    press(app, course, "Save text")
    assert stem(course)[0].picture_text == "Neap tides"
