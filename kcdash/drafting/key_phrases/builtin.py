"""Raw KCs without a language model: each question's own terms, ranked by how the course uses them."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from kcdash import language
from kcdash.content.sentences import find_titles, question_text, read_wordings
from kcdash.domain.question import Question, RawKC
from kcdash.drafting.clustering.corpus import Corpus
from kcdash.drafting.clustering.space import QUOTE, content_space, neighbour_graph
from kcdash.drafting.clustering.views import Embed
from kcdash.drafting.key_phrases.term_scores import Candidate, rank_terms
from kcdash.drafting.key_phrases.terms import KeyTerm, find_terms
from kcdash.words import shorten

MOST_KCS = 3
FURTHER = 0.04  # the share of the first term's score that a further one needs
FULLER = 0.15  # and with which a longer phrase takes the place of one that it holds
WEAKEST = 0.05  # the share of an incidental term's score below which another is no stand-in for it
QUOTE_LENGTH = 160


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
    with ThreadPoolExecutor(1) as pool:  # tagging needs the interpreter, which embedding leaves free
        tagging = pool.submit(find_terms, asked, read, spoken)
        embed(texts)
    terms = tagging.result()
    return {
        question.id: [
            RawKC(question.id, name, f"{name}{QUOTE}{shorten(title, QUOTE_LENGTH)}”") for name in names
        ]
        for question, title, names in zip(
            asked, titles, _best_terms(texts, terms, embed, spoken), strict=True
        )
    }


def _best_terms(texts: Sequence[str], terms: Sequence[KeyTerm], embed: Embed, spoken: str) -> list[list[str]]:
    """The names of each question's terms. It takes an incidental one only if nothing else is to be had."""
    if not terms:
        return [[] for _ in texts]
    graph = neighbour_graph(content_space(Corpus.of_texts(texts, spoken), embed, np.zeros(0, int)).questions)
    ranked = rank_terms(texts, terms, graph, embed, spoken)
    return [_choose(found) or [one.term.name for one in found[:1]] for found in ranked]


def _choose(candidates: Sequence[Candidate]) -> list[str]:
    """A question's best term, and then others that recur in the course and say something new."""
    sound = [
        one for one in candidates if not one.is_incidental and one.score >= WEAKEST * candidates[0].score
    ]
    chosen = [one.term.name for one in sound[:1]]
    for term, score, is_prop, _ in sound[1:]:
        if is_prop or score < FURTHER * sound[0].score:
            continue
        recurs = term.is_task or len(term.weights) > 1
        parts = [place for place, name in enumerate(chosen) if _is_part(name, term.name)]
        if len(parts) == 1 and recurs and score >= FULLER * sound[0].score:
            chosen[parts[0]] = term.name  # "Lowest common multiple" in place of "Multiples"
        elif not parts and not any(_is_part(term.name, name) for name in chosen):
            chosen.append(term.name)
    return chosen[:MOST_KCS]


def _is_part(name: str, other: str) -> bool:
    return name.casefold().removesuffix("s") in other.casefold()
