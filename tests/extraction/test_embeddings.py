import os
import shutil
import subprocess
import sys

import numpy as np
import pytest

from kcdash import Course
from kcdash.content.sentences import question_texts
from kcdash.domain.question import Part, Question
from kcdash.embeddings import local_encoder
from kcdash.embeddings.embeddings import DEFAULT_MODEL, embed
from kcdash.embeddings.vectors import unit
from kcdash.errors import KcdashError
from kcdash.store import settings
from tests.support.openai_server import error, vector_of

SCENARIO = "A bakery keeps a table of its loaves, their prices and the days on which they sold out. " * 30


def test_vectors_have_unit_length_and_are_computed_once(course, monkeypatch):
    texts = ["a long text about bread " * 20, "bread", "", "bread", "gravity"]
    vectors = embed(course.store, texts)
    np.testing.assert_allclose(vectors, unit(local_encoder.encode(DEFAULT_MODEL, texts)), atol=1e-6)
    monkeypatch.delattr(local_encoder, "encode")
    np.testing.assert_array_equal(embed(course.store, texts[::-1]), vectors[::-1])


@pytest.mark.parametrize("in_the_stem", [True, False])
def test_a_long_scenario_does_not_push_out_the_question(course, in_the_stem):
    def question(words):
        if in_the_stem:
            return Question("q", (Part("text", SCENARIO + words),))
        return Question("q", (Part("text", words),), shared=(Part("text", SCENARIO),))

    asked = ["Which column is the primary key?", "What is the standard deviation of the prices?"]
    naive = embed(course.store, [SCENARIO + words for words in asked])
    ours = embed(course.store, question_texts([question(words) for words in asked]))
    assert naive[0] @ naive[1] == pytest.approx(1, abs=1e-5)
    closeness = ours @ embed(course.store, asked).T
    assert list(closeness.argmax(axis=0)) == [0, 1]


def test_a_cached_model_asks_the_hub_nothing_and_a_missing_one_is_explained(course, server):
    embed(course.store, ["make sure that it is cached"])
    server.intercept = lambda call: error(403)
    script = (
        "from kcdash.embeddings.local_encoder import encode\n"
        f"encode({DEFAULT_MODEL!r}, ['text'])\n"
        "import sys; assert 'torch' not in sys.modules\n"
        "encode('nobody/absent', ['text'])"
    )
    environment = {**os.environ, "HF_ENDPOINT": server.url.removesuffix("/v1")}
    result = subprocess.run([sys.executable, "-c", script], env=environment, capture_output=True, text=True)
    assert "nobody/absent is not on this computer and could not be downloaded" in result.stderr
    assert server.calls
    assert all("nobody/absent" in call.path for call in server.calls)


def test_a_folder_without_a_model_is_not_chosen(course, tmp_path):
    with pytest.raises(KcdashError, match="holds no sentence-transformers model"):
        course.embeddings.choose(str(tmp_path))
    assert course.embeddings.model == DEFAULT_MODEL


def test_api_vectors_are_matched_by_index_and_bought_once(course, server, endpoint):
    course.embeddings.choose(endpoint)
    texts = [f"text {number}" for number in range(3000)]
    expected = np.array([vector_of(text) for text in texts])
    for _ in range(2):
        vectors = embed(course.store, texts)
        np.testing.assert_allclose(vectors, expected / np.linalg.norm(expected, axis=1)[:, None], atol=1e-6)
    sizes = [len(call.body["input"]) for call in server.calls]
    assert max(sizes) <= 2048
    assert sum(sizes) == course.extraction.usage().input_tokens == 3001  # one to try the model


def test_the_built_in_extractor_never_uses_a_paid_model(course, ask, server, endpoint):
    ask("What is a prime number?")
    course.embeddings.choose(endpoint)
    server.calls.clear()
    course.extraction.ensure()
    assert (server.calls, course.extraction.recipe()["model"]) == ([], DEFAULT_MODEL)


def test_a_shared_course_uses_its_stored_vectors_but_starts_no_call(
    course, server, endpoint, tmp_path, monkeypatch
):
    course.embeddings.choose(endpoint)
    stored = embed(course.store, ["stored"])
    course.close()
    shared = Course(shutil.copy(course.path, tmp_path / "shared.duckdb"))
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    monkeypatch.setenv("OPENAI_API_KEY", "sk-the-readers-own")
    server.calls.clear()
    np.testing.assert_array_equal(embed(shared.store, ["stored"]), stored)
    with pytest.raises(KcdashError, match="not chosen for this course on this computer"):
        embed(shared.store, ["new"])
    assert not server.calls


def test_a_shared_course_starts_no_download(course, monkeypatch):
    monkeypatch.delattr(local_encoder, "encode")
    settings.save(course.store, "embedding_model", "somebody/huge-model")
    with pytest.raises(KcdashError, match="somebody/huge-model was not chosen"):
        embed(course.store, ["new"])
