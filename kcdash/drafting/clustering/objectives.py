"""Which objective each question tests, judged from the objectives' wording before any tag is known."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kcdash.drafting.clustering.corpus import Corpus
from kcdash.drafting.clustering.space import NO_TEXT, content_space, neighbour_graph
from kcdash.drafting.clustering.views import Embed
from kcdash.embeddings.vectors import Indices, Vectors, centred, unit

OWN_MEANING = 0.3  # the share of a question's own embedding in its cosine with another
SPELLING = 0.25  # the weight of shared spelling, beside 1 for embeddings
# A question's neighbours count as much as it does when an objective has this many questions on average.
EVEN_SIZE = 3
SMOOTHING_STEPS = 5
CONTRAST = 3  # log odds for a standard deviation of similarity
EVENNESS, BALANCING_STEPS = 0.6, 20  # 1 would give every objective the same number of questions
# A question fits no objective when its best match is below this share of what the best tenth reach.
WEAK_MATCH = 0.3
# An objective may have no question if its two best match it less than this share of what most others reach.
WEAK_OBJECTIVE = 0.7
REFUTATIONS = 2  # answers against an objective, with none for it, after which it is not proposed
ONE_KC = 0.5  # the mean cosine from which questions that fit no objective are drafted as one KC


class QuestionSpace(NamedTuple):
    """Unit vectors for a course's n questions."""

    places: Vectors  # (n, d): those that a draft's groups are cut from
    meanings: Vectors  # (n, e): each question's own embedding, centred

    @property
    def joined(self) -> Vectors:
        """Both (n, d + e). Places blur neighbours together, and meanings tell them apart again."""
        return unit(np.hstack([(1 - OWN_MEANING) ** 0.5 * self.places, OWN_MEANING**0.5 * self.meanings]))


def question_space(corpus: Corpus, embed: Embed) -> QuestionSpace:
    """Questions lie together for their content, as in a draft."""
    places = unit(content_space(corpus, embed, corpus.active).questions)
    return QuestionSpace(places, centred(embed([text or NO_TEXT for text in corpus.texts])))


def prior(space: QuestionSpace, texts: Sequence[str], objectives: Sequence[str], embed: Embed) -> Vectors:
    """For n question texts and k objectives, (n, k + 1): each objective's chance, then 1 if none fits."""
    from scipy.special import softmax

    graph, size = neighbour_graph(space.places), len(texts) / len(objectives)
    neighbours_share = size / (size + EVEN_SIZE)

    def smoothed(own: Vectors) -> Vectors:
        drawn = own
        for _ in range(SMOOTHING_STEPS):
            drawn = (1 - neighbours_share) * own + neighbours_share * (graph @ drawn)
        return drawn

    cosines = space.meanings @ embed(objectives).T
    similarity = _standardised(cosines) + SPELLING * _standardised(_shared_spelling(texts, objectives))
    chances = _balanced(softmax(CONTRAST * smoothed(similarity).astype(np.float64), axis=1))
    match = smoothed(cosines).max(axis=1)
    return np.column_stack([chances, match < WEAK_MATCH * np.quantile(match, 0.9)]).astype(np.float32)


def weakly_matched(texts: Sequence[str], objectives: Sequence[str], embed: Embed) -> NDArray[np.bool_]:
    """Which objectives (k,) are unlike every question, both in meaning and in spelling."""

    def is_weak(cosines: Vectors) -> NDArray[np.bool_]:
        best = np.sort(cosines, axis=0)[-2:].mean(axis=0)
        return best < WEAK_OBJECTIVE * np.quantile(best, 0.75)

    meanings = embed([text or NO_TEXT for text in texts]) @ embed(objectives).T
    return is_weak(meanings) & is_weak(_shared_spelling(texts, objectives))


def untested(
    weak: NDArray[np.bool_], chances: Vectors, known: Mapping[int, Sequence[int]]
) -> NDArray[np.bool_]:
    """Which objectives (k,) no question seems to test. `chances` (n, k) is the prior.

    One answer for an objective outweighs a weak match, and any number against it.
    """
    refutations = np.bincount(chances[list(known)].argmax(axis=1), minlength=len(weak))
    found = weak | (refutations >= REFUTATIONS)
    found[[column for columns in known.values() for column in columns]] = False
    return found if not found.all() else ~found


def group_misfits(places: Vectors) -> Indices:
    """A group number (m,) for each of the questions (m, d) that fit no objective."""
    from scipy.cluster.hierarchy import fcluster, linkage

    if len(places) < 2:
        return np.zeros(len(places), int)
    return fcluster(linkage(places, "average", "sqeuclidean"), 2 * (1 - ONE_KC), "distance")


def _shared_spelling(texts: Sequence[str], objectives: Sequence[str]) -> Vectors:
    """TF-IDF cosines (n, k) over runs of letters, which need no stemmer and no spaces between words."""
    from sklearn.feature_extraction.text import TfidfVectorizer

    counter = TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 4), sublinear_tf=True, dtype=np.float32)
    terms = counter.fit_transform([*texts, *objectives])
    return (terms[: len(texts)] @ terms[len(texts) :].T).toarray()


def _standardised(similarity: Vectors) -> Vectors:
    """At SD 1, and less each column's mean, since a broad objective is a little like every question."""
    similarity = similarity - similarity.mean(axis=0)
    similarity -= similarity.mean(axis=1, keepdims=True)
    return similarity / max(similarity.std(), 1e-6)


def _balanced(chances: np.ndarray) -> np.ndarray:
    """Unbalanced Sinkhorn scaling of (n, k): each objective was written because some question tests it."""
    n, k = chances.shape
    weights = np.ones(k)
    for _ in range(BALANCING_STEPS):
        drawn = chances.T @ (1 / (chances @ weights))
        weights = (n / k / np.maximum(drawn, 1e-12)) ** EVENNESS
    return chances * weights / (chances @ weights)[:, None]
