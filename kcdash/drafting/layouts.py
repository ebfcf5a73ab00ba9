"""Where a course's raw KCs lie on the map: an array with an x and a y for each."""

import numpy as np

from kcdash.drafting.clustering.layout import pca_layout, umap_layout
from kcdash.drafting.clustering.methods import METHODS
from kcdash.drafting.inputs import Inputs, check, content, inputs
from kcdash.progress import Progress, portion, silent
from kcdash.store.cache import stored
from kcdash.store.database import Store


def quick_layout(store: Store, progress: Progress = silent) -> np.ndarray:
    """By PCA."""
    return _places(store, "pca", _content(store), progress=progress)


def layout(store: Store, progress: Progress = silent) -> np.ndarray:
    """By UMAP."""
    return _places(store, "umap", _content(store), progress=progress)


def layout_if_ready(store: Store) -> np.ndarray | None:
    return _places.if_ready(store, "umap", _content(store))


def _content(store: Store) -> Inputs:
    """Content alone, so that setting a raw KC aside moves no dot."""
    given = inputs(store)
    check(given.corpus)
    return given._replace(corpus=given.corpus.content_only)


@stored
def _places(store: Store, kind: str, given: Inputs, progress: Progress) -> np.ndarray:
    _, on_map = METHODS[given.method]
    vectors = on_map(given.corpus, content(store, given, portion(progress, 0, 0)))
    return umap_layout(vectors, progress) if kind == "umap" else pca_layout(vectors)
