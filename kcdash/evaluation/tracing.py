"""Knowledge tracing: predict each answer of held-out students from their earlier answers."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import NDArray
from sklearn.metrics import roc_auc_score

from kcdash.domain.responses import Responses
from kcdash.domain.tagging import Tagging
from kcdash.errors import KcdashError
from kcdash.evaluation import zero_shot
from kcdash.evaluation.learners.history import History, Mask
from kcdash.progress import Progress, silent
from kcdash.words import count

# Takes a history, its training rows, a seed and a progress callback. Gives each row's chance of being right.
Predict = Callable[[History, Mask, int, Progress], NDArray[np.float64]]


class Method(Protocol):
    @property
    def predict(self) -> Predict: ...
    @property
    def unseen_questions(self) -> bool: ...
    @property
    def needs_times(self) -> bool: ...


@dataclass(frozen=True)
class TracingScore:
    auc: float
    rmse: float
    rows: int  # the test responses behind both figures
    students: int  # who gave them
    note: str


def score(
    learner: Method,
    responses: Responses,
    tagging: Tagging,
    groups: NDArray[np.int32],
    *,
    rows: Mask,
    seed: int = 0,
    progress: Progress = silent,
) -> TracingScore:
    """AUC and RMSE: train on four fifths of the students and test on the rest.

    `groups` is by item id, and `rows` by response. Rows outside `rows` are only history.
    """
    history = History.of(responses, tagging)
    rows = rows.take(history.source_row)
    test = history.hold_out_students(rows, seed)
    train = rows & ~test
    if not train.any():
        raise KcdashError(
            "Knowledge tracing needs two students at least: one to learn from and one to test on."
        )
    notes = []
    if learner.unseen_questions:
        forgotten, test = zero_shot.split(history, groups, train, test, seed)
        history, train, test = history.only(~forgotten), train[~forgotten], test[~forgotten]
        notes.append(f"Tested on {count(len(np.unique(history.item[test])), 'unseen item')}.")
    if learner.needs_times and not history.timed:
        notes.append("This course has no times, so it cannot tell recent practice from old.")
    correct = history.correct[test]
    if correct.min() == correct.max():
        outcome = "right" if correct[0] else "wrong"
        raise KcdashError(f"Every held-out answer is {outcome}, so there is nothing for AUC to tell apart.")
    chance = learner.predict(history, train, seed, progress)[test]
    rmse = float(np.sqrt(np.mean((chance - correct) ** 2)))
    students = len(np.unique(history.student[test]))
    return TracingScore(float(roc_auc_score(correct, chance)), rmse, len(correct), students, "\n".join(notes))
