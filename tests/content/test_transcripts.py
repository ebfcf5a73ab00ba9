import io
import re
import zipfile

import numpy as np
import pytest
import soundfile
from click.testing import CliRunner

from kcdash import KcdashError
from kcdash.cli import kcdash
from kcdash.content import speech
from kcdash.locations import SAMPLE_FOLDER
from tests.support.content import table, tone, zipped

ROWS = table(["Problem Name", "Question"], ["p", 'Listen. <audio src="a.mp3"></audio> What is the median?'])


@pytest.fixture(scope="module")
def recording():
    return zipfile.ZipFile(SAMPLE_FOLDER / "questions.zip").read("audio/spoken_median.mp3")


def heard(course, question="p"):
    return course.content.questions()[question].stem[1].text


def test_whisper_writes_where_the_player_stood_and_a_correction_wins_for_good(course, tmp_path, recording):
    files = [zipped(tmp_path, {"questions.csv": ROWS, "a.mp3": recording})]
    course.import_files(files)
    assert course.content.untranscribed() == 1
    command = CliRunner().invoke(kcdash, ["transcribe", str(course.path), "--size", "tiny"])
    assert "1 now, 1 in all" in command.output
    assert course.content.transcribe() == 0
    assert "Wednesday" in heard(course)
    course.content.set_speech_size("small")
    assert course.content.untranscribed() == 1
    assert "Wednesday" in heard(course)
    course.content.correct_transcript(course.content.recordings()[0], " Five days of sales. ")
    course.import_files(files)
    assert (heard(course), course.content.untranscribed()) == ("Five days of sales.", 0)


def test_long_recordings_are_heard_to_the_end_and_silence_has_no_words(recording):
    spoken = speech.samples(recording)
    pause = np.zeros(speech.WINDOW - len(spoken) + speech.SAMPLE_RATE)
    twice = io.BytesIO()
    soundfile.write(twice, np.concatenate([spoken, pause, spoken]), speech.SAMPLE_RATE, format="WAV")
    whisper = speech.Whisper(speech.MODELS["tiny"])
    assert whisper.transcribe(twice.getvalue()).count("Wednesday") == 2
    assert whisper.transcribe(tone(loudness=0)) == ""


def test_a_model_that_cannot_be_had_gets_a_plain_message(course, tmp_path, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    course.import_files([zipped(tmp_path, {"questions.csv": ROWS, "a.mp3": tone()})])
    with pytest.raises(KcdashError, match="not on this machine and could not be downloaded"):
        course.content.transcribe("nobody/no-such-whisper")
    assert course.content.speech_size == "base"


def test_the_words_of_datashops_recording(course, reference):
    course.import_files([reference / "problem_content" / "question_types_problem_content.zip"])
    course.content.transcribe("tiny")
    expected = (reference / "problem_content" / "expected_question_types.json").read_text(encoding="utf-8")
    spoken = re.search(r'"spoken": "(.*?)"', expected)[1]
    assert re.findall(r"\w+", heard(course, "look_and_listen/q2_process")) == re.findall(r"\w+", spoken)
