"""What the tagger proposes for a KC model's unchecked items. Its checked items are the examples."""

from collections import defaultdict
from dataclasses import replace
from functools import cached_property, partial

import numpy as np

from kcdash.domain.kc_model import KCModel
from kcdash.drafting.clustering import objectives
from kcdash.drafting.clustering.corpus import Corpus
from kcdash.drafting.clustering.objectives import QuestionSpace
from kcdash.drafting.clustering.tagger import Proposals, Tagger, known_questions
from kcdash.drafting.extraction.language_model import transcribe_first
from kcdash.drafting.inputs import corpus, drafting_answers
from kcdash.embeddings.embeddings import Embeddings, embed
from kcdash.errors import KcdashError
from kcdash.evaluation import cohorts
from kcdash.evaluation.cohort import Cohort
from kcdash.progress import Progress, portion, silent
from kcdash.store import questions, settings
from kcdash.store.cache import cached, stored
from kcdash.store.database import Store

Wordings = tuple[str, ...]  # of a model's KCs, in the order of their ids

CHOICE_WEIGHT = 0.75  # of such a choice, beside the guess from the KCs' wording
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
    _tagger(store, kcs, "", ())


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
        choices = self.model.choices
        return _tagger(self.store, wordings(self.model), choices, tuple(self.kcs) if choices else ())

    @cached_property
    def proposals(self) -> Proposals:
        return self.tagger.propose(self.known, self.rows)

    def tagged(self) -> KCModel:
        """The model with the first choice on each unchecked item."""
        if not len(self.rows):
            return self.model
        tags = dict(self.model.tags)
        for row, best in zip(self.rows.tolist(), self.proposals.scores.argmax(axis=1).tolist(), strict=True):
            tags |= dict.fromkeys(self.unchecked[row], (self.kcs[best],))
        _, used_students = space(self.store)
        return replace(self.model, tags=dict(sorted(tags.items())), shaped=self.model.shaped or used_students)


@cached
def space(store: Store) -> tuple[QuestionSpace, bool]:
    """Where the questions lie, and whether the drafting students had a part in that."""
    return _stored_space(store, *_inputs(store))


def _inputs(store: Store) -> tuple[Corpus, str, Cohort]:
    if not corpus(store).question_of:
        raise KcdashError(NOTHING_TO_READ)
    return corpus(store), Embeddings(store).model, cohorts.cohort(store, "drafting")


@stored
def _stored_space(
    store: Store, given: Corpus, embedding_model: str, students: Cohort, progress: Progress
) -> tuple[QuestionSpace, bool]:
    answers = drafting_answers(students, given)
    embedder = partial(embed, store, model=embedding_model, progress=progress)
    return objectives.question_space(given, answers, embedder), answers is not None


@cached
def _tagger(store: Store, kcs: Wordings, choices: str, kc_ids: tuple[int, ...]) -> Tagger:
    found, _ = space(store)
    prior = objectives.prior(found, corpus(store).texts, kcs, partial(embed, store))
    chosen = settings.load(store, choices, {}) if choices else {}
    column = {None: -1} | {kc: place for place, kc in enumerate(kc_ids)}
    for row, question in enumerate(questions.load(store)):
        if question in chosen and chosen[question] in column:
            prior[row] *= 1 - CHOICE_WEIGHT
            prior[row, column[chosen[question]]] += CHOICE_WEIGHT
    return Tagger(found.joined, prior)
