"""Raw KCs without a language model: the course's own terms that best fit each question and those like it."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import pairwise

import numpy as np
from scipy.sparse import csr_array

from kcdash import language
from kcdash.clustering.corpus import Corpus
from kcdash.clustering.space import QUOTE, content_space, neighbour_graph
from kcdash.clustering.vectors import unit
from kcdash.clustering.views import Embed, keyness, words_of
from kcdash.domain.question import Question, RawKC
from kcdash.extraction.sentences import read_wordings
from kcdash.extraction.terms import Term, find_terms
from kcdash.extraction.titles import find_titles
from kcdash.extraction.wording import question_text
from kcdash.words import shorten

MOST_KCS = 3
CANDIDATES = 8  # terms embedded for one question
NEAR_THE_BEST = 0.4  # a further term needs this share of the first one's score
QUOTE_LENGTH = 160
OWN_USE = 0.4  # the share of a term's support that comes from the question itself, beside its neighbours
ENOUGH_USES = 5  # in distinct sentences, from which a phrase is fully trusted to be a term
COMPOUND, PROPER_NAME = 2.0, 0.3  # what a term of several words is worth, and one such as "Katie"
TASK_KEYNESS = 2.5  # that of a typical technical word
# A phrase in this share of the questions tells none from another, in a course with at least this many.
EVERYWHERE, FEWEST_TO_TELL = 0.9, 10


def extract(questions: Sequence[Question], embed: Embed) -> dict[str, list[RawKC]]:
    """Up to three raw KCs for each question, the best first. One with nothing to read gets none."""
    wordings = read_wordings(questions)
    readable = [
        (question, wording, text, title)
        for question, wording, title in zip(questions, wordings, find_titles(questions), strict=True)
        if (text := question_text(question, wording))
    ]
    if not readable:
        return {}
    asked, read, texts, titles = zip(*readable, strict=True)
    spoken = language.main_language(texts)
    terms = find_terms(asked, read, spoken)
    return {
        question.id: [
            RawKC(question.id, name, f"{name}{QUOTE}{shorten(title, QUOTE_LENGTH)}”") for name in names
        ]
        for question, title, names in zip(
            asked, titles, _best_terms(texts, terms, embed, spoken), strict=True
        )
    }


def _best_terms(texts: Sequence[str], terms: Sequence[Term], embed: Embed, spoken: str) -> list[list[str]]:
    """A candidate's score is its prior, times how near it lies to the question and to the whole course."""
    key = keyness(texts, spoken)
    priors = np.array([_prior(term, len(texts), key, spoken) for term in terms])
    if not priors.any():
        return [[] for _ in texts]
    graph = neighbour_graph(content_space(Corpus.of_texts(texts, spoken), embed, np.zeros(0, int)).questions)
    candidates = _candidates(terms, priors, graph)
    names = list(dict.fromkeys(name for found in candidates for name in found))
    named, vectors = dict(zip(names, embed(names), strict=True)), embed(texts)
    centre = unit(vectors.mean(axis=0, keepdims=True))[0]
    chosen = []
    for found, vector in zip(candidates, unit(vectors + 2 * (graph @ vectors)), strict=True):
        fits = {name: max(named[name] @ vector, 0.01) * max(named[name] @ centre, 0.01) for name in found}
        chosen.append(_varied({name: prior * fits[name] ** 2 for name, prior in found.items()}))
    return chosen


def _candidates(terms: Sequence[Term], priors: np.ndarray, graph: csr_array) -> list[dict[str, float]]:
    """Each question's likeliest terms by name. A story that names no concept takes its neighbours' terms."""
    rows, columns, weights = zip(
        *((row, column, weight) for column, term in enumerate(terms) for row, weight in term.weights.items()),
        strict=True,
    )
    uses = csr_array((weights, (rows, columns)), shape=(graph.shape[0], len(terms)))
    nearby, is_task = graph @ uses, np.array([term.is_task for term in terms])
    nearby = nearby.multiply(~is_task) + nearby.multiply(uses.multiply(is_task))  # notation is never borrowed
    scores = csr_array((OWN_USE * uses + (1 - OWN_USE) * nearby).sqrt().multiply(priors))
    scores.eliminate_zeros()
    candidates = []
    for start, end in pairwise(scores.indptr):
        best = start + np.argsort(-scores.data[start:end], kind="stable")[:CANDIDATES]
        candidates.append({terms[scores.indices[at]].name: float(scores.data[at]) for at in best})
    return candidates


def _prior(term: Term, n_questions: int, key: Mapping[str, float], spoken: str) -> float:
    """How likely a phrase is to name a KC, from how the course uses it."""
    rarity = math.log((n_questions + 1) / len(term.weights))
    if term.is_task:
        return rarity * TASK_KEYNESS * COMPOUND
    if n_questions >= FEWEST_TO_TELL and len(term.weights) >= EVERYWHERE * n_questions:
        return 0
    words = words_of(term.name, spoken)
    typical = max(sum(key.get(word, 0) for word in words) / max(len(words), 1), 0.1)
    recurs = min(math.log(1 + min(len(term.sentences), len(term.weights)), 1 + ENOUGH_USES), 1)
    intact = math.sqrt((sum(term.sentences.values()) + 0.1) / len(term.sentences))
    shape = (COMPOUND if len(words) > 1 else 1) * (PROPER_NAME if term.is_proper_name else 1)
    return rarity * typical * recurs * intact * shape


def _varied(scores: dict[str, float]) -> list[str]:
    """The top terms, without any that is part of one already taken or holds it."""
    chosen: list[str] = []
    for name, score in Counter(scores).most_common():
        own = name.casefold().removesuffix("s")
        overlaps = any(
            own in other.casefold() or other.casefold().removesuffix("s") in own for other in chosen
        )
        if not overlaps and (not chosen or score >= NEAR_THE_BEST * scores[chosen[0]]):
            chosen.append(name)
    return chosen[:MOST_KCS]
