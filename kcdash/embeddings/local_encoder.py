"""Embeddings from a sentence-transformers model on this machine."""

import gc
import re
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from kcdash.embeddings.quantized_bert import FILES, QuantizedBert
from kcdash.errors import KcdashError
from kcdash.llm.local_models import processor_dtype, transformers_lock

DEFAULT_MODEL = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
# These run in 8-bit integers, without the seconds that importing torch takes.
QUANTIZED = (DEFAULT_MODEL, MULTILINGUAL_MODEL)
CHARACTERS_A_BATCH = 2500  # long texts go in small batches, which need less padding
# Tokenizers cannot be shared between threads, and two jobs must not load one model twice.
_encoder_lock = threading.Lock()
# As in intfloat/e5-small-v2 and multilingual-e5-large:f16. The instruct variants take documents bare.
_E5 = re.compile(r"(?<![a-z0-9])e5[-_](small|base|large)(?![-_]instruct)", re.IGNORECASE)


def encode(name: str, texts: Sequence[str], edition: str = "") -> np.ndarray:
    """Vectors (texts, d), of any length, from a model's name or folder. Each edition is loaded anew."""
    with _encoder_lock:
        return _load(name, edition)(texts)


@lru_cache(maxsize=2)
def _load(name: str, edition: str) -> Callable[[Sequence[str]], np.ndarray]:
    if name in QUANTIZED:
        return QuantizedBert({file: _model_file(name, file) for file in FILES}).encode
    with transformers_lock:
        return partial(_encode_with_torch, _sentence_transformer(name), prefix_for(name))


def _model_file(name: str, file: str) -> Path:
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    if isinstance(path := try_to_load_from_cache(name, file), str):
        return Path(path)
    with _downloading(name):
        return Path(hf_hub_download(name, file))


def _encode_with_torch(model: Any, prefix: str, texts: Sequence[str]) -> np.ndarray:
    import torch

    batch_size = max(4, CHARACTERS_A_BATCH * len(texts) // sum(len(text) + 20 for text in texts))
    # In bfloat16, a vector turns by under half a degree.
    with torch.autocast("cpu", torch.bfloat16, enabled=processor_dtype() == "bfloat16"):
        return model.encode(
            list(texts), prompt=prefix or None, batch_size=batch_size, show_progress_bar=False
        )


def _sentence_transformer(name: str) -> Any:
    gc.disable()  # collecting garbage would take a fifth of this import's time
    try:
        from sentence_transformers import SentenceTransformer
        from transformers.utils.logging import disable_progress_bar
    finally:
        gc.freeze()
        gc.enable()
    disable_progress_bar()

    def load(*, local_files_only: bool) -> Any:
        try:
            return SentenceTransformer(name, local_files_only=local_files_only, trust_remote_code=False)
        except ValueError as error:
            if "trust_remote_code" not in str(error):
                raise
            raise KcdashError(
                f"The embedding model {name} needs to run program code of its own, which could do anything "
                "on this computer, so kcdash does not load it. Choose another model, or serve this one "
                "behind an API."
            ) from error

    try:
        return load(local_files_only=True)  # otherwise the hub is asked for a newer version every time
    except (OSError, ValueError, RuntimeError) as error:
        if Path(name).is_dir():
            raise KcdashError(f"The folder {name} holds no sentence-transformers model.") from error
    with _downloading(name):
        return load(local_files_only=False)


@contextmanager
def _downloading(name: str) -> Iterator[None]:
    from httpx2 import HTTPError
    from huggingface_hub import file_exists

    try:
        file_exists(name, "config.json")  # fails at once when offline, where loading retries for a minute
        yield
    except (OSError, ValueError, RuntimeError, HTTPError) as error:
        raise KcdashError(
            f"The embedding model {name} is not on this computer and could not be downloaded. "
            "Check its name and the internet connection, or choose a folder that holds the model."
        ) from error


def prefix_for(model: str) -> str:
    """The prefix for a model's name or folder, or "". E5 takes "query: " for clustering and similarity."""
    return "query: " if _E5.search(model) else ""
