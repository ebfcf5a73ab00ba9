"""Small courses for the knowledge-tracing tests."""

from dataclasses import replace

import numpy as np

from kcdash.domain.responses import Responses
from kcdash.domain.tagging import Tagging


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
