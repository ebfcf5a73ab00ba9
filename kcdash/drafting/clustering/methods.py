"""The two ways to cluster a course: this project's and the paper's. Neither reads any answer."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kcdash.drafting.clustering.corpus import Corpus
from kcdash.drafting.clustering.skill_sweep import skill_labels
from kcdash.drafting.clustering.space import NO_TEXT, Space, is_quoted, reduced
from kcdash.drafting.clustering.sweep import measured, sweep
from kcdash.drafting.clustering.topics import topic_space
from kcdash.drafting.clustering.views import Embed
from kcdash.embeddings.vectors import (
    Indices,
    Vectors,
    centred,
    dots,
    group_sums,
    nearest,
    unit,
)
from kcdash.progress import Progress

# A raw KC leaves its question's KC when its cosine with another question is higher by this much.
CLEARLY_NEARER = 0.25
USUAL_MAX_K, LARGEST_MAX_K = 200, 500
RAW_KCS_A_KC = 4  # at the least, for k to pass its usual maximum


class Content(NamedTuple):
    """How a method gets vectors, which its caller may have stored."""

    embed: Embed
    space: Callable[[Indices], Space]  # the corpus's `content_space`, given the raw KCs that count


class Grouping(NamedTuple):
    """A course's clusters at every size. The points clustered are questions or raw KCs."""

    labels: NDArray[np.int16]  # by number of clusters less one, and point
    silhouette: NDArray[np.float64]
    inertia: NDArray[np.float64]
    main_points: Indices  # by question: the point whose cluster is its main KC
    raw_points: Indices  # by raw KC that is not set aside: the point whose cluster it joins
    places: Vectors  # by question: where it lies for the sake of topics; no columns if there are to be none
    questions: Vectors
    raw_kcs: Vectors


def default_method(corpus: Corpus, content: Content, progress: Progress) -> Grouping:
    """Keep a skill list as it is, or else cluster the questions by their content."""
    space = content.space(corpus.active)
    if corpus.is_listed:
        return _through_the_list(corpus, space, progress)
    used = np.union1d(corpus.asked, corpus.owners[corpus.active])
    found = sweep(space.questions[used], _max_k(corpus), progress=progress)
    main_points = np.zeros(len(corpus.texts), int)
    main_points[used] = np.arange(len(used))
    homes = _homes(space, corpus, corpus.active, used)
    return Grouping(*found, main_points, main_points[homes], topic_space(corpus, space.questions), *space)


def _through_the_list(corpus: Corpus, space: Space, progress: Progress) -> Grouping:
    """Each tag is a point, so a question keeps its further skills at every size."""
    active, skills = corpus.active, corpus.skills
    vectors = _beside_questions(space, corpus.owners)[active]
    first_uses = active[np.unique(skills, return_index=True)[1]]
    topics = np.unique(
        [(corpus.raw_kcs[row].topic or "").casefold() for row in first_uses], return_inverse=True
    )
    found = measured(vectors, skill_labels(vectors, skills, topics[1], _max_k(corpus)), progress)
    no_places = np.zeros((len(corpus.texts), 0), np.float32)
    return Grouping(*found, _first_raw_kcs(corpus)[1], np.arange(len(active)), no_places, *space)


def default_map(corpus: Corpus, content: Content) -> Vectors:
    """Unit vectors (raw KCs, d) for the map, each near the question whose KC it joins.

    Every raw KC counts here, so that setting one aside moves none.
    """
    every = np.arange(len(corpus.raw_kcs))
    space = content.space(every)
    if corpus.is_listed:
        return _beside_questions(space, corpus.owners)
    return _beside_questions(space, _homes(space, corpus, every, np.arange(len(corpus.texts))), share=0.5)


def _beside_questions(space: Space, questions: Indices, share: float = 1) -> Vectors:
    """Each raw KC's place: that of one of the questions, and this much of its own."""
    return unit(np.add(unit(space.questions)[questions], share * unit(space.raw_kcs), dtype=np.float32))


def paper_method(corpus: Corpus, content: Content, progress: Progress) -> Grouping:
    """Cluster the raw KCs' descriptions by k-means. A question's main KC is that of its first raw KC."""
    vectors, active, n = paper_map(corpus, content), corpus.active, len(corpus.texts)
    found = sweep(vectors[active], _max_k(corpus), progress=progress)
    questions = unit(group_sums(vectors, corpus.owners[active], n, active))
    described, main_points = _first_raw_kcs(corpus)
    if len(bare := np.setdiff1d(corpus.asked, described)):
        questions[bare] = content.embed([corpus.texts[row] or NO_TEXT for row in bare])
        main_points[bare] = nearest(questions[bare], vectors[active])
    space = reduced(centred(questions), centred(vectors))
    no_topics = np.zeros((n, 0), np.float32)
    return Grouping(*found, main_points, np.arange(len(active)), no_topics, *space)


def paper_map(corpus: Corpus, content: Content) -> Vectors:
    """The embeddings (raw KCs, d) of the raw KCs' descriptions."""
    return content.embed([raw.description or raw.name for raw in corpus.raw_kcs])


METHODS = {"default": (default_method, default_map), "paper": (paper_method, paper_map)}


def _first_raw_kcs(corpus: Corpus) -> tuple[Indices, Indices]:
    """The questions that have a raw KC in use, and for every question the place of its first among those."""
    main_points = np.zeros(len(corpus.texts), int)
    described, first = np.unique(corpus.owners[corpus.active], return_index=True)
    main_points[described] = first
    return described, main_points


def _max_k(corpus: Corpus) -> int:
    return min(max(len(corpus.active) // RAW_KCS_A_KC, USUAL_MAX_K), LARGEST_MAX_K)


def _homes(space: Space, corpus: Corpus, rows: Indices, among: Indices) -> Indices:
    """The question that each of these raw KCs goes with. A question's best raw KC always stays with it."""
    questions, raw_kcs, owners = unit(space.questions), unit(space.raw_kcs[rows]), corpus.owners[rows]
    others = among[nearest(raw_kcs, questions[among])]
    at_home = dots(raw_kcs, questions[owners])
    best = np.full(len(questions), -np.inf)
    np.maximum.at(best, owners, at_home)
    leaves = (dots(raw_kcs, questions[others]) > at_home + CLEARLY_NEARER) & (at_home < best[owners])
    # A phrase that a question merely uses is too weak a reason to give it another KC.
    leaves &= ~np.array([is_quoted(corpus.raw_kcs[row]) for row in rows], bool)
    return np.where(leaves, others, owners)
