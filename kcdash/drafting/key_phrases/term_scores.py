"""How well each of a course's terms would name the KC of each question."""

import math
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from kcdash import language
from kcdash.drafting.clustering.views import Embed, keyness, words_of
from kcdash.drafting.key_phrases.terms import KeyTerm
from kcdash.embeddings.vectors import unit

CANDIDATES = 8  # terms embedded for one question
OWN_USE = 0.4  # the share of a term's support that comes from the question itself, beside its neighbours
ENOUGH_USES = 5  # independent ones, from which a phrase is fully trusted to be a term
# What a term is worth if it has several words, is one word as common as "value", or is one such as "Paris".
COMPOUND, EVERYDAY, PROPER_NAME = 2.0, 0.5, 0.3
RAREST = 40  # a term in fewer questions than one in this many gains nothing more by its rarity
TASK_KEYNESS, MOST_KEYNESS = 2.0, 3.0  # in powers of ten; a misspelling would otherwise beat any term
# A phrase in this share of the questions tells none from another, in a course with at least this many.
EVERYWHERE, FEWEST_TO_TELL = 0.9, 10
MOSTLY_A_LABEL = 0.4  # of `KeyTerm.as_label`
# A phrase that lies nearer to this than to the course is about answering, as "Question mark" is.
INSTRUCTIONS = "quiz question, answer, instructions"
UNRELATED = 0.2  # a cosine below which nearness means nothing
# The embedding model knows little of jargon such as "superkey", so a term that the course has established
# is taken to have at least this cosine with the course and with its questions.
JARGON_COSINE, JARGON_KEYNESS = 0.35, 2.5
CENTRAL = 0.5  # the cosine with the course from which a phrase is no prop, though only one story has it


class Candidate(NamedTuple):
    term: KeyTerm
    score: float
    is_prop: bool  # only one story has it, and it is not central to the course
    is_incidental: bool  # a story's character, a name from code or a word about answering


def rank_terms(
    texts: Sequence[str], terms: Sequence[KeyTerm], graph: csr_array, embed: Embed, spoken: str
) -> list[list[Candidate]]:
    """Each question's likeliest terms, the best first. `graph` (n, n) weighs each question's neighbours.

    A score is the term's prior, times its use in and around the question, times how near its meaning lies to
    the question and to the whole course.
    """
    key = keyness(texts, spoken)
    typical = [_keyness(term, key, spoken) for term in terms]
    priors = np.array(
        [_prior(term, one, len(texts), spoken) for term, one in zip(terms, typical, strict=True)]
    )
    if not priors.any():
        return [[] for _ in texts]
    shortlists = _shortlists(terms, priors, graph)
    used = list(dict.fromkeys(column for found in shortlists for column in found))
    *meanings, instructions = embed([*(terms[column].name for column in used), INSTRUCTIONS])
    meaning_of, vectors = dict(zip(used, meanings, strict=True)), embed(texts)
    centre = unit(vectors.mean(axis=0, keepdims=True))[0]
    incidental = {
        column
        for column, meaning in meaning_of.items()
        if _is_incidental(terms[column]) or meaning @ instructions > max(meaning @ centre, UNRELATED)
    }
    ranked = []
    for found, vector in zip(shortlists, unit(vectors + 2 * (graph @ vectors)), strict=True):
        candidates = []
        for column, support in found.items():
            term, meaning = terms[column], meaning_of[column]
            is_jargon = typical[column] >= JARGON_KEYNESS and term.independent_uses >= ENOUGH_USES
            least = JARGON_COSINE if is_jargon else 0.01
            fit = (max(meaning @ vector, least) * max(meaning @ centre, least)) ** 2
            is_prop = len(term.stories) == 1 and meaning @ centre < CENTRAL
            candidates.append(Candidate(term, support * fit, is_prop, column in incidental))
        ranked.append(sorted(candidates, key=lambda candidate: -candidate.score))
    return ranked


def _shortlists(terms: Sequence[KeyTerm], priors: np.ndarray, graph: csr_array) -> list[dict[int, float]]:
    """Each question's best supported terms, by index: those that it uses, and its neighbours too."""
    rows, columns, weights = zip(
        *((row, column, weight) for column, term in enumerate(terms) for row, weight in term.weights.items()),
        strict=True,
    )
    uses = csr_array((weights, (rows, columns)), shape=(graph.shape[0], len(terms)))
    nearby = (graph @ uses).multiply(uses.sign())
    # A concept's questions are each other's neighbours, where those of "diagram" are all over the course.
    together = uses.multiply(nearby).sum(axis=0) / uses.power(2).sum(axis=0)
    support = csr_array(OWN_USE * uses + (1 - OWN_USE) * nearby).sqrt()
    scores = csr_array(support.multiply(priors * np.sqrt(together + 0.05)))
    scores.eliminate_zeros()
    shortlists = []
    for start, end in pairwise(scores.indptr):
        best = start + np.argsort(-scores.data[start:end], kind="stable")[:CANDIDATES]
        shortlists.append(dict(zip(scores.indices[best].tolist(), scores.data[best].tolist(), strict=True)))
    return shortlists


def _is_incidental(term: KeyTerm) -> bool:
    return not term.is_task and (term.has_character or term.as_label >= MOSTLY_A_LABEL or term.is_instruction)


def _keyness(term: KeyTerm, key: Mapping[str, float], spoken: str) -> float:
    """The mean over its words of log10 of how much more often the course uses them than the language does."""
    if term.is_task:
        return TASK_KEYNESS
    words = words_of(term.name, spoken)
    return max(sum(min(key.get(word, 0), MOST_KEYNESS) for word in words) / max(len(words), 1), 0.1)


def _prior(term: KeyTerm, typical: float, n_questions: int, spoken: str) -> float:
    """How likely a phrase is to name a KC, from its keyness `typical` and from how the course uses it."""
    rarity = math.log(min((n_questions + 1) / len(term.weights), RAREST))
    if term.is_task:
        return rarity * typical * COMPOUND
    if n_questions >= FEWEST_TO_TELL and len(term.weights) >= EVERYWHERE * n_questions:
        return 0
    recurs = min(math.log(1 + term.independent_uses, 1 + ENOUGH_USES), 1)
    intact = math.sqrt((sum(term.sentences.values()) + 0.1) / len(term.sentences))
    if len(words_of(term.name, spoken)) > 1:
        shape = COMPOUND
    else:
        shape = EVERYDAY if language.is_everyday(term.name, spoken) else 1
    # What is mostly counted is a unit or a prop: miles, tickets, decimal places.
    uncounted = max(1 - term.countings / len(term.sentences), 0.1)
    return (
        rarity * typical * recurs * intact * uncounted * shape * (PROPER_NAME if term.is_proper_name else 1)
    )
