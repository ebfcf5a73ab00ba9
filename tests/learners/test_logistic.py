from dataclasses import replace

import numpy as np
import pytest
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from kcdash.evaluation.learners import logistic
from kcdash.evaluation.learners.history import History
from kcdash.evaluation.learners.logistic import FEATURES
from tests.support.tracing import random_course

FLAGS = {
    "irt": "i",
    "pfa": "s sc",
    "das3h": "i s sc tw",
    "best-lr": "i s ic sc tc",
    "zero-shot": "s sc tc tw",
}


def spelled_out(responses, tagging, flags):
    """Each row's features, by looking through the student's other rows."""
    kcs = [set(tagging.columns[tagging.starts[s] : tagging.starts[s + 1]]) for s in tagging.row_set]
    timed = responses.time is not None
    time = responses.time if timed else np.arange(len(responses))
    windows = [np.inf, 30 * 86400, 7 * 86400, 86400, 3600] if "tw" in flags and timed else [np.inf]
    for row, item in enumerate(responses.item):
        past = np.flatnonzero((responses.student == responses.student[row]) & (time < time[row]))
        scopes = {f"kc {kc}": [r for r in past if kc in kcs[r]] for kc in kcs[row] if "sc" in flags}
        if "ic" in flags:
            scopes["item"] = [r for r in past if responses.item[r] == item]
        if "tc" in flags:
            scopes["total"] = past
        features = {f"kc {kc}": 1 for kc in kcs[row] if "s" in flags} | {f"item {item}": int("i" in flags)}
        for name, rows in scopes.items():
            for window in windows:
                answers = [int(responses.correct[r]) for r in rows if time[row] - time[r] < window]
                features[f"{name} {window} attempts"] = np.log1p(len(answers))
                features[f"{name} {window} wins"] = np.log1p(sum(answers))
        yield features


@pytest.mark.parametrize("course", ["timed", "untimed", "logged"])
@pytest.mark.parametrize("learner", FLAGS)
def test_agrees_with_scikit_learn_on_features_spelled_out(learner, course):
    responses, tagging = random_course(timed=course != "untimed")
    if course == "logged":
        tagging = replace(tagging, row_set=np.random.default_rng(1).permutation(tagging.row_set))
    train = responses.student % 4 > 0
    matrix = DictVectorizer(sparse=False).fit_transform(
        spelled_out(responses, tagging, FLAGS[learner].split())
    )
    peer = LogisticRegression(solver="newton-cholesky", tol=1e-9).fit(matrix[train], responses.correct[train])
    found = logistic.predict(History.of(responses, tagging), FEATURES[learner], train)
    assert found == pytest.approx(peer.predict_proba(matrix)[:, 1], abs=0.003)
