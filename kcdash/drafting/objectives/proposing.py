"""What the tagger proposes for a KC model's unchecked items. Its checked items are the examples."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property, partial

import numpy as np

from kcdash.domain.kc_model import KCModel
from kcdash.drafting.clustering import objectives
from kcdash.drafting.clustering.corpus import Corpus
from kcdash.drafting.clustering.objectives import QuestionSpace
from kcdash.drafting.clustering.tagger import Proposals, Tagger, known_questions
from kcdash.drafting.extraction.language_model import transcribe_first
from kcdash.drafting.inputs import corpus
from kcdash.embeddings.embeddings import Embeddings, embed
from kcdash.embeddings.vectors import Indices
from kcdash.errors import KcdashError
from kcdash.progress import Progress, portion, silent
from kcdash.store.cache import cached, stored
from kcdash.store.database import Store

Wordings = tuple[str, ...]  # of a model's KCs, in the order of their ids

NOTHING_TO_READ = "No item is matched to a question with text, so there is nothing to tag."


def wordings(model: KCModel) -> Wordings:
    kcs = (model.kcs[kc] for kc in sorted(model.kcs))
    return tuple(": ".join(filter(None, [kc.name.replace("_", " "), kc.description])) for kc in kcs)


def new_items(store: Store, model: KCModel) -> set[int]:
    """Items with a question that the model has never seen."""
    return corpus(store).question_of.keys() - model.tags.keys() - model.seen_items


def with_new_items(store: Store, model: KCModel) -> KCModel:
    """The model with those items waiting for a proposal."""
    new = new_items(store, model)
    return replace(model, seen_items=model.seen_items | new, unchecked_items=model.unchecked_items | new)


def prepare(store: Store, kcs: Wordings, progress: Progress = silent) -> None:
    """Do the slow part, after which proposals for KCs of these wordings are instant."""
    progress = transcribe_first(store, progress)
    _stored_space(store, *_inputs(store), progress=portion(progress, 0, 0.9))
    embed(store, kcs, progress=portion(progress, 0.9, 1))
    _tagger(store, kcs)


class Proposing:
    """`rows` are the corpus's questions that have an unchecked item, and `kcs` the id of each column."""

    def __init__(self, store: Store, model: KCModel) -> None:
        self.store, self.model, self.corpus = store, model, corpus(store)
        self.kcs = sorted(model.kcs)
        self.known = known_questions(model, self.corpus.question_of)
        self.unchecked: dict[int, list[int]] = defaultdict(list)  # items, by question row
        for item in model.unchecked_items & self.corpus.question_of.keys():
            self.unchecked[self.corpus.question_of[item]].append(item)
        self.rows = np.array(sorted(self.unchecked), int)

    @cached_property
    def tagger(self) -> Tagger:
        if not self.kcs:
            raise KcdashError(f"“{self.model.name}” has no KC to tag questions with.")
        return _tagger(self.store, wordings(self.model))

    @cached_property
    def proposals(self) -> Proposals:
        return self.propose(self.known, self.rows)

    def propose(self, known: Mapping[int, Sequence[int]], rows: Indices) -> Proposals:
        """The tagger's proposals. An objective that seems untested never comes first, so it is a gap."""
        found = self.tagger.propose(known, rows)
        weak = _weakly_matched(self.store, wordings(self.model))
        untested = objectives.untested(weak, self.tagger.prior[:, :-1], known)
        below_the_best = np.nextafter(found.scores[:, ~untested].max(axis=1, keepdims=True), -np.inf)
        scores = np.where(untested, np.minimum(found.scores, below_the_best), found.scores)
        return found._replace(scores=scores)

    def tagged(self) -> KCModel:
        """The model with the first choice on each unchecked item, and no KC on one that seems to fit none."""
        if not len(self.rows):
            return self.model
        tags, (scores, fits_none, _) = dict(self.model.tags), self.proposals
        for row, best, is_misfit in zip(self.rows.tolist(), scores.argmax(axis=1), fits_none, strict=True):
            tags |= dict.fromkeys(self.unchecked[row], () if is_misfit else (self.kcs[best],))
        return replace(self.model, tags={item: kcs for item, kcs in sorted(tags.items()) if kcs})


@cached
def space(store: Store) -> QuestionSpace:
    """Where the questions lie."""
    return _stored_space(store, *_inputs(store))


def _inputs(store: Store) -> tuple[Corpus, str, str]:
    if not corpus(store).question_of:
        raise KcdashError(NOTHING_TO_READ)
    return corpus(store), *Embeddings(store).identity


@stored
def _stored_space(store: Store, given: Corpus, model: str, edition: str, progress: Progress) -> QuestionSpace:
    return objectives.question_space(given, partial(embed, store, model=model, progress=progress))


@cached
def _tagger(store: Store, kcs: Wordings) -> Tagger:
    found = space(store)
    return Tagger(found.joined, objectives.prior(found, corpus(store).texts, kcs, partial(embed, store)))


@cached
def _weakly_matched(store: Store, kcs: Wordings) -> np.ndarray:
    return objectives.weakly_matched(corpus(store).texts, kcs, partial(embed, store))
