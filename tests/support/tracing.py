"""Small courses for the knowledge-tracing tests."""

from dataclasses import replace

import numpy as np

from kcdash.domain.responses import Responses
from kcdash.domain.tagging import Tagging
from kcdash.evaluation.learners.history import History


def random_course(*, students=30, rows=40, items=12, kcs=5, per_item=2, timed=True, seed=0):
    """Coin-flip answers. Items recur, and about a third of the rows are submitted with the one before."""
    random = np.random.default_rng(seed)
    student = np.repeat(np.arange(students, dtype=np.int32), random.integers(rows // 2, rows + 1, students))
    item = random.integers(items, size=len(student), dtype=np.int32)
    correct = random.integers(2, size=len(student), dtype=np.int8)
    gaps = random.choice([0, 0, 60, 1800, 86400, 7 * 86400], len(student))
    responses = Responses(
        student, item, correct, students, items, time=gaps.cumsum(dtype=float) if timed else None
    )
    return responses, Tagging.from_sets(
        item, [random.choice(kcs, per_item, replace=False) for _ in range(items)]
    )


def stored_out_of_order(responses, tagging):
    """The same course with each student's rows reversed, and the attempt order that undoes that."""
    order = np.lexsort((-np.arange(len(responses)), responses.student)).astype(np.int32)
    moved = {name: getattr(responses, name)[order] for name in ("item", "correct", "time")}
    return replace(responses, **moved, attempt_order=order), replace(tagging, row_set=tagging.row_set[order])


def simulate_bkt(parameters, *, students, tries, seed=0):
    """The history of students who follow BKT. `parameters` has prior, learn, guess, slip and forget by KC."""
    random, (prior, learn, guess, slip, forget) = np.random.default_rng(seed), np.transpose(parameters)
    shape, answers = (students, len(prior)), []
    known = random.random(shape) < prior
    for _ in range(tries):
        answers.append(random.random(shape) < np.where(known, 1 - slip, guess))
        known = random.random(shape) < np.where(known, 1 - forget, learn)
    correct = np.stack(answers, axis=1).astype(np.int8)
    student, _, item = (index.ravel().astype(np.int32) for index in np.indices(correct.shape))
    responses = Responses(student, item, correct.ravel(), students, len(prior))
    return History.of(responses, Tagging.from_sets(item, [[kc] for kc in range(len(prior))]))
