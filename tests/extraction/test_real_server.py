"""Opt-in: a picture question against a real model server. docs/architecture.md says how to run it."""

import os
import zipfile

import pytest
from PIL import Image, ImageDraw

from kcdash.llm import requests
from kcdash.llm.endpoint import Endpoint

URL = os.environ.get("KCDASH_TEST_BASE_URL")
MODEL = os.environ.get("KCDASH_TEST_MODEL", "HuggingFaceTB/SmolVLM-256M-Instruct")
PROMPT = "Name the shape in the picture and describe its colour."


@pytest.mark.skipif(not URL, reason="KCDASH_TEST_BASE_URL is not set")
def test_a_real_model_sees_the_picture(course, tmp_path, monkeypatch):
    monkeypatch.setattr(requests, "REPLY_TOKENS", 400)
    picture = Image.new("RGB", (256, 256), "white")
    ImageDraw.Draw(picture).ellipse((30, 30, 226, 226), "red")
    with zipfile.ZipFile(tmp_path / "questions.zip", "w") as archive:
        with archive.open("figure.png", "w") as file:
            picture.save(file, "PNG")
        archive.writestr(
            "questions.csv", "Problem Name,Question\nq,<img src='figure.png'><p>What is this?</p>\n"
        )
    course.import_files([tmp_path / "questions.zip"])
    course.extraction.set_prompt(PROMPT)
    model = course.extraction.language_model(Endpoint(URL, MODEL, timeout=900))
    model.run()
    assert model.plan().failures == {}
    # Neither word is in the request's text, so the model can only have them from the picture.
    said = repr(course.extraction.raw_kcs()["q"]).lower()
    assert "red" in said or "circle" in said
    assert course.extraction.usage().input_tokens > 64
