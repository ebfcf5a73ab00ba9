"""What the drafting students show about which questions belong together."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from kcdash.embeddings.vectors import Indices, Vectors, dots

if TYPE_CHECKING:
    from scipy.sparse import csr_array

# The variance, in squared logits, of a student's skill on a KC beyond their overall record.
SKILL_VARIANCE = 0.15
ALLOWED_PARTNERS = 200  # answers bear only on pairs of questions that are this near in content
PATTERNS = 16
SET_TOGETHER = 2.5  # the weight of who was set a question, beside its content's 1


class Answers(NamedTuple):
    """Responses under a model that knows no KCs, where p is its chance of a right answer."""

    student: Indices  # by response
    question: Indices  # by response
    residual: NDArray[np.float64]  # by response: the outcome less p
    weight: NDArray[np.float64]  # by response: p * (1 - p)
    # (scopes, questions). Questions with the same number in any row, such as a problem's, show nothing.
    scopes: Indices

    def only(self, responses: NDArray[np.bool_]) -> "Answers":
        *by_response, scopes = self
        return Answers._make([*(values[responses] for values in by_response), scopes])

    def by_question(self, values: np.ndarray) -> "csr_array":
        """Sums (questions, students) of a value for each response."""
        from scipy.sparse import csr_array

        shape = self.scopes.shape[1], self.student.max(initial=0) + 1
        return csr_array((values.astype(np.float32), (self.question, self.student)), shape=shape)


class Partners(NamedTuple):
    """For each of n questions, the m others that lie nearest in content."""

    rows: Indices  # (n, m)
    alike: NDArray[
        np.bool_
    ]  # (n, m): whether the two are more alike than questions of the course usually are


def partners(content: Vectors) -> Partners:
    """From centred unit vectors (n, d)."""
    from sklearn.neighbors import NearestNeighbors

    count = min(ALLOWED_PARTNERS, len(content) - 1)
    if not count:
        return Partners(np.zeros((1, 0), int), np.zeros((1, 0), bool))
    distances, rows = NearestNeighbors(n_neighbors=count).fit(content).kneighbors()
    return Partners(rows, distances**2 < 2)


def pair_evidence(answers: Answers, near: Partners, units: Indices) -> "csr_array":
    """The log likelihood ratio (n, n), in nats, that two questions share a KC; 0 unless they are `near`.

    To second order in the skill variance v it is v * sum(r_i r_j) - v² * sum(w_i w_j) / 2, over students.
    It is never above 0 for questions that are unlike. `units` (n,) numbers each question's unit.
    """
    from scipy.sparse import csr_array

    from kcdash.drafting.clustering.kernels import partner_products

    allowed = near.rows
    products, information = (
        partner_products(sums.indptr, sums.indices, sums.data, sums.shape[1], allowed)
        for sums in map(answers.by_question, (answers.residual, answers.weight))
    )
    for scope in answers.scopes:
        same = scope[allowed] == scope[:, None]
        products[same] = information[same] = 0
    # What any two questions share, or any two of one assignment, speaks for no KC.
    in_one_unit = units[allowed] == units[:, None]
    for pairs in (in_one_unit, ~in_one_unit):
        products[pairs] -= information[pairs] * (products[pairs].sum() / max(information[pairs].sum(), 1e-6))
    evidence = SKILL_VARIANCE * products - SKILL_VARIANCE**2 * information / 2
    evidence[~near.alike] = np.minimum(evidence[~near.alike], 0)
    n, m = allowed.shape
    found = csr_array((evidence.ravel(), allowed.ravel(), m * np.arange(n + 1)), shape=(n, n))
    return csr_array(found + found.T) / 2  # a pair that only one of the two allows counts half


def set_together(answers: Answers, neighbours: "csr_array") -> Vectors:
    """Coordinates (n, patterns) that are alike for questions that were set to the same students.

    Questions of one quiz tend to share a skill. A pattern counts only as far as `neighbours` in content share
    it, so a course that sets the same skills to two classes in different questions is not split by class.
    """
    from sklearn.preprocessing import normalize
    from sklearn.utils.extmath import randomized_svd

    met = normalize(answers.by_question(np.ones(len(answers.student))).sign())
    left, strengths, _ = randomized_svd(met, min(PATTERNS + 1, *met.shape), random_state=0)
    patterns = (left * strengths)[:, 1:].T  # the first says only how many students met each question
    among_neighbours = (neighbours @ patterns.T).T
    follows_content = dots(patterns, among_neighbours) / np.maximum(dots(patterns, patterns), 1e-6)
    return (SET_TOGETHER * patterns.T * np.sqrt(np.maximum(follows_content, 0))).astype(np.float32)
