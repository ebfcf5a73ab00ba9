"""The little linear algebra that the rest of the package shares."""

import numpy as np
from numpy.typing import NDArray

Vectors = NDArray[np.float32]
Indices = NDArray[np.integer]


def unit(vectors: Vectors) -> Vectors:
    """Rows of length 1. A row of zeros stays as it is."""
    return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12)


def group_sums(vectors: Vectors, groups: Indices, n_groups: int, rows: Indices | None = None) -> Vectors:
    """Add `vectors[rows[i]]` to the sum of `groups[i]`. By default every row is used once."""
    from scipy.sparse import csr_array

    rows = np.arange(len(vectors)) if rows is None else rows
    ones = np.ones(len(rows), vectors.dtype)
    return csr_array((ones, (groups, rows)), shape=(n_groups, len(vectors))) @ vectors


def distances(vectors: Vectors) -> Vectors:
    """Euclidean distances between all rows, from one matrix product."""
    squared = vectors @ vectors.T
    lengths = squared.diagonal().copy()
    squared *= -2
    squared += lengths
    squared += lengths[:, None]
    return np.sqrt(np.maximum(squared, 0, out=squared), out=squared)


def first_of_each(vectors: Vectors) -> Indices:
    """For each row, the first row that equals it."""
    seen: dict[bytes, int] = {}
    return np.array([seen.setdefault(vector.tobytes(), row) for row, vector in enumerate(vectors)])
