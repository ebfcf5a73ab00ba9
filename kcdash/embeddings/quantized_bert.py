"""A mean-pooled BERT model of sentence-transformers, run by ONNX Runtime without torch."""

import json
import os
from collections import defaultdict
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import numpy as np
from platformdirs import user_cache_path

from kcdash.digest import digest
from kcdash.errors import KcdashError
from kcdash.output import replacing

# The first three are not read here. Without them, sentence-transformers would misread the cached model.
FILES = (
    *("modules.json", "1_Pooling/config.json", "tokenizer_config.json"),
    *("config.json", "sentence_bert_config.json", "tokenizer.json", "model.safetensors"),
)
TOKENS_A_BATCH = 256  # more would not fit the processor's cache


class QuantizedBert:
    def __init__(self, files: Mapping[str, Path]) -> None:
        """`files` gives the path of each of the model's `FILES`."""
        import onnxruntime
        from safetensors import safe_open
        from tokenizers import Tokenizer

        config, weights = files["config.json"], files["model.safetensors"]
        longest = json.loads(files["sentence_bert_config.json"].read_bytes())["max_seq_length"]
        self._tokenizer = Tokenizer.from_file(str(files["tokenizer.json"]))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(longest)
        with safe_open(weights, "numpy") as tensors:
            self._words, positions, segments = (
                tensors.get_tensor(f"embeddings.{name}_embeddings.weight")
                for name in ("word", "position", "token_type")
            )
        self._positions = positions + segments[0]
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # a batch for each core is faster than all cores on one batch
        # Its fusion of a sum with the normalisation after it is slower than the two apart.
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        self._session = onnxruntime.InferenceSession(
            _graph(config, weights), options, ["CPUExecutionProvider"]
        )
        self._input = self._session.get_inputs()[0].name

    def encode(self, texts: Sequence[str]) -> np.ndarray:
        """The mean (texts, d) over each text's tokens. It does not depend on the other texts."""
        tokens = [found.ids for found in self._tokenizer.encode_batch_fast([text.strip() for text in texts])]
        batches = _equal_length_batches([len(ids) for ids in tokens])
        vectors = np.empty((len(texts), self._words.shape[1]), np.float32)
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            means = pool.map(self._means, (np.array([tokens[row] for row in rows]) for rows in batches))
            for rows, found in zip(batches, means, strict=True):
                vectors[rows] = found
        return vectors

    def _means(self, tokens: np.ndarray) -> np.ndarray:
        embedded = self._words[tokens] + self._positions[: tokens.shape[1]]
        return self._session.run(None, {self._input: embedded})[0].mean(axis=1)


def _graph(config: Path, weights: Path) -> bytes:
    """Kept in the user's cache folder, since importing onnx takes as long as embedding a small course."""
    builder = Path(__file__).with_name("bert_graph.py").read_text(encoding="utf-8")
    # The hub's path to a file names its model and revision.
    kept = user_cache_path("kcdash", appauthor=False) / f"{digest(str(weights), builder)[:16]}.onnx"
    if kept.is_file():
        return kept.read_bytes()
    from safetensors.numpy import load_file

    from kcdash.embeddings.bert_graph import bert_graph

    graph = bert_graph(load_file(weights), json.loads(config.read_bytes()))
    with suppress(OSError, KcdashError), replacing(kept) as draft:  # else it is built again next time
        draft.write_bytes(graph)
    return graph


def _equal_length_batches(lengths: Sequence[int]) -> list[list[int]]:
    """Row numbers in batches that need no padding."""
    by_length = defaultdict(list)
    for row, length in enumerate(lengths):
        by_length[length].append(row)
    batches = []
    for length, rows in by_length.items():
        size = max(1, TOKENS_A_BATCH // length)
        batches += [rows[start : start + size] for start in range(0, len(rows), size)]
    return batches
