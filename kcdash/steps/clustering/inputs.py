"""What a course gives to clustering, and the results that are stored under a hash of it."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from kcdash.clustering.aside import is_about_format
from kcdash.clustering.corpus import Corpus
from kcdash.clustering.layout import pca_layout, umap_layout
from kcdash.clustering.methods import METHODS, Grouping
from kcdash.clustering.model_builder import ModelBuilder
from kcdash.clustering.space import Embed
from kcdash.digest import digest
from kcdash.errors import KcdashError
from kcdash.progress import Progress, portion, silent
from kcdash.steps.extraction.embeddings import embed, question_text
from kcdash.steps.extraction.extraction import Extraction
from kcdash.store import items, questions, raw_kcs, results, settings
from kcdash.store.database import Store, derived

VERSION = "clusters 3"  # raise it with any change to a method or to the map
MOST_RAW_KCS = 100_000
BY_YOU = "Set aside by you"
ABOUT_FORMAT = "About the question's format or test-taking, not the subject"
NO_ITEM = "Its question is matched to no item"
_CHOICES = "raw_kcs_set_aside"


@dataclass(frozen=True)
class Inputs:
    """Fixed when work starts, so a change made meanwhile cannot be stored under the wrong key."""

    store: Store
    corpus: Corpus
    method: str
    embedding_model: str

    @property
    def key(self) -> str:
        return digest(VERSION, self.corpus.digest, self.method, self.embedding_model)

    def prepare(self, progress: Progress) -> None:
        if not results.has(self.store, self.key):
            self._check()
            cluster, _ = METHODS[self.method]
            grouping = cluster(
                self.corpus, self._embedder(portion(progress, 0, 0.8)), portion(progress, 0.8, 1)
            )
            self.layout("pca", portion(progress, 1, 1))
            results.save_arrays(self.store, self.key, grouping._asdict())

    def layout(self, kind: str, progress: Progress) -> np.ndarray:
        if (places := self.stored_layout(kind)) is None:
            self._check()
            _, on_map = METHODS[self.method]
            vectors = on_map(self.corpus, self._embedder(portion(progress, 0, 0)))
            places = umap_layout(vectors, progress) if kind == "umap" else pca_layout(vectors)
            results.save_arrays(self.store, self._layout_key(kind), {"places": places})
        return places

    def stored_layout(self, kind: str) -> np.ndarray | None:
        stored = results.load_arrays(self.store, self._layout_key(kind))
        return None if stored is None else stored["places"]

    def _layout_key(self, kind: str) -> str:
        return digest(VERSION, kind, self.corpus.content_digest, self.method, self.embedding_model)

    def _embedder(self, progress: Progress) -> Embed:
        return partial(embed, self.store, model=self.embedding_model, progress=progress)

    def _check(self) -> None:
        if not self.corpus.raw_kcs:
            raise KcdashError(
                "This course has no raw KCs to cluster. Add its questions and extract some first."
            )
        if len(self.corpus.raw_kcs) > MOST_RAW_KCS:
            raise KcdashError(
                f"At most {MOST_RAW_KCS:,} raw KCs can be clustered, not {len(self.corpus.raw_kcs):,}."
            )
        if not self.corpus.question_of:
            raise KcdashError("No question is matched to an item, so there is nothing for KCs to tag.")
        if not len(self.corpus.active):
            raise KcdashError("Every raw KC is set aside. Bring some back, or extract them again.")


@derived("raw_kcs")
def drafts(store: Store, inputs: Inputs) -> ModelBuilder:
    inputs.prepare(silent)
    recipe = {
        "method": inputs.method,
        "embedding": inputs.embedding_model,
        "extraction": Extraction(store).recipe(),
        "raw_kcs": len(inputs.corpus.raw_kcs),
        "set_aside": len(inputs.corpus.raw_kcs) - len(inputs.corpus.active),
    }
    grouping = Grouping(**results.load_arrays(store, inputs.key) or {})
    return ModelBuilder(inputs.corpus, grouping, by_frequency=inputs.method == "paper", recipe=recipe)


def corpus(store: Store) -> Corpus:
    return _corpus(store, tuple(map(tuple, settings.load(store, _CHOICES, ()))))


def set_aside(store: Store, raw_kc_ids: Iterable[int], aside: bool) -> None:
    """Only a choice that differs from the automatic one is kept, so undoing it finds the stored results."""
    with store.write():
        automatic = _corpus(store, ())
        usual = dict(zip(automatic.ids.tolist(), map(bool, automatic.aside), strict=True))
        chosen = dict(settings.load(store, _CHOICES, ())) | dict.fromkeys(map(int, raw_kc_ids), aside)
        settings.save(
            store, _CHOICES, sorted(pair for pair in chosen.items() if usual.get(pair[0]) != pair[1])
        )


@derived("questions", "raw_kcs", "links", "items", "responses")
def _corpus(store: Store, choices: tuple[tuple[int, bool], ...]) -> Corpus:
    known, extracted = questions.load(store), raw_kcs.load(store)
    row_of = {question: row for row, question in enumerate(known)}
    texts = [question_text(question) for question in known.values()]
    linked = items.load(store).dropna(subset="question")
    places = linked.groupby("question").agg(unit=("unit", "first"), position=("position", "mean"))
    places = places.reindex(list(known))
    every = [raw for found in extracted.values() for raw in found]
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
        units=pd.factorize(places.unit)[0],
        positions=places.position.to_numpy(np.float64),
        question_of={item: row_of[question] for item, question in linked.question.items()},
        raw_kcs=every,
        owners=np.array([row_of[raw.question] for raw in every], int),
        aside=aside,
    )
