import numpy as np
import pytest
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF

from kcdash.drafting.clustering import tagger
from kcdash.drafting.clustering.tagger import Tagger
from kcdash.embeddings.vectors import unit


def clumps(sizes, seed=0):
    rng, groups = np.random.default_rng(seed), np.repeat(np.arange(len(sizes)), sizes)
    return unit(np.float32(np.eye(12)[groups] + 0.1 * rng.normal(size=(len(groups), 12)))), groups


def test_scores_and_uncertainty_agree_with_scikit_learn():
    vectors, _ = clumps([5, 5, 5])
    prior = np.float32(np.random.default_rng(1).dirichlet(np.ones(4), 15))
    known, rows = {0: [1], 6: [2, 0], 12: []}, np.array([1, 7, 13, 14])
    found = Tagger(vectors, prior).propose(known, rows)
    targets = np.array([[0, 1, 0, 0], [0.5, 0, 1, 0], [0, 0, 0, 1]]) - 0.5 * prior[[0, 6, 12]]
    peer = GaussianProcessRegressor(RBF(3**-0.5), alpha=0.1, optimizer=None).fit(vectors[[0, 6, 12]], targets)
    change, deviation = peer.predict(vectors[rows], return_std=True)
    scores = 0.5 * prior[rows] + change
    assert found.scores == pytest.approx(scores[:, :3], abs=1e-4)
    assert found.fits_none.tolist() == [False, False, True, True]
    second, best = np.sort(scores)[:, -2:].T
    assert found.uncertainty == pytest.approx(deviation[:, 0] ** 2 * np.exp(2 * (second - best)), abs=1e-4)


def test_it_asks_once_about_each_clump_from_the_largest_down():
    vectors, groups = clumps([4, 12, 8])
    learner, known = Tagger(vectors, np.zeros((24, 4), np.float32)), {}
    for _ in range(3):
        rows = np.setdiff1d(np.arange(24), list(known))
        row = rows[learner.order(learner.propose(known, rows), rows)[0]]
        known[row] = [groups[row]]
    assert list(known.values()) == [[1], [2], [0]]
    assert np.array_equal(learner.propose(known, np.arange(24)).choices(1)[:, 0], groups)


def test_of_very_many_examples_the_nearest_are_used(monkeypatch):
    monkeypatch.setattr(tagger, "MOST_EXAMPLES", 5)
    vectors, groups = clumps([10, 10, 10])
    known = {row: [groups[row]] for row in range(29)}
    scores = Tagger(vectors, np.zeros((30, 4), np.float32)).propose(known, np.array([29])).scores
    assert scores[0] == pytest.approx([0, 0, 0.9], abs=0.15)
    assert not scores[0, :2].any()
