import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score, silhouette_score

from kcdash.drafting.clustering import choice
from kcdash.drafting.clustering import sweep as sweeping
from kcdash.drafting.clustering.sweep import sweep, sweep_labels


def blobs(n, centres, noise, seed=0):
    random = np.random.default_rng(seed)
    truth = random.integers(centres, size=n)
    points = random.normal(size=(centres, 16))[truth] + noise * random.normal(size=(n, 16))
    return points.astype(np.float32), truth


def test_four_points_by_hand():
    found = sweep(np.array([[0], [1], [10], [13]], np.float32), 4)
    assert found.inertia == pytest.approx([126, 5, 0.5, 0], abs=1e-4)
    assert found.silhouette[1] == pytest.approx((10.5 / 11.5 + 9.5 / 10.5 + 6.5 / 9.5 + 9.5 / 12.5) / 4)
    assert adjusted_rand_score(found.labels[2], [0, 0, 1, 2]) == 1


def test_figures_agree_with_scikit_learn():
    points, _ = blobs(400, 12, 1.2)
    found = sweep(points, 40)
    for k in (2, 3, 7, 12, 25, 40):
        labels = found.labels[k - 1]
        inertia = sum(np.square(points[labels == c] - points[labels == c].mean(0)).sum() for c in range(k))
        assert found.inertia[k - 1] == pytest.approx(inertia, rel=1e-4)
        assert found.silhouette[k - 1] == pytest.approx(silhouette_score(points, labels), abs=1e-4)
        assert inertia < 1.01 * KMeans(k, random_state=0).fit(points).inertia_


def test_a_split_leaves_other_labels_alone():
    found = sweep(blobs(300, 10, 0.05)[0], 10)
    for k in range(1, 10):
        moved = found.labels[k] != found.labels[k - 1]
        assert set(found.labels[k][moved]) == {k}
        (parent,) = set(found.labels[k - 1][moved])
        assert (found.labels[k] == parent).sum() >= moved.sum()


def test_points_outside_the_sample_are_clustered_too(monkeypatch):
    monkeypatch.setattr(sweeping, "SAMPLE_SIZE", 100)
    points, truth = blobs(2000, 6, 0.3)
    found = sweep(points, 20)
    assert adjusted_rand_score(truth, found.labels[5]) == 1
    assert found.silhouette[5] == pytest.approx(silhouette_score(points, truth), abs=0.02)


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 3)), min_size=1, max_size=30))
def test_every_k_has_k_clusters_despite_copies_and_ties(points):
    found = sweep(np.array(points, np.float32), 200)
    assert len(found.labels) == len(set(points))
    for k, labels in enumerate(found.labels, 1):
        assert set(labels) == set(range(k))
        assert len(set(zip(points, labels, strict=True))) == len(set(points))
    assert np.isfinite(found.silhouette[1:]).all()


def test_the_papers_choices_of_k():
    curve = {k: min(k, 40) / 100 + k / 10_000 for k in range(2, 111)} | {3: 0.9, 15: 0.21}
    stable = choice.stable(curve)
    assert choice.maximum(stable) == 110
    assert choice.knee(stable) == 40
    assert choice.best_of_bins(stable) == [15, *range(30, 111, 10)]
    assert choice.maximum(choice.stable({2: 0.1, 3: 0.5, 4: 0.2})) == 3


def test_the_labels_alone_are_those_of_the_whole_sweep():
    points, _ = blobs(120, 8, 1.5)
    np.testing.assert_array_equal(sweep_labels(points, 20), sweep(points, 20).labels)


def test_the_recommended_k_is_the_knee_among_sizes_that_can_be_taught():
    def knee_at(k):
        return {size: min(size, k) / 100 for size in range(2, 200)}

    assert choice.recommended(knee_at(30), 400) == 30
    assert choice.recommended(knee_at(4), 400) == 18
    assert choice.recommended(knee_at(150), 400) in range(70, 81)
