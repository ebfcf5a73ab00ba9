"""BKT against pyBKT's wheel, and its growth with the number of responses."""

import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar
from unittest.mock import patch

import numpy as np
import pandas as pd

from benchmarks.table import Table, main, reference_data
from kcdash import Course
from kcdash.domain.tagging import Tagging
from kcdash.evaluation.learners import bkt
from kcdash.evaluation.learners.history import History
from kcdash.store import responses
from tests.support.tracing import simulate_bkt

T = TypeVar("T")

PLANTED = np.tile([[0.3, 0.15, 0.2, 0.1, 0], [0.6, 0.05, 0.25, 0.15, 0]], (25, 1))
TRIES = 10


def run() -> list[Table]:
    return [against_pybkt(), growth()]


def against_pybkt() -> Table:
    table = Table(
        "BKT against pyBKT",
        "statics' F2011 model on the responses that it covers, in CPU seconds on one core. pyBKT takes one "
        "skill a row, so both get each item's first KC. pyBKT is its wheel, which has no "
        "compiled code, with one start; kcdash tries three starts, or five without bounds. Each log "
        "likelihood is that of the program's own predictions, kept a millionth off 0 and 1.",
        ["Program", "Responses", "Log likelihood", "Time", "Times as fast"],
    )
    with tempfile.TemporaryDirectory() as folder:
        course = Course(Path(folder, "statics.duckdb"), create=True)
        course.import_files([reference_data() / "statics" / "student_step.zip"])
        tagging = responses.tagging(course.store, course.model("F2011"))
        log, tagging = responses.load(course.store).only_rows(tagging.covered), tagging.only(tagging.covered)
        course.close()
    skill = np.unique(tagging.columns[tagging.starts[tagging.row_set]], return_inverse=True)[1].astype(
        np.int32
    )
    first = Tagging.from_sets(skill, [[one] for one in range(skill.max() + 1)])
    frame = pd.DataFrame({"user_id": log.student, "skill_name": skill.astype(str), "correct": log.correct})
    theirs, slow = _pybkt(frame.assign(order_id=np.arange(len(frame))))
    table.rows.append(["pyBKT", f"{len(log):,}", f"{theirs:,.0f}", f"{slow:.1f} s", 1])
    history = History.of(log, first)
    bkt.fit(history)  # loads the compiled code
    for name, bounded in (("kcdash, without bounds", False), ("kcdash, with its default bounds", True)):
        fitted, took = _timed(lambda bounded=bounded: bkt.fit(History.of(log, first), bounded=bounded))
        ours = _log_likelihood(bkt.predict(history, fitted.parameters), history.correct)
        table.rows.append([name, f"{len(log):,}", f"{ours:,.0f}", f"{took:.3f} s", f"{slow / took:,.0f}"])
    return table


def growth() -> Table:
    table = Table(
        "BKT on larger courses",
        f"Simulated students with {TRIES} tries at each of {len(PLANTED)} KCs, in CPU seconds.",
        ["Responses", "Time", "For each million", "Largest error of a parameter"],
    )
    for students in (600, 2000, 6000):
        history = simulate_bkt(PLANTED, students=students, tries=TRIES)
        fitted, took = _timed(lambda history=history: bkt.fit(history))
        error = np.abs(fitted.parameters - PLANTED).max()
        table.rows.append(
            [f"{len(history):,}", f"{took:.2f} s", f"{took * 1e6 / len(history):.2f} s", f"{error:.3f}"]
        )
    return table


def _pybkt(frame: pd.DataFrame) -> tuple[float, float]:
    """Its log likelihood, and the seconds that its fit takes."""
    from sklearn.metrics import _classification

    # On import it calls each of scikit-learn's metrics on lists, which these private ones do not take.
    private = [name for name in vars(_classification) if name.startswith("_") and name.endswith("_loss")]
    with patch.multiple(_classification, **dict.fromkeys(private)):
        from pyBKT.fit import EM_fit
        from pyBKT.models import Model

    def e_step(*arguments: object, run: Callable = EM_fit.run, **options: object) -> dict:
        """It stores a 1 x 1 array in a cell, which NumPy 2.4 refuses."""
        result = run(*arguments, **options)
        return {**result, "total_loglike": result["total_loglike"].item()}

    model = Model(seed=0, num_fits=1, parallel=False)
    with patch.object(EM_fit, "run", e_step):
        _, took = _timed(lambda: model.fit(data=frame.copy()))
        predicted = model.predict(data=frame.copy())
    return _log_likelihood(predicted.correct_predictions.to_numpy(), predicted.correct.to_numpy()), took


def _log_likelihood(chance: np.ndarray, correct: np.ndarray) -> float:
    return float(np.log(np.where(correct, chance, 1 - chance).clip(1e-6)).sum())


def _timed(work: Callable[[], T]) -> tuple[T, float]:
    start = time.process_time()
    return work(), time.process_time() - start


if __name__ == "__main__":
    main(run)
