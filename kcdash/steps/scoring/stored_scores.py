"""Each kind of score, computed once and kept in the course.

The learners are imported only when a score is missing, so a page of stored scores opens at once.
"""

import json
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from kcdash.domain.responses import Responses
from kcdash.domain.tagging import Tagging
from kcdash.errors import KcdashError
from kcdash.evaluation import verdict
from kcdash.evaluation.compared_models import ComparedModels, TaggedModel
from kcdash.evaluation.folds import FOLDS
from kcdash.evaluation.judgement import Comparison
from kcdash.evaluation.learners import LEARNERS, Figures, Learner
from kcdash.evaluation.task import Task
from kcdash.evaluation.verdict import HeldOutErrors
from kcdash.progress import Progress, portion
from kcdash.store import items, responses
from kcdash.store.cache import stored
from kcdash.store.database import Store

Mask = NDArray[np.bool_]


class Subject(NamedTuple):
    """All that a score may depend on."""

    responses: Responses
    groups: NDArray[np.int32]
    tagging: Tagging
    rows: Mask
    candidates: dict[int, Tagging]


def subject(store: Store, entry: TaggedModel, rows: Mask) -> Subject:
    answers, candidates = responses.load(store), {}
    if entry.chose_k_on_responses:
        [(document,)] = store.rows("SELECT value FROM results WHERE key = ?", entry.model.candidates)
        for k, tags in json.loads(document).items():
            candidates[int(k)] = Tagging.of(replace(entry.model, tags=dict(tags)), answers)
    return Subject(answers, items.groups(store), entry.tagging, rows, candidates)


@stored
def held_out(store: Store, subject: Subject, progress: Progress) -> HeldOutErrors:
    """afm-shrunk's errors on unseen questions."""
    from kcdash.evaluation.nested import errors_of_choice
    from kcdash.evaluation.unseen import UnseenItems

    if subject.candidates:
        progress(0, "Choosing k again without the held-out questions")
        plain = subject._replace(candidates={})
        return errors_of_choice(
            {k: trial(store, plain._replace(tagging=tagging)) for k, tagging in subject.candidates.items()}
        )
    unseen = UnseenItems(subject.responses, subject.groups)
    return replace(unseen.errors(subject.tagging, rows=subject.rows, progress=progress), fits=())


@stored
def trial(store: Store, subject: Subject, progress: Progress) -> Any:
    from kcdash.evaluation import nested
    from kcdash.evaluation.unseen import UnseenItems

    return nested.trial(UnseenItems(subject.responses, subject.groups), subject.tagging, subject.rows)


@stored
def figures(store: Store, learner: Learner, subject: Subject, progress: Progress) -> Figures:
    _check_outcomes(subject)
    task = Task(*subject[:4], lambda progress: held_out(store, subject, progress=progress))
    return learner.score(task, progress)


def comparison(store: Store, entry: TaggedModel, rival: TaggedModel, progress: Progress) -> Comparison:
    rows = ComparedModels([entry, rival]).rows
    _check_outcomes(own := subject(store, entry, rows))
    ours = held_out(store, own, progress=portion(progress, 0, 0.5))
    if (questions := int(np.count_nonzero(ours.counts))) < FOLDS:
        raise KcdashError(
            f"A verdict needs responses to {FOLDS} questions or more, and {entry.name} and {rival.name} "
            f"have {questions} in common."
        )
    theirs = held_out(store, subject(store, rival, rows), progress=portion(progress, 0.5, 1))
    return Comparison(
        **vars(verdict.compare(ours, theirs)),
        rival=rival.name,
        origin=rival.model.origin,
        rmse=ours.rmse,
        rival_rmse=theirs.rmse,
        rows=int(ours.counts.sum()),
        questions=questions,
    )


def record(
    store: Store, entry: TaggedModel, learner: Learner, compared: ComparedModels, progress: Progress
) -> dict[str, Any]:
    found = figures(store, learner, _subject_for(store, entry, learner, compared), progress=progress)
    return _labelled(found, entry, learner, compared)


def known_records(store: Store, compared: ComparedModels) -> list[dict[str, Any]]:
    with store.read():
        return [
            _labelled(found, entry, learner, compared)
            for learner in LEARNERS
            for entry in compared.entries
            if (found := figures.if_ready(store, learner, _subject_for(store, entry, learner, compared)))
        ]


def _subject_for(store: Store, entry: TaggedModel, learner: Learner, compared: ComparedModels) -> Subject:
    # A learner that uses no KCs gets the same model each time, so that it runs once.
    return subject(store, entry if learner.uses_kcs else compared.entries[-1], compared.rows)


def _labelled(
    found: Figures, entry: TaggedModel, learner: Learner, compared: ComparedModels
) -> dict[str, Any]:
    model, notes = entry.model, [found.get("note", "")]
    if model.origin == "baseline" and model.parent:
        notes.append(f"{model.parent} with its items permuted.")
    if model.tuned:
        notes.append("Tuned: edited or sized with its score in view.")
    if entry.chose_k_on_responses and learner.name != "afm-shrunk":
        notes.append("k was chosen on these responses, which only afm-shrunk's item score allows for.")
    labels = {
        "model": model.name,
        "learner": learner.name,
        "kcs": entry.tagging.n_kcs,
        "rows": compared.n_rows,
    }
    labelled = labels | found | {"note": " ".join(filter(None, notes))}
    return {name: value for name, value in labelled.items() if value != ""}


def _check_outcomes(subject: Subject) -> None:
    correct = subject.responses.correct[subject.rows]
    if correct.min() == correct.max():
        outcome = "right" if correct[0] else "wrong"
        raise KcdashError(f"Every response is {outcome}, so there is nothing for a KC model to explain.")
