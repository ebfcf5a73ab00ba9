"""A page can start two jobs that both need a course's pictures and recordings as text."""

import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from kcdash.content import ocr, speech
from kcdash.errors import Cancelled
from kcdash.locations import SAMPLE_FOLDER
from kcdash.progress import in_turn, silent

TWO_LOADS = """
from concurrent.futures import ThreadPoolExecutor
from kcdash.content import speech

list(ThreadPoolExecutor(2).map(speech.Whisper, 2 * [speech.MODELS["tiny"]]))
"""


class SlowReader:
    def __init__(self, *_):
        time.sleep(0.2)

    def read(self, _):
        return "Some words."

    transcribe = read


def test_two_threads_can_be_the_first_to_load_a_model():
    subprocess.run([sys.executable, "-c", TWO_LOADS], check=True)


def test_each_recording_and_picture_is_read_once(course, monkeypatch):
    monkeypatch.setattr(speech, "Whisper", SlowReader)
    monkeypatch.setattr(ocr, "PictureReader", SlowReader)
    course.import_files([SAMPLE_FOLDER / "questions.zip"])
    for read, waiting in [
        (course.content.transcribe, course.content.untranscribed()),
        (course.pictures.read, len(course.pictures.unread())),
    ]:
        with ThreadPoolExecutor(2) as pool:
            jobs = [pool.submit(read), pool.submit(read)]
        assert waiting and sorted(job.result() for job in jobs) == [0, waiting]


def test_a_job_can_be_cancelled_while_it_waits_its_turn():
    def cancel(*_):
        raise Cancelled("Stopped.")

    lock = threading.Lock()
    with in_turn(lock, silent, "Waiting"), pytest.raises(Cancelled), in_turn(lock, cancel, "Waiting"):
        pass
    assert not lock.locked()
