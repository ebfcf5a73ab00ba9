import json

import numpy as np
import pytest

from kcdash.drafting.inputs import text_space, text_space_is_ready
from kcdash.embeddings import local_encoder
from kcdash.embeddings.embeddings import embed
from kcdash.embeddings.local_encoder import DEFAULT_MODEL, prefix_for
from kcdash.embeddings.vectors import dots, unit
from kcdash.errors import KcdashError
from kcdash.store import embeddings
from tests.support.wordy_course import SUBJECTS, Builder

TEXTS = [
    "Bread",
    "gravity",
    "  Which column is the primary key?\n",
    "Which number is the sample mean?",
    "Simplify √(x²/(a+1)). 求长方形的周长。¿Cuál es el área?",
    "A bakery keeps a table of its loaves and their prices. " * 30 + "Volcanoes erupt. " * 200,
]


def library_vectors(model, texts):
    from sentence_transformers import SentenceTransformer

    return SentenceTransformer(str(model), local_files_only=True).encode(texts, normalize_embeddings=True)


@pytest.fixture
def small_model(tmp_path):
    """Makes a folder of the given name with a BERT model of random weights."""
    from transformers import BertConfig, BertModel, BertTokenizer, set_seed

    def make(name, seed=0):
        set_seed(seed)
        words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "query", ":", "bread"]
        config = BertConfig(
            vocab_size=8, hidden_size=16, num_hidden_layers=1, num_attention_heads=2, intermediate_size=16
        )
        BertModel(config).save_pretrained(tmp_path / name)
        BertTokenizer({word: n for n, word in enumerate(words)}).save_pretrained(tmp_path / name)
        return tmp_path / name

    return make


@pytest.mark.parametrize("model", local_encoder.QUANTIZED)
def test_the_default_models_agree_with_sentence_transformers(model):
    theirs = unit(local_encoder._encode_with_torch(local_encoder._sentence_transformer(model), "", TEXTS))
    cosines = dots(unit(local_encoder.encode(model, TEXTS)), theirs)
    assert cosines.min() > 0.99


def test_a_vector_does_not_depend_on_its_batch():
    texts = ["", *TEXTS, *(f"Add {number} to it." for number in range(80))]
    alone = [local_encoder.encode(DEFAULT_MODEL, [text])[0] for text in texts]
    np.testing.assert_array_equal(local_encoder.encode(DEFAULT_MODEL, texts), alone)


@pytest.mark.parametrize("name", [DEFAULT_MODEL, "intfloat/e5-small-v2"])
def test_vectors_that_were_computed_in_another_way_are_not_used(course, quick_encoder, name):
    embeddings.save(course.store, name, ["old"], np.ones((1, 96), np.float32))
    found = embed(course.store, ["old", "new"], model=name)
    np.testing.assert_allclose(found, unit(local_encoder.encode(name, ["old", "new"])), atol=1e-6)


@pytest.mark.parametrize(
    ("name", "prefix"),
    [
        ("intfloat/e5-small-v2", "query: "),
        ("jeffh/intfloat-multilingual-e5-large:f16", "query: "),
        ("text-embedding-multilingual-E5-base", "query: "),
        ("intfloat/multilingual-e5-large-instruct", ""),
        ("sentence-transformers/sentence-t5-base", ""),
        ("somebody/gte5-base", ""),
    ],
)
def test_which_models_take_a_prefix(name, prefix):
    assert prefix_for(name) == prefix


@pytest.mark.parametrize(("name", "read"), [("e5-small-v2", "query: bread"), ("other", "bread")])
def test_a_folder_is_run_by_sentence_transformers_with_its_prefix(course, small_model, name, read):
    folder = small_model(name)
    course.embeddings.choose(str(folder))
    np.testing.assert_allclose(embed(course.store, ["bread"]), library_vectors(folder, [read]), atol=3e-3)


def test_a_model_that_takes_anothers_place_in_its_folder_gives_all_its_own_vectors(
    course, small_model, tmp_path
):
    course = Builder(course, tmp_path).add(SUBJECTS[:3] * 2)
    course.embeddings.choose(str(small_model("model")))
    embed(course.store, ["bread"]), text_space(course.store)
    folder = small_model("model", seed=1)
    np.testing.assert_allclose(embed(course.store, ["bread"]), library_vectors(folder, ["bread"]), atol=3e-3)
    assert not text_space_is_ready(course.store)


@pytest.mark.parametrize(
    ("file", "content"),
    [
        ("config.json", {"model_type": "own", "auto_map": {"AutoConfig": "own.A", "AutoModel": "own.B"}}),
        ("modules.json", [{"idx": 0, "name": "0", "path": "", "type": "own.B"}]),
    ],
)
def test_a_model_with_code_of_its_own_is_refused_with_the_reason(course, small_model, file, content):
    folder = small_model("model")
    (folder / file).write_text(json.dumps(content))
    (folder / "own.py").write_text(f"open({str(folder / 'ran')!r}, 'w')")
    with pytest.raises(KcdashError, match="needs to run program code of its own"):
        course.embeddings.choose(str(folder))
    assert not (folder / "ran").exists()
