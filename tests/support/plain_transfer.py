"""Transfer as docs/transfer.md defines it, with loops over pairs and dense matrices. It shares no code."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit


def plain_gains(responses, problems, questions, kcs_of_row, course_order, scored):
    """Each student's gain. `kcs_of_row` has a set for each row, `course_order` a bin for each item id."""
    student, item, y = responses.student, responses.item, responses.correct.astype(float)
    n = len(y)
    turn = np.arange(n) if responses.attempt_order is None else np.argsort(responses.attempt_order)
    lag = turn[:, None] - turn[None, :]
    earlier = (student[:, None] == student[None, :]) & (lag > 0)

    def same(by_item):
        return by_item[item][:, None] == by_item[item][None, :]

    rate = np.array([y[item == own].mean() for own in item])

    def record(counted):
        return counted @ (y - rate) / (counted @ (rate * (1 - rate)) + 1)

    overall = record(earlier)
    shared = [np.ones(n), overall, np.log1p(earlier.sum(axis=1))]
    shared += [record(earlier * 0.5 ** (np.abs(lag - 1) / half)) for half in (1, 3, 10, 30, 100)]
    for counted in (earlier & same(problems), earlier & same(np.arange(responses.n_items))):
        shared += [record(counted), np.log1p(counted.sum(axis=1))]
    indicators = np.eye(responses.n_items)[item]

    def fit_base():
        design = np.column_stack([*shared, indicators, indicators * overall[:, None]])
        penalty = np.repeat([0.1, 0.25, 10], [len(shared), responses.n_items, responses.n_items])
        weights = _logistic(design, 0, y, penalty)
        return design, design @ weights, weights[-responses.n_items :]

    _, logit, slopes = fit_base()
    r, w = y - expit(logit), expit(logit) * expit(-logit)

    def pair(sets):
        cosine = np.array([[len(a & b) / np.sqrt(len(a) * len(b) or 1) for b in sets] for a in sets])
        k = cosine * (earlier & ~same(problems) & ~same(questions))
        return [k @ r / (k @ w + 4), np.log1p(k.sum(axis=1))]

    keen = earlier @ (slopes[item] * r) / (earlier @ w + 1)
    shared += [*pair([{0}] * n), *pair([{course_order[own]} for own in item]), keen, keen * slopes[item]]
    design, logit, _ = fit_base()

    design, logit, y, student = design[scored], logit[scored], y[scored], student[scored]
    added = np.column_stack(pair(kcs_of_row))[scored]
    weighted = design.T * (expit(logit) * expit(-logit))
    added -= design @ np.linalg.solve(weighted @ design + 1e-6 * np.eye(len(weighted)), weighted @ added)
    weights = _logistic(added, logit, y, np.full(2, 0.1), lowest=0)
    after = logit + added @ weights
    hessian = added.T @ (added * (expit(after) * expit(-after))[:, None]) + 0.1 * np.eye(2)
    gains = []
    for own in (student == number for number in range(responses.n_students)):
        slope = added[own].T @ (y - expit(after))[own]
        gain = _log_likelihood(after[own], y[own]) - _log_likelihood(logit[own], y[own])
        gains.append(gain - slope @ np.linalg.inv(hessian) @ slope)
    return np.array(gains) if sum(gains) > 0 else np.zeros(len(gains))


def _log_likelihood(logit, y):
    return (y * logit - np.logaddexp(0, logit)).sum()


def _logistic(design, offset, y, penalty, lowest=None):
    def loss(weights):
        logit = offset + design @ weights
        value = penalty @ weights**2 / 2 - _log_likelihood(logit, y)
        return value, design.T @ (expit(logit) - y) + penalty * weights

    start, options = np.zeros(len(penalty)), {"ftol": 1e-14, "gtol": 1e-7, "maxiter": 5000}
    return minimize(loss, start, jac=True, bounds=[(lowest, None)] * len(start), options=options).x
