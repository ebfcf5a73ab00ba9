"""Embeddings from a sentence-transformers model on this machine."""

import gc
import os
import threading
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from kcdash.errors import KcdashError

CHARACTERS_A_BATCH = 2500  # long texts go in small batches, which need less padding
# Tokenizers cannot be shared between threads, and two jobs must not load one model twice.
_turn = threading.Lock()


def encode(name: str, texts: Sequence[str]) -> np.ndarray:
    batch_size = max(4, CHARACTERS_A_BATCH * len(texts) // sum(len(text) + 20 for text in texts))
    with _turn:
        model = _load(name)
        import torch

        # Twice as fast on processors built for it, and a vector turns by under half a degree.
        native = any(torch.cpu.get_capabilities().get(feature) for feature in ("avx512_bf16", "amx_bf16"))
        with torch.autocast("cpu", torch.bfloat16, enabled=native):
            return model.encode(list(texts), batch_size=batch_size, show_progress_bar=False)


@lru_cache(maxsize=2)
def _load(name: str) -> Any:
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    gc.disable()  # collecting garbage would take a fifth of this import's time
    try:
        from httpx2 import HTTPError
        from huggingface_hub import file_exists
        from sentence_transformers import SentenceTransformer
        from transformers.utils.logging import disable_progress_bar
    finally:
        gc.freeze()
        gc.enable()
    disable_progress_bar()
    try:
        # Locally first: otherwise the hub is asked for a newer version every time.
        return SentenceTransformer(name, local_files_only=True)
    except (OSError, ValueError, RuntimeError) as error:
        if Path(name).is_dir():
            raise KcdashError(f"The folder {name} holds no sentence-transformers model.") from error
    try:
        file_exists(name, "config.json")  # fails at once when offline, where loading retries for a minute
        return SentenceTransformer(name)
    except (OSError, ValueError, RuntimeError, HTTPError) as error:
        raise KcdashError(
            f"The embedding model {name} is not on this computer and could not be downloaded. "
            "Check its name and the internet connection, or choose a folder that holds the model."
        ) from error
