"""Texts as unit vectors, each computed once."""

from collections.abc import Sequence

import numpy as np

from kcdash.extraction.local_encoder import local_encoder
from kcdash.extraction.wording import question_text
from kcdash.progress import Progress, silent
from kcdash.store import embeddings, settings
from kcdash.store.database import Store

__all__ = ["chosen_model", "embed", "question_text"]

DEFAULT_MODEL = "sentence-transformers/all-MiniLM-L6-v2"
CHARACTERS_A_CHUNK = 30_000


def chosen_model(store: Store) -> str:
    return settings.load(store, "embedding_model", DEFAULT_MODEL)


def embed(
    store: Store, texts: Sequence[str], *, model: str | None = None, progress: Progress = silent
) -> np.ndarray:
    """One float32 row of unit length for each text. No model is loaded when all are stored."""
    if not len(texts):
        return np.empty((0, 0), np.float32)
    model = model or chosen_model(store)
    distinct = list(dict.fromkeys(texts))
    vectors = embeddings.load(store, model, distinct)
    # Texts of like length go together, which spares the model most of its padding.
    missing = sorted((text for text in distinct if text not in vectors), key=len)
    if missing:
        progress(0, "Loading the embedding model")
        encode = local_encoder(model)
        chunk_of = np.cumsum([len(text) + 20 for text in missing]) // CHARACTERS_A_CHUNK
        for number in np.unique(chunk_of):
            progress(number / (chunk_of[-1] + 1), "Computing embeddings")
            chunk = [missing[index] for index in np.flatnonzero(chunk_of == number)]
            found = np.asarray(encode(chunk), np.float32)
            found /= np.maximum(np.linalg.norm(found, axis=1, keepdims=True), 1e-12)
            embeddings.save(store, model, chunk, found)
            vectors.update(zip(chunk, found, strict=True))
    return np.stack([vectors[text] for text in texts])
