"""Where questions and raw KCs lie, by what they say and by where they come in the course."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from kcdash.domain.question import RawKC
from kcdash.drafting.clustering import views
from kcdash.drafting.clustering.corpus import Corpus
from kcdash.drafting.clustering.views import DIMENSIONS, Embed
from kcdash.embeddings.vectors import (
    Indices,
    Vectors,
    centred,
    first_of_each,
    group_sums,
    principal_axes,
    unit,
)

if TYPE_CHECKING:
    from scipy.sparse import csr_array

QUOTE = ", as in “"  # in a description that is only the name and the question
NO_TEXT = "(no text)"
DESCRIBED = 4  # the weight of raw KCs that were written for a question, beside 1 for its own key words
NEIGHBOURS = 10
ALIKE = 0.5  # the mean cosine below which a question's neighbours count for less
SMOOTHING, SMOOTHING_STEPS = 0.6, 3  # the neighbours' share of a question, and how often it is passed on


class Space(NamedTuple):
    """Vectors with the same columns, so that a raw KC can be compared with a question."""

    questions: Vectors
    raw_kcs: Vectors


def is_quoted(raw: RawKC) -> bool:
    """Whether it is only a phrase from the questions, which tells nothing that their text does not."""
    return raw.description.startswith(raw.name + QUOTE)


def raw_kc_text(raw: RawKC) -> str:
    """Its name and description, without a quotation of its question."""
    if is_quoted(raw):
        return raw.name
    return raw.description if raw.description.startswith(raw.name) else f"{raw.name}: {raw.description}"


def content_space(corpus: Corpus, embed: Embed, counted: Indices) -> Space:
    """Where questions and raw KCs lie. Only the raw KCs that are `counted` bear on their questions.

    Three views stand side by side: a question's meaning, its wording, and its key words with its raw KCs.
    Embeddings know synonyms, but blur the terms and notation that tell one KC of a course from the next.
    """
    n, raw_texts = len(corpus.texts), [raw_kc_text(raw) for raw in corpus.raw_kcs]
    counted = counted[[not is_quoted(corpus.raw_kcs[row]) for row in counted]] if len(counted) else counted
    vectors = embed([*(text or NO_TEXT for text in corpus.texts), *raw_texts])
    meaning, raw_meaning = centred(vectors[:n]), centred(vectors[n:]) if raw_texts else vectors[n:]

    documents = list(corpus.texts)
    for row in counted:
        documents[corpus.owners[row]] += f"\n{raw_texts[row]}"
    wording, raw_wording = views.wording(documents, raw_texts)

    concepts = views.key_words(corpus.texts, unit(vectors[:n].mean(axis=0)[None])[0], embed, corpus.language)
    concepts += DESCRIBED * unit(group_sums(raw_meaning, corpus.owners[counted], n, counted))
    space = reduced(
        unit(np.hstack([meaning, centred(wording), centred(unit(concepts))])),
        unit(np.hstack([raw_meaning, raw_wording, raw_meaning])),
    )
    # Copies of a question count once, and stay equal to the last bit.
    firsts, original = np.unique(first_of_each(space.questions), return_inverse=True)
    distinct = unit(space.questions[firsts])
    axes = _steady_axes(distinct)
    return Space(_smoothed(unit(distinct @ axes))[original], unit(space.raw_kcs @ axes))


def neighbour_graph(vectors: Vectors) -> "csr_array":
    """Weights (n, n) from each unit vector to its nearest others, and to those that have it as theirs.

    A weight is in proportion to the cosine, and a row's add up to 1, or less if nothing is much like it.
    """
    from scipy.sparse import csr_array
    from sklearn.neighbors import kneighbors_graph

    count = min(NEIGHBOURS, len(vectors) // 4)
    if not count:
        return csr_array((len(vectors), len(vectors)), dtype=np.float32)
    graph = csr_array(kneighbors_graph(vectors, count, mode="distance"), dtype=np.float32)
    graph.data = np.maximum(1 - graph.data**2 / 2, 0)
    graph = graph + graph.T
    return csr_array(graph / np.maximum(graph.sum(axis=1), ALIKE * count)[:, None])


def _steady_axes(vectors: Vectors) -> Vectors:
    """A map (d, d) that shrinks the directions in which neighbours differ, such as a story's props."""
    differences = vectors - neighbour_graph(vectors) @ vectors
    variances, axes = np.linalg.eigh(differences.T @ differences)
    # Few questions give only a rough estimate of those directions, so then all are treated more alike.
    prior = variances.mean() * (0.5 + 4 * len(axes) / len(vectors))
    return (axes / np.sqrt(np.maximum(variances + prior, 1e-6))).astype(np.float32)


def _smoothed(vectors: Vectors) -> Vectors:
    """Each row drawn toward its neighbours, which evens out the accidents of one question's wording."""
    graph, drawn = neighbour_graph(vectors), vectors
    for _ in range(SMOOTHING_STEPS):
        drawn = (1 - SMOOTHING) * vectors + SMOOTHING * (graph @ drawn)
    return unit(drawn)


def reduced(questions: Vectors, raw_kcs: Vectors) -> Space:
    """Keep the directions in which questions differ most. The rest is mostly one question's own details."""
    axes = principal_axes(questions, DIMENSIONS)
    # Copies of a question must stay equal to the last bit, which a matrix product does not promise.
    return Space((questions @ axes)[first_of_each(questions)], raw_kcs @ axes)
