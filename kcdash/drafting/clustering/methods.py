"""The two ways to cluster a course: this project's and the paper's."""

from collections.abc import Callable
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from kcdash.drafting.clustering.corpus import Corpus
from kcdash.drafting.clustering.space import NO_TEXT, Space, is_quoted, neighbour_graph, reduced
from kcdash.drafting.clustering.students import Answers, pair_evidence, partners, set_together
from kcdash.drafting.clustering.sweep import Sweep, sweep, sweep_labels
from kcdash.drafting.clustering.topics import topic_space
from kcdash.drafting.clustering.views import Embed
from kcdash.embeddings.vectors import (
    Indices,
    Vectors,
    centred,
    dots,
    first_of_each,
    group_sums,
    nearest,
    unit,
)
from kcdash.progress import Progress, portion

Result = TypeVar("Result")

FOLDS = 3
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
    # Labels by fold, from the students outside it. Student n is in fold n % folds. Groups flatter the
    # students who shaped them, and more so the finer they are, so k is chosen on these.
    held_out: NDArray[np.int16]
    main_points: Indices  # by question: the point whose cluster is its main KC
    raw_points: Indices  # by raw KC that is not set aside: the point whose cluster it joins
    places: Vectors  # by question: where it lies for the sake of topics; no columns if there are to be none
    questions: Vectors
    raw_kcs: Vectors


def default_method(corpus: Corpus, answers: Answers | None, content: Content, progress: Progress) -> Grouping:
    """Cluster the questions by their content and by the drafting students' answers."""
    space = content.space(corpus.active)
    used = np.union1d(corpus.asked, corpus.owners[corpus.active])
    if answers is None:
        found = sweep(space.questions[used], _max_k(corpus), progress=progress)
        held_out = found.labels[None]
    else:
        among_used = answers._replace(
            question=np.searchsorted(used, answers.question), scopes=answers.scopes[:, used]
        )
        found, held_out = _sweeps(
            space.questions[used], corpus.units[used], among_used, _max_k(corpus), progress
        )
    main_points = np.zeros(len(corpus.texts), int)
    main_points[used] = np.arange(len(used))
    places = topic_space(corpus, space.questions)
    homes = _homes(space, corpus, corpus.active, used)
    return Grouping(*found, held_out, main_points, main_points[homes], places, *space)


def _sweeps(
    content: Vectors, units: Indices, answers: Answers, max_k: int, progress: Progress
) -> tuple[Sweep, NDArray[np.int16]]:
    """The clusters that all these students give, and the labels that they give without each fold."""
    max_k = min(max_k, len(np.unique(first_of_each(content))))
    near, neighbours = partners(content), neighbour_graph(content)

    def with_answers(cluster: Callable[..., Result], group: Answers, turn: int) -> Result:
        vectors = unit(np.hstack([content, set_together(group, neighbours)]))
        part = portion(progress, turn / (FOLDS + 1), (turn + 1) / (FOLDS + 1))
        return cluster(vectors, max_k, evidence=pair_evidence(group, near, units), progress=part)

    found = with_answers(sweep, answers, 0)
    held_out = [
        with_answers(sweep_labels, answers.only(answers.student % FOLDS != fold), 1 + fold)
        for fold in range(FOLDS)
    ]
    finest = min(map(len, [found.labels, *held_out]))
    return Sweep._make(part[:finest] for part in found), np.stack([labels[:finest] for labels in held_out])


def default_map(corpus: Corpus, content: Content) -> Vectors:
    """Unit vectors (raw KCs, d) for the map, each near the question whose KC it joins.

    Every raw KC counts here, so that setting one aside moves none.
    """
    every = np.arange(len(corpus.raw_kcs))
    space = content.space(every)
    homes = _homes(space, corpus, every, np.arange(len(corpus.texts)))
    return unit(np.add(unit(space.questions)[homes], unit(space.raw_kcs) / 2, dtype=np.float32))


def paper_method(corpus: Corpus, answers: Answers | None, content: Content, progress: Progress) -> Grouping:
    """Cluster the raw KCs' descriptions by k-means. A question's main KC is that of its first raw KC.

    The students' answers play no part.
    """
    vectors, active, n = paper_map(corpus, content), corpus.active, len(corpus.texts)
    found = sweep(vectors[active], _max_k(corpus), progress=progress)
    questions = unit(group_sums(vectors, corpus.owners[active], n, active))
    main_points = np.zeros(n, int)
    described, first = np.unique(corpus.owners[active], return_index=True)
    main_points[described] = first
    if len(bare := np.setdiff1d(corpus.asked, described)):
        questions[bare] = content.embed([corpus.texts[row] or NO_TEXT for row in bare])
        main_points[bare] = nearest(questions[bare], vectors[active])
    space = reduced(centred(questions), centred(vectors))
    no_topics = np.zeros((n, 0), np.float32)
    return Grouping(*found, found.labels[None], main_points, np.arange(len(active)), no_topics, *space)


def paper_map(corpus: Corpus, content: Content) -> Vectors:
    """The embeddings (raw KCs, d) of the raw KCs' descriptions."""
    return content.embed([raw.description or raw.name for raw in corpus.raw_kcs])


METHODS = {"default": (default_method, default_map), "paper": (paper_method, paper_map)}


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
