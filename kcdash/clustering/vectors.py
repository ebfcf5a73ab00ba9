"""The little linear algebra that the rest of the package shares."""

import numpy as np
from numpy.typing import NDArray

Vectors = NDArray[np.float32]
Indices = NDArray[np.integer]

ROWS_A_BLOCK = 500


def unit(vectors: Vectors) -> Vectors:
    """Rows of length 1. A row of zeros stays as it is."""
    return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12)


def centred(vectors: Vectors) -> Vectors:
    """Directions from the mean, since what a whole course has in common tells no KC from another."""
    return unit(vectors - vectors.mean(axis=0, dtype=np.float64).astype(np.float32))


def principal_axes(vectors: Vectors, count: int) -> Vectors:
    """The directions of most variance, as columns."""
    offsets = vectors - vectors.mean(axis=0)
    return np.ascontiguousarray(np.linalg.eigh(offsets.T @ offsets)[1][:, ::-1][:, :count])


def blocks(n: int) -> list[Indices]:
    """Row numbers in runs short enough to compare with all others at once."""
    return np.split(np.arange(n), range(ROWS_A_BLOCK, n, ROWS_A_BLOCK)) if n else []


def nearest(vectors: Vectors, among: Vectors) -> Indices:
    """For each row, the row of `among` with the largest dot product."""
    found = np.empty(len(vectors), int)
    for rows in blocks(len(vectors)):
        found[rows] = (vectors[rows] @ among.T).argmax(axis=1)
    return found


def dots(first: Vectors, second: Vectors) -> Vectors:
    return np.einsum("ij,ij->i", first, second)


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
