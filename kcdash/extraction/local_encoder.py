"""Embeddings from a sentence-transformers model on this machine."""

import threading
from collections.abc import Callable, Sequence
from functools import lru_cache

import numpy as np

from kcdash.errors import KcdashError

Encoder = Callable[[Sequence[str]], np.ndarray]

_loading = threading.Lock()


def local_encoder(name: str) -> Encoder:
    with _loading:
        return _load(name)


@lru_cache(maxsize=2)
def _load(name: str) -> Encoder:
    from sentence_transformers import SentenceTransformer
    from transformers.utils.logging import disable_progress_bar

    disable_progress_bar()
    try:
        model = SentenceTransformer(name, local_files_only=True)
    except OSError:
        try:
            model = SentenceTransformer(name)
        except (OSError, ValueError) as error:
            raise KcdashError(f"The embedding model {name} could not be downloaded.") from error
    return lambda texts: model.encode(list(texts), show_progress_bar=False)
