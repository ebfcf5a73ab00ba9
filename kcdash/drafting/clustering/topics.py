"""Topics: folders of KCs that are alike in content and lie near each other in the course."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from kcdash.drafting.clustering.corpus import Corpus
from kcdash.drafting.clustering.sweep import sweep_labels
from kcdash.embeddings.vectors import Vectors, nearest, unit

KCS_A_TOPIC = 3  # at the least, on average
# What counts toward a topic beside a question's own content, which counts 1: that of the questions met within
# a share of the course, its position from 0 to 1, and its unit.
NEARBY = 0.05
SURROUNDINGS, POSITION, UNIT = 0.75, 0.5, 0.75


def group_kcs(places: Vectors, questions_of: Mapping[int, Sequence[int]]) -> dict[int, int]:
    """Each KC's topic, by k-means on the means of its questions' rows of `topic_space`.

    There are about log2(questions / 2) topics. The result is empty if there would be fewer than two.
    """
    kcs = [kc for kc, rows in questions_of.items() if rows]
    wanted = min(round(math.log2(len(places) / 2)), len(kcs) // KCS_A_TOPIC)
    if wanted < 2 or not places.shape[1]:
        return {}
    centres = np.array([places[questions_of[kc]].mean(axis=0) for kc in kcs])
    return dict(zip(kcs, sweep_labels(centres, wanted)[-1].tolist(), strict=True))


def topic_space(corpus: Corpus, content: Vectors) -> Vectors:
    """A row for each question: its content and, where known, its place in the course."""
    content, positions = unit(content), corpus.positions.copy()
    units = np.unique(corpus.units, return_inverse=True)[1]
    met = np.isfinite(positions)
    if not met.any() and not units.any():
        return content
    in_unit = np.eye(units.max() + 1, dtype=np.float32)[units]
    if met.any():
        likeness = np.hstack([content, in_unit])
        positions[~met] = positions[met][nearest(likeness[~met], likeness[met])]
    positions = np.nan_to_num(positions)
    nearby = _window_means(content, 2 * units + positions)
    parts = [content, SURROUNDINGS * nearby, POSITION * positions[:, None], UNIT * in_unit]
    return np.hstack(parts, dtype=np.float32)


def _window_means(vectors: Vectors, places: np.ndarray) -> Vectors:
    order = np.argsort(places, kind="stable")
    totals = np.cumsum(np.vstack([np.zeros(vectors.shape[1]), vectors[order]]), axis=0)
    first = np.searchsorted(places[order], places - NEARBY, "left")
    last = np.searchsorted(places[order], places + NEARBY, "right")
    return (totals[last] - totals[first]) / (last - first)[:, None]
