"""Embeddings from an endpoint."""

from collections.abc import Sequence

import numpy as np

from kcdash.errors import KcdashError
from kcdash.extraction.client import Client
from kcdash.extraction.endpoint import Usage
from kcdash.extraction.wording import LONGEST_TEXT


def encode(client: Client, texts: Sequence[str]) -> tuple[np.ndarray, Usage]:
    endpoint = client.endpoint
    inputs = [text[:LONGEST_TEXT] or " " for text in texts]
    answer = client.call(lambda: client.sdk.embeddings.create(model=endpoint.model, input=inputs))
    vectors = {entry.index: entry.embedding for entry in answer.data}
    if vectors.keys() != set(range(len(texts))):
        raise KcdashError(f"{endpoint.host} did not return one embedding for each text.")
    tokens = answer.usage.prompt_tokens if answer.usage else 0
    matrix = np.array([vectors[index] for index in range(len(texts))], np.float32)
    return matrix, Usage(tokens, 0, endpoint.dollars(tokens, 0))
