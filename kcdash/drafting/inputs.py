"""What a course gives to clustering, and the clusters that follow from it."""

from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from kcdash.content.texts import languages, question_texts
from kcdash.content.titles import question_titles
from kcdash.drafting.clustering.aside import is_about_format
from kcdash.drafting.clustering.corpus import Corpus
from kcdash.drafting.clustering.methods import METHODS, Content, Grouping
from kcdash.drafting.clustering.model_builder import ModelBuilder
from kcdash.drafting.clustering.space import Space, content_space, is_quoted
from kcdash.drafting.clustering.students import Answers
from kcdash.drafting.extraction.extraction import Extraction
from kcdash.embeddings.embeddings import Embeddings, embed
from kcdash.embeddings.vectors import Indices
from kcdash.errors import KcdashError
from kcdash.evaluation import cohorts
from kcdash.evaluation.cohort import Cohort
from kcdash.evaluation.transfer.comparison import FEWEST_STUDENTS
from kcdash.progress import Progress, portion
from kcdash.store import items, questions, raw_kcs, settings
from kcdash.store.cache import cached, stored
from kcdash.store.database import Store

MOST_RAW_KCS = 100_000
BY_YOU = "Set aside by you"
ABOUT_FORMAT = "About the question's format or test-taking, not the subject"
NO_ITEM = "Its question is matched to no item"
SET_ASIDE = "raw_kcs_set_aside"


class Inputs(NamedTuple):
    corpus: Corpus
    method: str
    embedding_model: str
    students: Cohort | None  # the drafting half, if the method reads answers


def inputs(store: Store) -> Inputs:
    method = settings.load(store, "clustering", {}).get("method", "default")
    students = cohorts.cohort(store, "drafting") if method == "default" else None
    return Inputs(corpus(store), method, Embeddings(store).model, students)


@stored
def grouping(store: Store, given: Inputs, progress: Progress) -> Grouping:
    """The clusters at every k."""
    check(given.corpus)
    cluster, _ = METHODS[given.method]
    vectors = content(store, given, portion(progress, 0, 0.8))
    answers = drafting_answers(given.students, given.corpus) if given.students else None
    return cluster(given.corpus, answers, vectors, portion(progress, 0.8, 1))


def content(store: Store, given: Inputs, progress: Progress) -> Content:
    """The course's vectors. The two maps and, usually, the clusters share one stored space."""
    corpus = given.corpus.content_only
    embedder = partial(embed, store, model=given.embedding_model, progress=progress)

    def space(counted: Indices) -> Space:
        if all(is_quoted(corpus.raw_kcs[row]) for row in np.setdiff1d(corpus.active, counted)):
            return _whole_space(store, corpus, given.embedding_model, progress=progress)
        return content_space(corpus, embedder, counted)

    return Content(embedder, space)


@stored
def _whole_space(store: Store, corpus: Corpus, model: str, progress: Progress) -> Space:
    return content_space(corpus, partial(embed, store, model=model, progress=progress), corpus.active)


def drafting_answers(students: Cohort, corpus: Corpus) -> Answers | None:
    """Their responses to the corpus's questions, or None if they are too few to show anything."""
    responses = students.responses
    items, rows = np.array(list(corpus.question_of.items())).T
    question_of = np.full(responses.n_items, -1)
    question_of[items] = rows
    question = question_of[responses.item]
    known = question >= 0
    if len(np.unique(responses.student[known])) < FEWEST_STUDENTS or not np.ptp(responses.correct[known]):
        return None
    scopes = np.full((2, len(corpus.texts)), -1)
    scopes[:, rows] = students.problems[items], students.groups[items]
    return Answers(responses.student, question, students.base.residual, students.base.weight, scopes).only(
        known
    )


@cached
def model_builder(store: Store) -> ModelBuilder:
    given = inputs(store)
    recipe = {
        "method": given.method,
        "embedding": given.embedding_model,
        "extraction": Extraction(store).recipe(),
        "raw_kcs": len(given.corpus.raw_kcs),
        "set_aside": len(given.corpus.raw_kcs) - len(given.corpus.active),
    }
    return ModelBuilder(
        given.corpus, grouping(store, given), by_frequency=given.method == "paper", recipe=recipe
    )


def check(corpus: Corpus) -> None:
    """Refuse a course that cannot be clustered."""
    if not corpus.raw_kcs:
        raise KcdashError("This course has no raw KCs to cluster. Add its questions and extract some first.")
    if len(corpus.raw_kcs) > MOST_RAW_KCS:
        raise KcdashError(f"At most {MOST_RAW_KCS:,} raw KCs can be clustered, not {len(corpus.raw_kcs):,}.")
    if not corpus.question_of:
        raise KcdashError("No question is matched to an item, so there is nothing for KCs to tag.")
    if not len(corpus.active):
        raise KcdashError("Every raw KC is set aside. Bring some back, or extract them again.")


def corpus(store: Store) -> Corpus:
    return corpus_with(store, tuple(map(tuple, settings.load(store, SET_ASIDE, ()))))


@cached
def corpus_with(store: Store, choices: tuple[tuple[int, bool], ...]) -> Corpus:
    """`choices` pairs a raw KC's id with whether the user set it aside."""
    known, extracted = questions.load(store), raw_kcs.load(store)
    row_of = {question: row for row, question in enumerate(known)}
    texts, titles = question_texts(store), question_titles(store)
    linked = items.load(store).dropna(subset="question")
    places = linked.groupby("question").agg(unit=("unit", "first"), position=("position", "mean"))
    places = places.reindex(list(known))
    every = [raw for found in extracted.values() for raw in found]
    # An item whose question has nothing to read gets no KC, rather than a made-up one.
    linked = linked[linked.question.isin({key for key in known if texts[row_of[key]] or key in extracted})]
    asked, chosen = set(linked.question), dict(choices)
    aside = []
    for raw in every:
        if raw.id in chosen:
            aside.append(BY_YOU if chosen[raw.id] else "")
        elif raw.question not in asked:
            aside.append(NO_ITEM)
        else:
            aside.append(ABOUT_FORMAT if is_about_format(raw.name, texts[row_of[raw.question]]) else "")
    return Corpus(
        texts=texts,
        titles=list(titles.values()),
        language=next(iter(languages(store))),
        units=pd.factorize(places.unit)[0],
        positions=places.position.to_numpy(np.float64),
        question_of={item: row_of[question] for item, question in linked.question.items()},
        raw_kcs=every,
        owners=np.array([row_of[raw.question] for raw in every], int),
        aside=aside,
    )
