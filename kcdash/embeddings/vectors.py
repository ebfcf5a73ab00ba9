"""The little linear algebra that the rest of the package shares."""

import numpy as np
from numpy.typing import NDArray

Vectors = NDArray[np.float32]
Indices = NDArray[np.integer]

ROWS_A_BLOCK = 500


def unit(vectors: Vectors) -> Vectors:
    """Each row of (n, d) scaled to length 1. A row of zeros stays as it is."""
    return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12)


def centred(vectors: Vectors) -> Vectors:
    """Each row of (n, d) less the mean row, scaled to length 1.

    What a whole course has in common tells no KC from another.
    """
    return unit(vectors - vectors.mean(axis=0, dtype=np.float64).astype(np.float32))


def principal_axes(vectors: Vectors, count: int) -> Vectors:
    """The `count` directions in which rows of (n, d) vary most, as the columns of (d, count)."""
    offsets = vectors - vectors.mean(axis=0)
    if count < len(vectors) < vectors.shape[1] // 2:  # then this is the smaller problem
        axes = np.linalg.svd(offsets, full_matrices=False)[2][:count].T
    else:
        axes = np.linalg.eigh(offsets.T @ offsets)[1][:, ::-1][:, :count]
    return np.ascontiguousarray(axes * np.where(axes.sum(axis=0) < 0, -1, 1).astype(axes.dtype))


def blocks(n: int) -> list[Indices]:
    """The numbers 0 to n - 1 in blocks of 500, which bounds the memory of comparing all pairs of rows."""
    return np.split(np.arange(n), range(ROWS_A_BLOCK, n, ROWS_A_BLOCK)) if n else []


def nearest(vectors: Vectors, among: Vectors) -> Indices:
    """For each row of (n, d), the index (n,) of the row of `among` (m, d) with the largest dot product."""
    found = np.empty(len(vectors), int)
    for rows in blocks(len(vectors)):
        found[rows] = (vectors[rows] @ among.T).argmax(axis=1)
    return found


def dots(first: Vectors, second: Vectors) -> Vectors:
    """The dot products (n,) of matching rows of two arrays (n, d)."""
    return np.einsum("ij,ij->i", first, second)


def group_sums(vectors: Vectors, groups: Indices, n_groups: int, rows: Indices | None = None) -> Vectors:
    """Sums (n_groups, d) of the vectors (n, d) in each group.

    `vectors[rows[i]]` is added to the sum of `groups[i]`. By default every row is used once.
    """
    from scipy.sparse import csr_array

    rows = np.arange(len(vectors)) if rows is None else rows
    ones = np.ones(len(rows), vectors.dtype)
    return csr_array((ones, (groups, rows)), shape=(n_groups, len(vectors))) @ vectors


def distances(vectors: Vectors) -> Vectors:
    """Euclidean distances (n, n) between all rows of (n, d), from one matrix product."""
    squared = vectors @ vectors.T
    lengths = squared.diagonal().copy()
    squared *= -2
    squared += lengths
    squared += lengths[:, None]
    return np.sqrt(np.maximum(squared, 0, out=squared), out=squared)


def first_of_each(vectors: Vectors) -> Indices:
    """For each row of (n, d), the index (n,) of the first row that equals it."""
    seen: dict[bytes, int] = {}
    return np.array([seen.setdefault(vector.tobytes(), row) for row, vector in enumerate(vectors)])
