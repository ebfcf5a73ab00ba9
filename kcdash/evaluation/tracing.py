"""Knowledge tracing: predict each answer of held-out students from their earlier answers."""

from collections import Counter, defaultdict
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.metrics import roc_auc_score

from kcdash.domain.responses import Responses
from kcdash.domain.tagging import Tagging
from kcdash.errors import KcdashError
from kcdash.evaluation.learners.history import History, Mask
from kcdash.progress import Progress, silent
from kcdash.words import count

# Takes a history, its training rows, a seed and a progress callback. Gives each row's chance of being right.
Predict = Callable[[History, Mask, int, Progress], NDArray[np.float64]]

UNSEEN_SHARE = 1 / 6


def score(
    responses: Responses,
    tagging: Tagging,
    groups: NDArray[np.int32],
    *,
    predict: Predict,
    rows: Mask,
    unseen_questions: bool = False,
    needs_times: bool = False,
    seed: int = 0,
    progress: Progress = silent,
) -> dict[str, Any]:
    """The figures of a record: train on four fifths of the students and test on the rest.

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
    if unseen_questions:
        forgotten, test = zero_shot_split(history, groups, train, test, seed)
        history, train, test = history.only(~forgotten), train[~forgotten], test[~forgotten]
        notes.append(f"Tested on {count(len(np.unique(history.item[test])), 'unseen item')}.")
    if needs_times and not history.timed:
        notes.append("This course has no times, so it cannot tell recent practice from old.")
    correct = history.correct[test]
    if correct.min() == correct.max():
        outcome = "right" if correct[0] else "wrong"
        raise KcdashError(f"Every held-out answer is {outcome}, so there is nothing for AUC to tell apart.")
    chance = predict(history, train, seed, progress)[test]
    rmse = float(np.sqrt(np.mean((chance - correct) ** 2)))
    return {
        "auc": float(roc_auc_score(correct, chance)),
        "rmse_item" if unseen_questions else "rmse_student": rmse,
        "test_rows": len(correct),
        "test_students": len(np.unique(history.student[test])),
        "note": "\n".join(notes),
    }


def zero_shot_split(
    history: History, groups: NDArray[np.int32], train: Mask, test: Mask, seed: int
) -> tuple[Mask, Mask]:
    """Hold out a sixth of the questions from a split by student.

    `groups`, of shape (n_items,), is each item's question. `train`, `test` and both results are masks of
    shape (n_rows,). The first result is the training students' rows on the held-out questions, to be removed
    from the history. The second is the test rows on those questions, to be scored.

    Questions are tried in a seeded order that no KC model affects, and one is passed over only if it is the
    last of a KC in training. So two KC models hold out the same questions as far as they can.
    """
    group = groups.take(history.item)
    kcs_of_group = defaultdict(set)
    n_skills = len(history.kcs_of_skill)
    for pair in np.unique(group[train].astype(np.int64) * n_skills + history.skill[train]).tolist():
        kcs_of_group[pair // n_skills].update(history.kcs_of_skill[pair % n_skills])
    in_training = Counter(kc for kcs in kcs_of_group.values() for kc in kcs)

    candidates = np.random.default_rng(seed).permutation(np.unique(group[test])).tolist()
    unseen: list[int] = []
    for candidate in candidates:
        if len(unseen) < UNSEEN_SHARE * len(candidates) and all(
            in_training[kc] > 1 for kc in kcs_of_group[candidate]
        ):
            in_training.subtract(kcs_of_group[candidate])
            unseen.append(candidate)

    on_unseen = np.isin(group, unseen)
    trained = np.array([all(in_training[kc] for kc in kcs) for kcs in history.kcs_of_skill])
    scored = test & on_unseen & trained.take(history.skill)
    if not scored.any() or not (train & ~on_unseen).any():
        raise KcdashError(
            "Zero-shot tracing needs KCs that occur in several questions, and this model has too few."
        )
    return on_unseen & ~np.isin(history.student, history.student[test]), scored
