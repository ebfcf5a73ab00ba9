"""The tracing learners' AUC beside that of Gervet et al. (2020), and the logistic ones' speed."""

import time
import warnings
from dataclasses import replace
from functools import partial

import numpy as np
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from benchmarks.gervet_split import read_split
from benchmarks.table import Table, main, reference_data, seconds
from kcdash.domain.responses import Responses
from kcdash.domain.tagging import Tagging
from kcdash.evaluation.learner_list import find_learner
from kcdash.evaluation.learners.history import History, Mask
from kcdash.evaluation.learners.logistic import FEATURES, INTERCEPT, Encoding, encode
from kcdash.progress import silent

FROM_ITS_CODE = {"pfa": 0.6933, "das3h": 0.8190}
PUBLISHED = {"irt": 0.79, "best-lr": 0.82, "dkt": 0.83, "sakt": 0.81}
SOLVERS = ("newton-cholesky", "newton-cg", "liblinear", "lbfgs")


def run() -> list[Table]:
    split = read_split(reference_data() / "statics" / "gervet_split.zip")
    speed = logistic_speed(*split)  # first, so that compiling is not counted in the other table
    return [quality(*split), speed]


def quality(responses: Responses, tagging: Tagging, train: Mask) -> Table:
    table = Table(
        "Knowledge tracing: test AUC",
        "Statics 2011, on the 57 test students of the benchmark of Gervet et al. (2020). The figures for "
        "PFA and DAS3H come from running that benchmark's code, and the others are the ones it published. "
        "The settings of DKT and SAKT were chosen on validation students drawn from the training side of "
        "this and two other courses.",
        ["Learner", "AUC", "The benchmark's AUC", "Time"],
    )
    for learner, figure in (FROM_ITS_CODE | PUBLISHED).items():
        start = time.perf_counter()
        found = held_out_auc(learner, responses, tagging, train)
        table.rows.append([learner, f"{found:.4f}", figure, f"{time.perf_counter() - start:.2f} s"])
    return table


def logistic_speed(responses: Responses, tagging: Tagging, train: Mask) -> Table:
    warnings.simplefilter("ignore", ConvergenceWarning)
    table = Table(
        "PFA and DAS3H: speed",
        "The same split. kcdash's time covers features, fit and predictions. scikit-learn's covers only "
        "the fit (C = 1, at most 1,000 iterations) on the same features, ready made, with the fastest of "
        f"{', '.join(SOLVERS)}. sag and saga need scaled features. Statics has no "
        "times, so the last line gives it simulated ones to exercise the five time windows.",
        ["Learner", "kcdash", "Fastest solver", "Its time", "Ratio", "AUC, kcdash", "AUC, scikit-learn"],
    )
    timed = replace(responses, time=np.random.default_rng(0).lognormal(4, 3, len(responses)).cumsum())
    for name, learner, course in (
        ("pfa", "pfa", responses),
        ("das3h", "das3h", responses),
        ("das3h, simulated times", "das3h", timed),
    ):
        work = partial(held_out_auc, learner, course, tagging, train)
        ours = seconds(work, repeats=5)
        matrix = _sparse_features(encode(History.of(course, tagging), FEATURES[learner], train))
        solver, theirs, peer = _fastest_solver(matrix[train], course.correct[train])
        their_auc = roc_auc_score(course.correct[~train], peer.decision_function(matrix[~train]))
        ratio = theirs / ours
        times = f"{ours:.3f} s", solver, f"{theirs:.3f} s", f"{ratio:.1f}x"
        table.rows.append([name, *times, f"{work():.4f}", f"{their_auc:.4f}"])
    return table


def held_out_auc(learner: str, responses: Responses, tagging: Tagging, train: Mask) -> float:
    chance = find_learner(learner).score.predict(History.of(responses, tagging), train, 0, silent)
    return roc_auc_score(responses.correct[~train], chance[~train])


def _fastest_solver(matrix: sparse.csr_matrix, correct: np.ndarray) -> tuple[str, float, LogisticRegression]:
    """Its name, its best time in seconds, and its fit."""
    peers = {solver: LogisticRegression(solver=solver, max_iter=1000) for solver in SOLVERS}
    first = {solver: seconds(partial(peer.fit, matrix, correct)) for solver, peer in peers.items()}
    solver = min(first, key=first.get)
    again = seconds(partial(peers[solver].fit, matrix, correct), repeats=4)
    return solver, min(first[solver], again), peers[solver]


def _sparse_features(encoding: Encoding) -> sparse.csr_matrix:
    blocks = encoding.blocks
    rows, columns = [], []
    for block in range(len(blocks.bounds) - 1):
        places = np.arange(blocks.bounds[block], blocks.bounds[block + 1])
        used = blocks.columns[blocks.starts[block] : blocks.starts[block + 1]]
        rows.append(np.tile(places, len(used)))
        columns.append(np.repeat(used, len(places)))
    matrix = sparse.csr_matrix((blocks.values.astype(float), (np.concatenate(rows), np.concatenate(columns))))
    matrix.eliminate_zeros()
    return matrix[encoding.place][:, np.setdiff1d(blocks.columns, INTERCEPT)]


if __name__ == "__main__":
    main(run)
