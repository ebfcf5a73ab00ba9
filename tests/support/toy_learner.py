"""A whole learner model in one file: everyone answers an item as the training students did."""

import numpy as np

from kcdash.evaluation.learner_list import Learner, Tracing


def predict(history, train, seed, progress):
    right = np.bincount(history.item[train], history.correct[train], history.n_items)
    return ((right + 1) / (np.bincount(history.item[train], minlength=history.n_items) + 2))[history.item]


LEARNER = Learner("item-rate", "Item rate", Tracing(predict))
