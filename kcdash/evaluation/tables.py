"""The records of a table of scores: one for each KC model and learner."""

from typing import Any

from kcdash.evaluation import cohorts, stored_scores
from kcdash.evaluation.cohort import TaggedResponses
from kcdash.evaluation.compared_models import ComparedModels, TaggedModel
from kcdash.evaluation.learner_list import LEARNERS, Figures, Learner
from kcdash.progress import Progress
from kcdash.store.cache import cached
from kcdash.store.database import Store

Record = dict[str, Any]


def record(
    store: Store, entry: TaggedModel, learner: Learner, compared: ComparedModels, progress: Progress
) -> Record:
    tagged = _scored_on(store, entry, learner, compared)
    found = stored_scores.figures(store, learner, tagged, progress=progress)
    return _labelled(found, entry, learner, tagged)


@cached
def known_records(store: Store, compared: ComparedModels) -> list[Record]:
    """The records that have been computed so far, for all learners."""
    records = []
    with store.read():
        for learner in LEARNERS:
            for entry in compared.entries:
                tagged = _scored_on(store, entry, learner, compared)
                if found := stored_scores.figures.if_ready(store, learner, tagged):
                    records.append(_labelled(found, entry, learner, tagged))
    return records


def _scored_on(
    store: Store, entry: TaggedModel, learner: Learner, compared: ComparedModels
) -> TaggedResponses:
    if learner.own_rows:
        return cohorts.tagged(store, entry.tagging, entry.tagging.covered, "all")
    # A learner that uses no KCs gets the same model each time, so that it runs once.
    return _on_shared_rows(store, entry if learner.uses_kcs else compared.entries[-1], compared)


@cached
def _on_shared_rows(store: Store, entry: TaggedModel, compared: ComparedModels) -> TaggedResponses:
    return cohorts.tagged(store, entry.tagging, compared.rows, compared.students)


def _labelled(found: Figures, entry: TaggedModel, learner: Learner, tagged: TaggedResponses) -> Record:
    model, notes = entry.model, [found.get("note", "")]
    if model.origin == "baseline" and model.parent:
        notes.append(f"The KCs of {model.parent}, given to its items at random.")
    if model.tuned:
        notes.append("Tuned: edited or sized with every student's score in view.")
    labels = {"model": model.name, "learner": learner.name, "kcs": entry.tagging.n_kcs, "rows": tagged.n_rows}
    labelled = labels | found | {"note": "\n".join(filter(None, notes))}
    return {name: value for name, value in labelled.items() if value != ""}
