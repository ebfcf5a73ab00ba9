"""How fast AFM is fitted, beside scikit-learn, and how it grows."""

import multiprocessing
import warnings
from functools import partial

import numpy as np
from scipy import optimize, sparse, special

from benchmarks.gervet_split import read_split
from benchmarks.table import Table, main, peak_gigabytes, reference_data, seconds
from kcdash.domain.responses import Responses
from kcdash.domain.tagging import Tagging
from kcdash.evaluation import afm_scores
from kcdash.evaluation.learners.afm import model as afm
from kcdash.evaluation.learners.afm.design import Design
from kcdash.evaluation.learners.opportunities import opportunities
from kcdash.evaluation.unseen import TOLERANCE, UnseenItems
from tests.support.simulate import simulate

SOLVERS = ("lbfgs", "newton-cholesky", "newton-cg", "liblinear")


def run() -> list[Table]:
    return [beside_scikit_learn(), at_scale()]


def beside_scikit_learn() -> Table:
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.linear_model import LogisticRegression

    warnings.simplefilter("ignore", ConvergenceWarning)
    table = Table(
        "One AFM fit",
        "The 189,297 responses of Statics 2011. kcdash's time includes counting opportunities and building "
        "its design. It stops where cross-validation's fits do; the exact fit is the one behind AIC and BIC. "
        "scikit-learn is handed the finished sparse design (C = 1, at most 1,000 iterations) and does not "
        "keep slopes above zero. sag and saga are left out, as they need scaled features. The optimum is "
        "from SciPy's L-BFGS-B, run from zero to a tight tolerance.",
        [
            "KCs",
            "kcdash",
            "Fastest solver",
            "Its time",
            "Ratio",
            "Other solvers",
            "Exact fit",
            "Short of the optimum",
        ],
    )
    responses, own, _ = read_split(reference_data() / "statics" / "gervet_split.zip")
    random = np.random.default_rng(0)
    three = Tagging.from_sets(
        responses.item, [random.choice(187, 3, False) for _ in range(responses.n_items)]
    )
    for name, tagging in ((f"1 of {own.n_kcs} per item", own), ("3 of 187 per item", three)):
        fit = partial(_fit, responses, tagging)
        ours, matrix = seconds(fit, repeats=5), sparse_design(responses, tagging)
        exact = seconds(partial(fit, afm.TOLERANCE), repeats=5)
        theirs = {
            solver: seconds(
                partial(
                    LogisticRegression(solver=solver, fit_intercept=False, max_iter=1000).fit,
                    matrix,
                    responses.correct,
                ),
                repeats=3 if solver == "newton-cholesky" else 1,
            )
            for solver in SOLVERS
        }
        fastest, *others = sorted(theirs, key=theirs.get)
        ratio, gap = theirs[fastest] / ours, _optimum(matrix, responses) - fit().log_likelihood
        table.rows.append(
            [
                name,
                f"{ours:.3f} s",
                fastest,
                f"{theirs[fastest]:.3f} s",
                f"{ratio:.1f}x",
                ", ".join(f"{solver} {theirs[solver]:.1f} s" for solver in others),
                f"{exact:.3f} s",
                f"{gap:.4f}",
            ]
        )
    return table


def at_scale() -> Table:
    table = Table(
        "AFM on a large course",
        "Simulated students, each answering 660 of 2,000 items that have 3 of 200 KCs: one fit and all three "
        "cross-validations. Memory is the peak of the whole process.",
        ["Responses", "Students", "Time", "Per million responses", "Peak memory"],
    )
    for students in (1250, 2500, 5000):
        course = simulate(students=students, questions=2000, kcs=200, kcs_per_item=3, answered=0.33)
        with multiprocessing.get_context("spawn").Pool(1) as fresh:
            time, peak = fresh.apply(_score, (course.responses, course.groups, course.tagging()))
        size, each = f"{len(course.responses):,}", time / len(course.responses)
        table.rows.append([size, f"{students:,}", f"{time:.1f} s", f"{each * 1e6:.1f} s", f"{peak:.2f} GB"])
    return table


def _fit(responses: Responses, tagging: Tagging, tolerance: float = TOLERANCE) -> afm.Fit:
    return afm.fit(Design.of(responses, tagging), tolerance=tolerance)


def _score(responses: Responses, groups: np.ndarray, tagging: Tagging) -> tuple[float, float]:
    small = simulate()
    _fit(small.responses, small.tagging())  # loads the compiled code
    time = seconds(lambda: afm_scores.unshrunk(UnseenItems(responses, groups), tagging, tagging.covered))
    return time, peak_gigabytes()


def sparse_design(responses: Responses, tagging: Tagging) -> sparse.csr_matrix:
    """Students, then KCs, then opportunities."""
    row, column, earlier = opportunities(responses, tagging)
    students = sparse.csr_matrix((np.ones(len(responses)), (np.arange(len(responses)), responses.student)))
    by_kc = [sparse.csr_matrix((values, (row, column))) for values in (np.ones(len(row)), earlier + 1.0)]
    return sparse.hstack([students, *by_kc], format="csr")


def _optimum(matrix: sparse.csr_matrix, responses: Responses) -> float:
    kcs = (matrix.shape[1] - responses.n_students) // 2
    scale = 1 / np.sqrt(1 + np.asarray(matrix.power(2).sum(axis=0)).ravel())
    penalty = np.repeat([1, 0], [responses.n_students, 2 * kcs])
    sign = 2.0 * responses.correct - 1

    def objective(scaled: np.ndarray) -> tuple[float, np.ndarray]:
        x = scaled * scale
        margin = sign * (matrix @ x)
        gradient = penalty * x - matrix.T @ (sign * special.expit(-margin))
        return penalty @ x**2 / 2 - special.log_expit(margin).sum(), gradient * scale

    bounds = [(None, None)] * (responses.n_students + kcs) + [(0, None)] * kcs
    options = {"ftol": 1e-12, "maxiter": 3000}
    return -optimize.minimize(objective, np.zeros(len(scale)), jac=True, bounds=bounds, options=options).fun


if __name__ == "__main__":
    main(run)
