"""How well mastery from students' earlier answers predicts their later ones, beside two simpler estimates."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import expit, logit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss

from kcdash.evaluation.learners.opportunities import opportunities
from kcdash.insights.mastery import estimate_mastery

SMOOTHING = (2, 4, 8, 16, 32)  # answers' worth of the class's share


def first_half_of_each_kc(responses, tagging, *, everyone=False):
    """Which rows are earlier. By default every other student keeps all, so late questions have answers."""
    entries = opportunities(responses, tagging)
    pair = responses.student[entries.row].astype(np.int64) * tagging.n_kcs + entries.column
    earlier = np.ones(len(responses), bool)
    earlier[entries.row[entries.earlier >= (np.bincount(pair)[pair] + 1) // 2]] = False
    return earlier if everyone else earlier | (responses.student % 2 == 0)


def up_to_a_random_moment(responses, tagging):
    """Each student's first fifth or more."""
    sizes = np.bincount(responses.student)
    kept = np.maximum(sizes * np.random.default_rng(0).uniform(0.2, 1, len(sizes)), 1)
    place = np.arange(len(responses)) - np.searchsorted(responses.student, responses.student)
    return place < kept[responses.student]


def predict_later(responses, tagging, earlier):
    """A row for each later answer and each of its KCs that the student had met, with the predictions."""
    past = replace(
        responses,
        student=responses.student[earlier],
        item=responses.item[earlier],
        correct=responses.correct[earlier],
        attempt_order=None,
    )
    mastery = estimate_mastery(past, tagging.only(earlier))
    known = pd.DataFrame(
        {name: getattr(mastery, name) for name in ("student", "column", "chance", "answers", "right")}
    )
    by_kc = known.groupby("column")
    known["class_mastery"] = by_kc.chance.transform("mean")
    known["class_share"] = (by_kc.right.transform("sum") + 1) / (by_kc.answers.transform("sum") + 2)
    entries = opportunities(responses, tagging)
    row = entries.row[~earlier[entries.row]]
    later = pd.DataFrame({name: getattr(responses, name)[row] for name in ("student", "item", "correct")})
    later = later.assign(column=entries.column[~earlier[entries.row]]).merge(known)

    mean = past.correct.mean()
    right, answers = (np.bincount(past.item, values, past.n_items) for values in (past.correct, None))
    ease = logit((right + 2 * mean) / (answers + 2))[later.item]
    overall = logit((np.bincount(past.student, past.correct) + 4 * mean) / (np.bincount(past.student) + 4))
    shares = [(later.right + n * later.class_share) / (later.answers + n) for n in SMOOTHING]
    overall_with_item = [
        expit(overall[later.student] + ease - logit(mean)),
        _fitted_on(past).predict_proba(_design(later.item, overall[later.student], past.n_items))[:, 1],
    ]

    def best(predictions):
        """The peers get the benefit of hindsight."""
        return min(predictions, key=lambda chance: log_loss(later.correct, chance))

    return later.assign(
        mastery=later.chance.astype(float),
        mastery_with_item=expit(logit(later.chance) - logit(later.class_mastery) + ease),
        share_on_kc=best(shares),
        overall_with_item=best(overall_with_item),
    )


def calibration_error(correct, chance):
    """The mean gap between predicted and observed, over ten equal ranges of the prediction."""
    tenth = np.minimum(np.asarray(10 * chance, int), 9)
    return float(np.abs(np.bincount(tenth, chance - correct)).sum() / len(chance))


def _fitted_on(past):
    """Logistic regression on the item and the student's share right so far."""
    so_far = pd.Series(past.correct.astype(int)).groupby(past.student)
    share = (so_far.cumsum() - past.correct + 4 * past.correct.mean()) / (so_far.cumcount() + 4)
    design = _design(past.item, logit(share), past.n_items)
    return LogisticRegression(solver="newton-cholesky").fit(design, past.correct)


def _design(item, ability, n_items):
    items = sparse.eye_array(n_items, format="csr")[np.asarray(item)]
    return sparse.hstack([items, np.asarray(ability)[:, None]], format="csr")
