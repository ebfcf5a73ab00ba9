"""What a course gives to clustering, and the clusters that follow from it. Answers are no part of it."""

from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from kcdash.content.format_words import is_about_format
from kcdash.content.texts import languages, question_texts
from kcdash.content.titles import question_titles
from kcdash.domain.question import RawKC
from kcdash.drafting.clustering.choice import finest_teachable
from kcdash.drafting.clustering.corpus import Corpus
from kcdash.drafting.clustering.methods import METHODS, Content, Grouping
from kcdash.drafting.clustering.model_builder import ModelBuilder
from kcdash.drafting.clustering.space import Space, content_space, is_quoted
from kcdash.drafting.extraction.extraction import Extraction
from kcdash.embeddings.embeddings import Embeddings, embed
from kcdash.embeddings.vectors import Indices, Vectors
from kcdash.errors import KcdashError
from kcdash.progress import Progress, portion, silent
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
    edition: str  # of that model


def inputs(store: Store) -> Inputs:
    method = settings.load(store, "clustering", {}).get("method", "default")
    return Inputs(corpus(store), method, *Embeddings(store).identity)


@stored
def grouping(store: Store, given: Inputs, progress: Progress) -> Grouping:
    """The clusters at every k."""
    check(given.corpus)
    cluster, _ = METHODS[given.method]
    return cluster(given.corpus, content(store, given, portion(progress, 0, 0.8)), portion(progress, 0.8, 1))


def content(store: Store, given: Inputs, progress: Progress) -> Content:
    """The course's vectors. The two maps and, usually, the clusters share one stored space."""
    corpus = given.corpus.content_only
    embedder = partial(embed, store, model=given.embedding_model, progress=progress)

    def space(counted: Indices) -> Space:
        if all(is_quoted(corpus.raw_kcs[row]) for row in np.setdiff1d(corpus.active, counted)):
            return _whole_space(store, corpus, given.embedding_model, given.edition, progress=progress)
        return content_space(corpus, embedder, counted)

    return Content(embedder, space)


@stored
def _whole_space(store: Store, corpus: Corpus, model: str, edition: str, progress: Progress) -> Space:
    return content_space(corpus, partial(embed, store, model=model, progress=progress), corpus.active)


def text_space(store: Store, progress: Progress = silent) -> Vectors:
    """A unit vector for each question, from its own text and no raw KC."""
    return _whole_space(store, *_texts_alone(store), progress=progress).questions


def text_space_is_ready(store: Store) -> bool:
    return _whole_space.is_ready(store, *_texts_alone(store))


@cached
def _texts_alone(store: Store) -> tuple[Corpus, str, str]:
    return Corpus.of_texts(question_texts(store), next(iter(languages(store)))), *Embeddings(store).identity


@cached
def listed_raw_kcs(store: Store) -> dict[str, tuple[RawKC, ...]]:
    """By question id, the raw KCs in use that are a skill list's. Empty if the course has no list.

    A list's have topics. So few names on every question are a list too, where separate calls give hundreds.
    """
    in_use = raw_kcs.in_use(store)
    if found := {key: entry.raw_kcs for key, entry in in_use.items() if entry.raw_kcs[0].topic is not None}:
        return found
    written = {key: entry.raw_kcs for key, entry in in_use.items() if entry.source != "builtin"}
    names = {raw.name.casefold() for found in written.values() for raw in found}
    covers_all = written.keys() >= set(questions.links(store).values())
    return written if covers_all and 1 < len(names) <= finest_teachable(len(written), len(names)) else {}


@cached
def model_builder(store: Store) -> ModelBuilder:
    given = inputs(store)
    recipe = {
        "method": given.method,
        "embedding": given.embedding_model,
        "extraction": Extraction(store).recipe(listed_raw_kcs(store)),
        "from_list": given.corpus.is_listed and given.method != "paper",
        "raw_kcs": len(given.corpus.raw_kcs),
        "set_aside": len(given.corpus.raw_kcs) - len(given.corpus.active),
    }
    return ModelBuilder(
        given.corpus, grouping(store, given), as_in_paper=given.method == "paper", recipe=recipe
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
    known, listed = questions.load(store), listed_raw_kcs(store)
    extracted = listed or raw_kcs.load(store)
    row_of = {question: row for row, question in enumerate(known)}
    texts, titles = question_texts(store), question_titles(store)
    linked = items.load(store).dropna(subset="question")
    units = linked.groupby("question").unit.first().reindex(list(known))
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
        elif not listed and is_about_format(raw.name, texts[row_of[raw.question]]):
            aside.append(ABOUT_FORMAT)
        else:
            aside.append("")
    tagged = {raw.question for raw, reason in zip(every, aside, strict=True) if not reason}
    return Corpus(
        texts=texts,
        titles=list(titles.values()),
        language=next(iter(languages(store))),
        units=pd.factorize(units)[0],
        question_of={item: row_of[question] for item, question in linked.question.items()},
        raw_kcs=every,
        owners=np.array([row_of[raw.question] for raw in every], int),
        aside=aside,
        is_listed=bool(listed),
        untagged=frozenset(linked.index[~linked.question.isin(tagged)].tolist() if listed else ()),
    )
