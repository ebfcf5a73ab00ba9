"""Where each raw KC lies on the map."""

import io
import math
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import IO, cast

import numpy as np

from kcdash.drafting.clustering import umap_child
from kcdash.embeddings.vectors import Indices, Vectors, first_of_each, principal_axes
from kcdash.errors import KcdashError
from kcdash.progress import Progress, portion, silent

NEIGHBOURS = 15
FEWEST_FOR_UMAP = 30
NEIGHBOUR_DIMENSIONS = 100
USUAL_UMAP_SECONDS = 20
GOLDEN_ANGLE = math.pi * (3 - math.sqrt(5))

_early_children: list[subprocess.Popen[bytes]] = []


def pca_layout(vectors: Vectors) -> Vectors:
    """Map coordinates (n, 2), from about -1 to 1, of vectors (n, d): their first two principal components."""
    return _placed(vectors, lambda distinct: _principal_components(distinct, 2))


def umap_layout(vectors: Vectors, progress: Progress = silent) -> Vectors:
    """Map coordinates (n, 2), from about -1 to 1, of vectors (n, d), by UMAP.

    UMAP starts from the PCA map, so that topics stay on the same side. With fewer than 30 distinct vectors
    the PCA map is returned.
    """

    def project(distinct: Vectors) -> Vectors:
        if len(distinct) < FEWEST_FOR_UMAP:
            return _principal_components(distinct, 2)
        reduced = _principal_components(distinct, NEIGHBOUR_DIMENSIONS)
        progress(0, "Finding neighbours for the map")
        neighbours, distances = _nearest_neighbours(reduced)
        arrays = {
            "vectors": reduced,
            "neighbours": neighbours,
            "distances": distances,
            "start": reduced[:, :2],
        }
        return _run_child(arrays, portion(progress, 0.1, 1))

    return _placed(vectors, project)


def compile_umap() -> None:
    """Arrange a small map. numba keeps what it compiles, which spares the first real one a minute."""
    umap_layout(np.random.default_rng(0).normal(size=(2 * FEWEST_FOR_UMAP, 8)).astype(np.float32))


def start_umap_early() -> None:
    """Start the next map's process now. Most of a map's time goes into importing UMAP."""
    _early_children.append(_start_child())


def _placed(vectors: Vectors, project: Callable[[Vectors], Vectors]) -> Vectors:
    """Project the distinct points to within -1 and 1, then fan out copies so that each can be seen."""
    firsts, original = np.unique(first_of_each(vectors), return_inverse=True)
    places = project(vectors[firsts])
    places = places - places.mean(axis=0)
    places = places[original] / max(np.abs(places).max(), 1e-9)
    order = np.argsort(original, kind="stable")
    copy = np.empty(len(order))
    copy[order] = np.arange(len(order)) - np.searchsorted(original[order], original[order])
    offset = min(0.015, 0.2 / math.sqrt(len(vectors))) * np.sqrt(copy) * np.exp(1j * GOLDEN_ANGLE * copy)
    return (places + np.column_stack([offset.real, offset.imag])).astype(np.float32)


def _principal_components(vectors: Vectors, count: int) -> Vectors:
    return (vectors - vectors.mean(axis=0)) @ principal_axes(vectors, count)


def _nearest_neighbours(vectors: Vectors) -> tuple[Indices, Vectors]:
    """Exact neighbours, each point first among its own. UMAP's search takes longer just to compile."""
    from sklearn.neighbors import NearestNeighbors

    distances, neighbours = NearestNeighbors(n_neighbors=NEIGHBOURS).fit(vectors).kneighbors(vectors)
    distances[:, 0] = 0  # UMAP takes rounding error here for the distance to the nearest other point
    return neighbours.astype(np.int32), distances.astype(np.float32)


def _start_child() -> subprocess.Popen[bytes]:
    # Not multiprocessing, whose children would run Streamlit's current page as their main module.
    command = [sys.executable, "-P", umap_child.__file__]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.PIPE, bufsize=0)


def _run_child(arrays: dict[str, np.ndarray], progress: Progress) -> Vectors:
    try:
        child = _early_children.pop()
    except IndexError:
        child = _start_child()
    with tempfile.TemporaryDirectory() as folder, child:
        np.savez(Path(folder, umap_child.GIVEN), allow_pickle=False, **arrays)
        started, said = time.monotonic(), b""
        try:
            with suppress(OSError), cast(IO[bytes], child.stdin) as stdin:  # if it has ended, it said why
                stdin.write(os.fsencode(folder))
            while chunk := cast(IO[bytes], child.stderr).read(io.DEFAULT_BUFFER_SIZE):
                said += chunk.replace(umap_child.PULSE, b"")
                waited = time.monotonic() - started
                progress(waited / (waited + USUAL_UMAP_SECONDS), "Arranging the map")
        except BaseException:
            child.kill()
            raise
        if child.wait():
            reason = said.decode(errors="replace").strip().rpartition("\n")[2] or "its process was stopped"
            raise KcdashError(f"UMAP could not arrange the map ({reason}).")
        return np.load(Path(folder, umap_child.ANSWER))
