"""Where questions and raw KCs lie, by what they say and by where they come in the course."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from kcdash.clustering.corpus import Corpus
from kcdash.clustering.vectors import Indices, Vectors, centred, group_sums, nearest, principal_axes, unit
from kcdash.domain.question import RawKC

Embed = Callable[[Sequence[str]], Vectors]

DIMENSIONS = 64
# A topic is judged by the questions that students meet within this share of the course.
NEARBY = 0.05
# What else counts toward a topic, beside those questions' content.
OWN_CONTENT, POSITION, UNIT = 0.25, 1.5, 0.75


class Space(NamedTuple):
    """A row is shorter than 1 by as much as it is unlike anything else in the course."""

    questions: Vectors
    raw_kcs: Vectors


def raw_kc_text(raw: RawKC) -> str:
    return raw.description if raw.description.startswith(raw.name) else f"{raw.name}: {raw.description}"


def content_space(corpus: Corpus, embed: Embed, counted: Indices) -> Space:
    """Join meaning with wording, and each question with those of its raw KCs that are `counted`.

    Embeddings know synonyms, but blur the terms and notation that tell one KC of a course from the next.
    """
    n = len(corpus.texts)
    raw_texts = [raw_kc_text(raw) for raw in corpus.raw_kcs]
    vectors = embed([*corpus.texts, *raw_texts])
    meaning = unit(vectors[:n] + unit(group_sums(vectors[n:], corpus.owners[counted], n, counted)))
    documents = list(corpus.texts)
    for row in counted:
        documents[corpus.owners[row]] += f" {raw_texts[row]}"
    wording, raw_wording = _wording(documents, raw_texts)
    questions = unit(np.hstack([centred(meaning), centred(wording)]))
    raw_kcs = unit(np.hstack([centred(vectors[n:]), centred(raw_wording)]))
    return reduced(questions, raw_kcs)


def reduced(questions: Vectors, raw_kcs: Vectors) -> Space:
    """Keep the directions in which questions differ most. The rest is mostly one question's own details."""
    from scipy.sparse import csr_array

    axes = principal_axes(questions, DIMENSIONS)
    # A sparse product treats every row alike, so copies of a question stay equal to the last bit.
    return Space(csr_array(questions) @ axes, raw_kcs @ axes)


def topic_space(corpus: Corpus, content: Vectors) -> Vectors | None:
    """A row for each question that is asked, or None if the course has neither order nor units."""
    content, positions = unit(content[corpus.asked]), corpus.positions[corpus.asked]
    units = np.unique(corpus.units[corpus.asked], return_inverse=True)[1]
    met = np.isfinite(positions)
    if not met.any() and not units.any():
        return None
    in_unit = np.eye(units.max() + 1, dtype=np.float32)[units]
    if met.any():
        likeness = np.hstack([content, in_unit])
        positions[~met] = positions[met][nearest(likeness[~met], likeness[met])]
    positions = np.nan_to_num(positions)
    nearby = _window_means(content, 2 * units + positions)
    parts = [nearby, OWN_CONTENT * content, POSITION * positions[:, None], UNIT * in_unit]
    return np.hstack(parts, dtype=np.float32)


def _window_means(vectors: Vectors, places: np.ndarray) -> Vectors:
    order = np.argsort(places, kind="stable")
    totals = np.cumsum(np.vstack([np.zeros(vectors.shape[1]), vectors[order]]), axis=0)
    first = np.searchsorted(places[order], places - NEARBY, "left")
    last = np.searchsorted(places[order], places + NEARBY, "right")
    return (totals[last] - totals[first]) / (last - first)[:, None]


def _wording(documents: Sequence[str], others: Sequence[str]) -> tuple[Vectors, Vectors]:
    """Latent semantic analysis of words, symbols and their pairs, fitted to the documents."""
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.utils.extmath import randomized_svd

    weigher = TfidfVectorizer(
        preprocessor=lambda text: re.sub(r"\d+", "0", text.casefold()),
        token_pattern=r"[^\W\d]+|\S",
        ngram_range=(1, 2),
        sublinear_tf=True,
        dtype=np.float32,
    )
    terms = weigher.fit_transform(documents)
    shared = np.bincount(terms.indices) >= min(2, len(documents))
    if not shared.any():
        return np.zeros((len(documents), 1), np.float32), np.zeros((len(others), 1), np.float32)
    terms = terms[:, shared]
    terms = terms.multiply(1 / np.maximum(np.sqrt(terms.power(2).sum(axis=1)), 1e-6)).tocsr()
    axes = randomized_svd(terms, DIMENSIONS, n_iter=5, random_state=0)[2].T
    return unit(terms @ axes), unit(weigher.transform(others)[:, shared] @ axes)
