import subprocess
import sys

import numpy as np
import pytest
from sklearn.neighbors import KNeighborsClassifier

from kcdash.drafting.clustering import layout, umap_child
from kcdash.errors import Cancelled, KcdashError

POINTS = np.random.default_rng(0).normal(size=(600, 20)).astype(np.float32)


@pytest.mark.parametrize("distinct", [1, 2, 3])
def test_tiny_inputs_and_copies_get_places_of_their_own(distinct):
    vectors = np.repeat(POINTS[:distinct], 4, axis=0)
    places = layout.umap_layout(vectors)
    assert len(np.unique(places, axis=0)) == len(vectors)
    assert np.ptp(places[:4], axis=0).max() < 0.1
    assert np.array_equal(places, layout.pca_layout(vectors))


def test_umap_separates_groups_that_pca_piles_up():
    truth = np.arange(len(POINTS)) % 20
    vectors = np.eye(20, dtype=np.float32)[truth] + 0.1 * POINTS

    def purity(places):
        return KNeighborsClassifier().fit(places, truth).score(places, truth)

    assert purity(layout.umap_layout(vectors)) > 0.98 > purity(layout.pca_layout(vectors))


def test_a_child_that_was_started_early_draws_the_next_map():
    layout.start_umap_early()
    [child] = layout._early_children
    assert layout.umap_layout(POINTS[:60]).shape == (60, 2)
    assert child.returncode == 0 and not layout._early_children


def test_cancelling_ends_the_child(monkeypatch):
    children, start = [], subprocess.Popen
    monkeypatch.setattr(subprocess, "Popen", lambda *a, **k: children.append(start(*a, **k)) or children[0])

    def cancel(done, activity):
        if children:
            raise Cancelled

    with pytest.raises(Cancelled):
        layout.umap_layout(POINTS, cancel)
    assert children[0].returncode not in (None, 0)


def test_the_child_ends_when_nobody_listens():
    command = [sys.executable, "-P", umap_child.__file__]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.PIPE) as child:
        assert child.stderr.read(1) == umap_child.PULSE
        child.stderr.close()  # as the parent's death would
        assert child.wait(timeout=60) == 1


def test_a_failing_child_is_explained():
    with pytest.raises(KcdashError, match=r"UMAP could not arrange the map.*neighbours"):
        layout._run_child({"vectors": POINTS}, lambda *_: None)
