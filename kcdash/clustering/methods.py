"""The two ways to cluster a course: this project's and the paper's."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kcdash.clustering.corpus import Corpus
from kcdash.clustering.space import Embed, Space, content_space, reduced, topic_space
from kcdash.clustering.sweep import sweep
from kcdash.clustering.vectors import Indices, Vectors, centred, dots, group_sums, nearest, unit
from kcdash.progress import Progress

TOPIC_SWEEP = 32  # topics that are refined on the way down from here end up tighter
# A raw KC leaves its question's KC when its cosine with another question is higher by this much.
CLEARLY_NEARER = 0.25
USUAL_MAX_K, LARGEST_MAX_K = 200, 500
RAW_KCS_A_KC = 4  # at the least, for k to pass its usual maximum


class Grouping(NamedTuple):
    """A course's clusters at every size. The points clustered are questions or raw KCs."""

    labels: NDArray[np.int16]  # by number of clusters less one, and point
    silhouette: NDArray[np.float64]
    inertia: NDArray[np.float64]
    main_points: Indices  # by question: the point whose cluster is its main KC
    raw_points: Indices  # by raw KC that is not set aside: the point whose cluster it joins
    topics: NDArray[np.int16]  # by number of topics less one, and question; may have no rows
    questions: Vectors
    raw_kcs: Vectors


def default_method(corpus: Corpus, embed: Embed, progress: Progress) -> Grouping:
    """Cluster the questions by content, and again into broad topics by their place in the course."""
    space = content_space(corpus, embed, corpus.active)
    used = np.union1d(corpus.asked, corpus.owners[corpus.active])
    found = sweep(unit(space.questions[used]), _max_k(corpus), progress=progress)
    main_points = np.zeros(len(corpus.texts), int)
    main_points[used] = np.arange(len(used))
    topics = np.zeros((0, len(corpus.texts)), np.int16)
    if (places := topic_space(corpus, space.questions)) is not None:
        most = max(round(math.log2(len(places) / 2)), 0)
        labels = sweep(places, TOPIC_SWEEP).labels[:most]
        topics = np.zeros((len(labels), len(corpus.texts)), np.int16)
        topics[:, corpus.asked] = labels
    homes = _homes(space, corpus.active, corpus.owners[corpus.active], used)
    return Grouping(*found, main_points, main_points[homes], topics, *space)


def default_map(corpus: Corpus, embed: Embed) -> Vectors:
    """Unit vectors (raw KCs, d) for the map, each near the question whose KC it joins.

    Every raw KC counts here, so that setting one aside moves none.
    """
    every = np.arange(len(corpus.raw_kcs))
    space = content_space(corpus, embed, every)
    homes = _homes(space, every, corpus.owners, np.arange(len(corpus.texts)))
    return unit(np.add(unit(space.questions)[homes], unit(space.raw_kcs) / 2, dtype=np.float32))


def paper_method(corpus: Corpus, embed: Embed, progress: Progress) -> Grouping:
    """Cluster the raw KCs' descriptions by k-means. A question's main KC is that of its first raw KC."""
    vectors, active, n = paper_map(corpus, embed), corpus.active, len(corpus.texts)
    found = sweep(vectors[active], _max_k(corpus), progress=progress)
    questions = unit(group_sums(vectors, corpus.owners[active], n, active))
    main_points = np.zeros(n, int)
    described, first = np.unique(corpus.owners[active], return_index=True)
    main_points[described] = first
    if len(bare := np.setdiff1d(corpus.asked, described)):
        questions[bare] = embed([corpus.texts[row] for row in bare])
        main_points[bare] = nearest(questions[bare], vectors[active])
    space = reduced(centred(questions), centred(vectors))
    return Grouping(*found, main_points, np.arange(len(active)), np.zeros((0, n), np.int16), *space)


def paper_map(corpus: Corpus, embed: Embed) -> Vectors:
    """The embeddings (raw KCs, d) of the raw KCs' descriptions."""
    return embed([raw.description or raw.name for raw in corpus.raw_kcs])


METHODS = {"default": (default_method, default_map), "paper": (paper_method, paper_map)}


def _max_k(corpus: Corpus) -> int:
    return min(max(len(corpus.active) // RAW_KCS_A_KC, USUAL_MAX_K), LARGEST_MAX_K)


def _homes(space: Space, rows: Indices, owners: Indices, among: Indices) -> Indices:
    """The question that each of these raw KCs goes with. A question's best raw KC always stays with it."""
    questions, raw_kcs = unit(space.questions), unit(space.raw_kcs[rows])
    others = among[nearest(raw_kcs, questions[among])]
    at_home = dots(raw_kcs, questions[owners])
    best = np.full(len(questions), -np.inf)
    np.maximum.at(best, owners, at_home)
    leaves = (dots(raw_kcs, questions[others]) > at_home + CLEARLY_NEARER) & (at_home < best[owners])
    return np.where(leaves, others, owners)
