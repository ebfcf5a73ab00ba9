"""Embeddings, kept by model and text."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from kcdash.store import tracking
from kcdash.store.database import Store


def load(store: Store, model: str, texts: Sequence[str]) -> dict[str, np.ndarray]:
    """The vectors of those texts that have one."""
    # A text's vector never changes, so nothing depends on this read.
    with tracking.recording(), store.read() as db:
        db.register("wanted", pa.table({"text": pa.array(texts, pa.string())}))
        rows = db.execute(
            "SELECT text, vector FROM embeddings SEMI JOIN wanted USING (text) WHERE model = ?", [model]
        ).fetchall()
    return {text: np.frombuffer(vector, np.float32) for text, vector in rows}


def save(store: Store, model: str, texts: Sequence[str], vectors: np.ndarray) -> None:
    with store.write() as db:
        db.insert(
            "embeddings", [(model, text, row.tobytes()) for text, row in zip(texts, vectors, strict=True)]
        )
