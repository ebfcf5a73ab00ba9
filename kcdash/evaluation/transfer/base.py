"""The base model: a logistic regression that knows items and students' records, but no KCs."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from kcdash.domain.responses import Responses
from kcdash.domain.tagging import Tagging
from kcdash.evaluation import baselines
from kcdash.evaluation.learners.afm.kernels import sigmoid
from kcdash.evaluation.transfer import history, kernels
from kcdash.evaluation.transfer.regression import fit_logistic, item_slopes, starting_point
from kcdash.evaluation.transfer.results import BaseModel, Vector

HALF_LIVES = (np.inf, 1, 3, 10, 30, 100)  # in responses


def fit_base(responses: Responses, problems: NDArray[np.int32], questions: NDArray[np.int32]) -> BaseModel:
    """Predict each response from its item and the student's earlier responses, with no KC model.

    `problems` and `questions` give a number to each item id, shape (n_items,). Items that share either
    never count as evidence for each other.
    """
    if not len(responses):
        raise ValueError("A base model needs at least one response.")
    item, n_items = responses.item, responses.n_items
    features = _record_features(responses, problems)
    start = starting_point(item, responses.correct, n_items)
    parameters, logit = fit_logistic(features, item, responses.correct, start)
    chance = sigmoid(logit)
    residual, weight = responses.correct - chance, chance * (1 - chance)

    runs = history.other_question_runs(responses, problems, questions)
    for column, baseline in (
        (kernels.SINGLE_KC, baselines.single_kc),
        (kernels.COURSE_ORDER, baselines.course_order),
    ):
        pair = history.skill_and_practice(runs, Tagging.of(baseline(responses), responses), residual, weight)
        features[:, column], features[:, column + 1] = pair
    # Without these two, bins of discrimination would pass for KCs: keen questions say more of each other.
    slope = item_slopes(parameters)[item]
    record = _records(responses, slope * residual, weight, half_lives=[np.inf])[:, 0]
    features[:, kernels.DISCRIMINATION], features[:, kernels.DISCRIMINATION + 1] = record, record * slope
    _, logit = fit_logistic(features, item, responses.correct, parameters)
    by_row = responses.student, item, responses.correct, residual, weight, logit, features
    return BaseModel(*by_row, problems, questions, runs, responses.n_students)


def _record_features(responses: Responses, problems: NDArray[np.int32]) -> NDArray[np.float32]:
    """Shape (n_rows, N_FEATURES), with zeros in the columns that need a first fit."""
    item = responses.item
    rate = (np.bincount(item, responses.correct) / np.maximum(np.bincount(item), 1))[item]
    surprise, variance = responses.correct - rate, rate * (1 - rate)
    runs = history.student_runs(responses)
    features = np.zeros((len(responses), kernels.N_FEATURES), np.float32)
    features[:, : len(HALF_LIVES)] = _records(responses, surprise, variance, half_lives=HALF_LIVES)
    features[:, kernels.CONSTANT] = 1
    features[runs.rows, kernels.COUNT] = np.log1p(np.arange(len(responses)) - runs.bounds[responses.student])
    repeats = history.repeat_features(responses, problems, surprise, variance)
    features[:, kernels.SAME_PROBLEM : kernels.SAME_ITEM + 2] = repeats
    return features


def _records(
    responses: Responses, surprise: Vector, variance: Vector, *, half_lives: Sequence[float]
) -> NDArray[np.float32]:
    runs = history.student_runs(responses)
    return kernels.records(runs.rows, runs.bounds, surprise, variance, 0.5 ** (1 / np.array(half_lives)))
