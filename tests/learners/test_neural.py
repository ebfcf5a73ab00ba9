import numpy as np
import pytest
import torch
from sklearn.metrics import roc_auc_score

from kcdash.evaluation.learners import neural
from kcdash.evaluation.learners.history import History
from kcdash.evaluation.learners.neural import DKT, NETWORKS
from tests.support.simulate import simulate
from tests.support.tracing import random_course


def untrained_logits(kind, history):
    network = kind(history, torch.zeros(history.n_items), seed=0).eval().requires_grad_(False)
    return neural._logits(network, history, np.ones(len(history), bool), lambda: None)


def test_dkt_in_chunks_equals_dkt_on_whole_sequences(monkeypatch):
    history = History.of(*random_course(students=40, rows=60))
    monkeypatch.setattr(neural, "CHUNK_LENGTH", 60)
    whole = untrained_logits(DKT, history)
    monkeypatch.setattr(neural, "CHUNK_LENGTH", 2)  # so that many submissions straddle chunks
    torch.testing.assert_close(untrained_logits(DKT, history), whole)


@pytest.mark.parametrize("kind", NETWORKS.values())
def test_a_student_is_predicted_alike_whoever_went_before_in_the_batch(kind, monkeypatch):
    history = History.of(*random_course(students=6, rows=130))
    batched = untrained_logits(kind, history)
    monkeypatch.setattr(neural, "BATCH_SIZE", 1)
    torch.testing.assert_close(untrained_logits(kind, history), batched)


@pytest.mark.parametrize("kind", NETWORKS.values())
def test_learns_about_students_and_not_only_items(kind, monkeypatch):
    monkeypatch.setattr(neural, "MOST_ROUNDS", 3)
    course = simulate(students=200, questions=50, answered=1, kc_spread=0, question_spread=0)
    history = History.of(course.responses, course.tagging())
    test = history.student % 4 == 0
    item_rate = np.bincount(history.item[~test], history.correct[~test])[history.item]
    chance = neural.predict(history, kind, ~test)
    assert (
        roc_auc_score(history.correct[test], chance[test])
        > roc_auc_score(history.correct[test], item_rate[test]) + 0.05
    )
