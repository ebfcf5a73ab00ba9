"""Knowledge tracing: predict each answer of held-out students from their earlier answers."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from kcdash.domain.responses import Responses
from kcdash.domain.tagging import Tagging
from kcdash.errors import KcdashError
from kcdash.evaluation import zero_shot
from kcdash.learners.history import History, Mask
from kcdash.progress import Progress, silent

NEURAL = ("dkt", "sakt")
LEARNERS = ("irt", "pfa", "das3h", "best-lr", *NEURAL, "zero-shot")


@dataclass(frozen=True)
class TracingScore:
    auc: float
    rmse: float
    rows: int  # the test responses behind both figures
    note: str


def score(
    learner: str,
    responses: Responses,
    tagging: Tagging,
    groups: NDArray[np.int32],
    *,
    rows: Mask,
    seed: int = 0,
    progress: Progress = silent,
) -> TracingScore:
    """Train on four fifths of the students and test on the rest. Rows outside `rows` are only history."""
    history = History.of(responses, tagging)
    rows = rows.take(history.source_row)
    test = history.hold_out_students(rows, seed)
    train = rows & ~test
    if not train.any():
        raise KcdashError(
            "Knowledge tracing needs two students at least: one to learn from and one to test on."
        )
    notes = []
    if learner == "zero-shot":
        forgotten, test = zero_shot.split(history, groups, train, test, seed)
        history, train, test = history.only(~forgotten), train[~forgotten], test[~forgotten]
        notes.append(f"Items held out: {len(np.unique(history.item[test])):,}.")
    if learner in ("das3h", "zero-shot") and not history.timed:
        notes.append("This course has no times, so DAS3H's time windows cannot be used.")
    correct = history.correct[test]
    if correct.min() == correct.max():
        outcome = "right" if correct[0] else "wrong"
        raise KcdashError(f"Every held-out answer is {outcome}, so there is nothing for AUC to tell apart.")
    chance = predict(learner, history, train, seed=seed, progress=progress)[test]
    rmse = float(np.sqrt(np.mean((chance - correct) ** 2)))
    return TracingScore(auc(correct, chance), rmse, len(correct), " ".join(notes))


def predict(
    learner: str, history: History, train: Mask, *, seed: int = 0, progress: Progress = silent
) -> NDArray[np.float64]:
    """The chance of a right answer on each row of the history, learnt from the training rows."""
    if learner in NEURAL:
        from kcdash.learners.neural import networks as neural_networks
        from kcdash.learners.neural import training as neural

        return neural.predict(history, neural_networks.NETWORKS[learner], train, seed=seed, progress=progress)
    from kcdash.learners.logistic import features as logistic_features
    from kcdash.learners.logistic import model as logistic

    return logistic.predict(history, logistic_features.FEATURES[learner], train, progress=progress)


def auc(correct: NDArray[np.int8], chance: NDArray[np.float64]) -> float:
    """How often a right answer was given a higher chance than a wrong one. A tie counts half."""
    right, wrong = chance[correct == 1], np.sort(chance[correct == 0])
    below = np.searchsorted(wrong, right, "left") + np.searchsorted(wrong, right, "right")
    return float(below.mean() / (2 * len(wrong)))
