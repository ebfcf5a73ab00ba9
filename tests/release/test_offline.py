"""With the models at hand, the whole job asks for no host, whichever library loads first."""

import os
import subprocess
import sys

from kcdash.content import speech
from kcdash.llm import download
from kcdash.llm.local_models import SMALLEST_MODEL
from kcdash.progress import silent
from tests.support.network import Offline

JOB = """
import sys

from kcdash import Course
from kcdash.llm.language_models import LocalModel
from kcdash.locations import SAMPLE_FOLDER
from kcdash.progress import silent

import huggingface_hub.constants  # before any of kcdash's own uses of it

assert huggingface_hub.constants.HF_HUB_DISABLE_TELEMETRY
course = Course(sys.argv[1], create=True)
course.import_files(file for file in SAMPLE_FOLDER.iterdir() if file.suffix != ".jsonl")
course.content.transcribe("tiny")
assert course.chatbot.prompts()  # which reads the pictures
draft = course.clusters.generate()
assert course.scores.verdict(draft.name).outcome and course.insights(draft.name).findings()
with LocalModel(sys.argv[2]).started(silent):
    pass
"""


def test_the_whole_job_reaches_nothing_beyond_this_computer(sample, tmp_path):
    speech.Whisper(speech.MODELS["tiny"])
    download.find_folder(SMALLEST_MODEL) or download.download(SMALLEST_MODEL, silent)
    offline = Offline(tmp_path)
    env = {name: value for name, value in os.environ.items() if "TELEMETRY" not in name} | offline.env
    subprocess.run(
        [sys.executable, "-c", JOB, tmp_path / "course.duckdb", SMALLEST_MODEL], env=env, check=True
    )
    assert offline.refused() == set()
