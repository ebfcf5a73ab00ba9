"""Embeddings from an endpoint."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from kcdash.content.sentences import LONGEST_TEXT
from kcdash.embeddings.local_encoder import prefix_for
from kcdash.errors import KcdashError
from kcdash.llm.client import Client
from kcdash.llm.endpoint import Usage
from kcdash.progress import Progress, silent

MOST_INPUTS = 100  # in one request, which is Gemini's limit


def encode(client: Client, texts: Sequence[str], progress: Progress = silent) -> tuple[np.ndarray, Usage]:
    """One float32 row for each text, and what they cost."""
    endpoint = client.endpoint
    inputs = [prefix_for(endpoint.model) + text[:LONGEST_TEXT] or " " for text in texts]
    rows: list[list[float]] = []
    tokens = 0
    for start in range(0, len(inputs), MOST_INPUTS):
        client.report(progress, start / len(inputs), "Computing embeddings")
        part = inputs[start : start + MOST_INPUTS]
        answer = client.call(partial(client.sdk.embeddings.create, model=endpoint.model, input=part))
        vectors = {entry.index or 0: entry.embedding for entry in answer.data}  # Gemini omits an index of 0
        if vectors.keys() != set(range(len(part))):
            raise KcdashError(f"{endpoint.host} did not return one embedding for each text.")
        rows += [vectors[index] for index in range(len(part))]
        tokens += answer.usage.prompt_tokens if answer.usage else 0
    return np.array(rows, np.float32), Usage(tokens, 0, endpoint.dollars(tokens, 0))
