"""Questions to hold out so that no test item is in training, yet every test KC is."""

from collections import Counter, defaultdict

import numpy as np
from numpy.typing import NDArray

from kcdash.errors import KcdashError
from kcdash.evaluation.learners.history import History, Mask

UNSEEN_SHARE = 1 / 6


def split(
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
