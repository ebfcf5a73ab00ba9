"""Each kind of score, computed once and kept under a hash of its inputs.

The learners are imported only when a score is missing, so a page of stored scores opens at once.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from kcdash.digest import digest
from kcdash.errors import Cancelled, KcdashError
from kcdash.evaluation import verdict
from kcdash.evaluation.compared_models import ComparedModels, TaggedModel
from kcdash.evaluation.folds import FOLDS
from kcdash.evaluation.judgement import Comparison
from kcdash.progress import Progress, portion
from kcdash.store import items, responses, results
from kcdash.store.database import Store, derived

if TYPE_CHECKING:
    from kcdash.evaluation.unseen import HeldOutErrors, UnseenItems

VERSION = "scores 1"  # raise it with any change to a learner, the folds or the verdict
_COURSE = ("responses", "items", "links", "questions")
_TOO_FEW = {"rmse_item": "questions", "rmse_student": "students"}


@derived(*_COURSE)
def unseen(store: Store) -> UnseenItems:
    from kcdash.evaluation.unseen import UnseenItems

    return UnseenItems(responses.load(store), items.groups(store))


def held_out(store: Store, entry: TaggedModel, rows: NDArray[np.bool_], progress: Progress) -> HeldOutErrors:
    from kcdash.evaluation.unseen import HeldOutErrors

    key = _key(_course_digest(store), "held out", entry, np.packbits(rows))
    if stored := results.load_arrays(store, key):
        return HeldOutErrors.from_arrays(stored)
    if entry.chose_k_on_responses:
        from kcdash.steps.clustering.clusters import Clusters

        progress(0, "Choosing k again without the held-out questions")
        errors = Clusters(store).nested_errors(entry.model, unseen(store), rows=rows)
    else:
        errors = unseen(store).errors(entry.tagging, rows=rows, progress=progress)
    results.save_arrays(store, key, errors.to_arrays())
    return errors


def comparison(store: Store, entry: TaggedModel, rival: TaggedModel, progress: Progress) -> Comparison:
    key = _key(_course_digest(store), "verdict", entry, _identity(rival))
    if (numbers := results.load_json(store, key)) is None:
        rows = ComparedModels([entry, rival]).rows
        _check_outcomes(store, rows)
        ours = held_out(store, entry, rows, portion(progress, 0, 0.5))
        if (questions := int(np.count_nonzero(ours.counts))) < FOLDS:
            raise KcdashError(
                f"A verdict needs responses to {FOLDS} questions or more, and {entry.name} and {rival.name} "
                f"have {questions} in common."
            )
        theirs = held_out(store, rival, rows, portion(progress, 0.5, 1))
        numbers = {
            **asdict(verdict.compare(ours, theirs)),
            "rmse": ours.rmse,
            "rival_rmse": theirs.rmse,
            "rows": int(ours.counts.sum()),
            "questions": questions,
        }
        results.save_json(store, key, numbers)
    return Comparison(**numbers, rival=rival.name, origin=rival.model.origin)


def record(
    store: Store, entry: TaggedModel, learner: str, compared: ComparedModels, progress: Progress
) -> dict[str, Any]:
    key = _key(_course_digest(store), learner, entry, compared.rows_digest)
    if (scores := results.load_json(store, key)) is None:
        _check_outcomes(store, compared.rows)
        compute = _afm_scores if learner.startswith("afm") else _tracing_scores
        scores = compute(store, entry, learner, compared.rows, progress)
        results.save_json(store, key, scores)
    return _labelled(scores, entry, learner, compared)


def known_records(store: Store, compared: ComparedModels, learners: Sequence[str]) -> list[dict[str, Any]]:
    course = _course_digest(store)
    with store.read():
        return [
            _labelled(scores, entry, learner, compared)
            for learner in learners
            for entry in compared.entries
            if (scores := results.load_json(store, _key(course, learner, entry, compared.rows_digest)))
        ]


def _afm_scores(
    store: Store, entry: TaggedModel, learner: str, rows: NDArray[np.bool_], progress: Progress
) -> dict[str, Any]:
    from kcdash.evaluation import afm_scores

    folds = unseen(store)
    if learner == "afm-shrunk":
        errors = held_out(store, entry, rows, portion(progress, 0, 0.7))
        scores = afm_scores.shrunk(folds, entry.tagging, rows, errors, progress=portion(progress, 0.7, 1))
    else:
        scores = afm_scores.unshrunk(
            folds, entry.tagging, rows, slip=learner == "afm-slip", progress=progress
        )
    notes = [f"Too few {units} to hold some out." for name, units in _TOO_FEW.items() if name not in scores]
    return {**scores, "note": " ".join(notes)}


def _tracing_scores(
    store: Store, entry: TaggedModel, learner: str, rows: NDArray[np.bool_], progress: Progress
) -> dict[str, Any]:
    from kcdash.evaluation import tracing

    answers, groups = responses.load(store), items.groups(store)
    try:
        found = tracing.score(learner, answers, entry.tagging, groups, rows=rows, progress=progress)
    except Cancelled:
        raise
    except KcdashError as reason:
        return {"note": str(reason)}
    rmse = "rmse_item" if learner == "zero-shot" else "rmse_student"
    return {"auc": found.auc, rmse: found.rmse, "test_rows": found.rows, "note": found.note}


def _labelled(
    scores: dict[str, Any], entry: TaggedModel, learner: str, compared: ComparedModels
) -> dict[str, Any]:
    model, notes = entry.model, [scores["note"]]
    if model.origin == "baseline" and model.parent:
        notes.append(f"{model.parent} with its items permuted.")
    if model.tuned:
        notes.append("Tuned: edited or sized with its score in view.")
    if entry.chose_k_on_responses and learner != "afm-shrunk":
        notes.append("k was chosen on these responses, which only afm-shrunk's item score allows for.")
    labelled = {"model": model.name, "learner": learner, "kcs": entry.tagging.n_kcs, "rows": compared.n_rows}
    labelled |= scores | {"note": " ".join(filter(None, notes))}
    return {name: value for name, value in labelled.items() if value != ""}


def _check_outcomes(store: Store, rows: NDArray[np.bool_]) -> None:
    correct = responses.load(store).correct[rows]
    if correct.min() == correct.max():
        outcome = "right" if correct[0] else "wrong"
        raise KcdashError(f"Every response is {outcome}, so there is nothing for a KC model to explain.")


def _key(course: str, kind: str, entry: TaggedModel, *more: object) -> str:
    # IRT uses no KCs, so all models share its score.
    return digest(VERSION, kind, course, None if kind == "irt" else _identity(entry), *more)


def _identity(entry: TaggedModel) -> list[object]:
    return [entry.tagging.digest, dict(entry.model.recipe) if entry.chose_k_on_responses else None]


@derived(*_COURSE)
def _course_digest(store: Store) -> str:
    return digest(responses.load(store).digest, items.groups(store))
