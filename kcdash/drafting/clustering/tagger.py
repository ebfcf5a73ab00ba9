"""Proposing a KC for each question from the questions whose KCs are known, by Gaussian process regression."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from kcdash.domain.kc_model import KCModel
from kcdash.embeddings.vectors import Indices, Vectors, blocks

SHARPNESS = 3  # two questions' covariance is exp(SHARPNESS * (cosine - 1))
NOISE = 0.1  # the variance of a known tag, so that two alike questions may differ
PRIOR_WEIGHT = 0.5  # of a guess from the KCs' wording, where a known tag has 1
FURTHER_KC = 0.5  # the weight of a known question's other KCs, where its main one has 1
LEAD_WEIGHT = 2  # how quickly doubt falls as the first choice pulls ahead of the second
MOST_EXAMPLES = 3000  # the cost grows with their cube, so only the nearest count beyond this
CROWD_SAMPLE = 2000


class Proposals(NamedTuple):
    """For m questions and k KCs."""

    scores: Vectors  # (m, k): near 1 for a question's KC, and near 0 for the others
    fits_none: np.ndarray  # (m,): whether "none of them" scores above every KC
    uncertainty: Vectors  # (m,): high if no known question is like it, and its two best KCs are close

    def choices(self, most: int) -> Indices:
        """The columns (m, most) of each question's best KCs, the best first."""
        return np.argsort(-self.scores, axis=1, kind="stable")[:, :most]


def known_questions(model: KCModel, question_of: Mapping[int, int]) -> dict[int, list[int]]:
    """By question row, the KCs of the model's checked items, as places among its sorted KC ids."""
    column = {kc: place for place, kc in enumerate(sorted(model.kcs))}
    known: dict[int, list[int]] = {}
    for item, row in question_of.items():
        if item not in model.unchecked_items and (item in model.tags or item in model.seen_items):
            columns = [*known.get(row, ()), *(column[kc] for kc in model.tags.get(item, ()))]
            known[row] = list(dict.fromkeys(columns))
    return known


class Tagger:
    """`vectors` (n, d) have unit length. `prior` (n, k + 1) has each KC's chance, and last that of none."""

    def __init__(self, vectors: Vectors, prior: Vectors) -> None:
        self.vectors, self.prior = vectors, prior

    def propose(self, known: Mapping[int, Sequence[int]], rows: Indices) -> Proposals:
        """For the questions in `rows`. `known` gives questions' KC columns: the main one first, or none."""
        from scipy.linalg import cholesky, solve_triangular

        scores, variance = PRIOR_WEIGHT * self.prior[rows], np.ones(len(rows), np.float32)
        if known and len(rows):
            examples = self._nearest(np.array(sorted(known)), rows)
            surprise = -PRIOR_WEIGHT * self.prior[examples]
            for place, example in enumerate(examples.tolist()):
                main, *further = known[example] or [-1]
                surprise[place, main] += 1
                surprise[place, further] += FURTHER_KC
            noise = NOISE * np.eye(len(examples), dtype=np.float32)
            root = cholesky(self._covariance(examples, examples) + noise, lower=True)
            surprise = solve_triangular(root, surprise, lower=True)
            for block in blocks(len(rows)):
                explained = solve_triangular(root, self._covariance(examples, rows[block]), lower=True)
                scores[block] += explained.T @ surprise
                variance[block] -= (explained**2).sum(axis=0)
        second, best = np.partition(scores, -2, axis=1)[:, -2:].T
        uncertainty = variance * np.exp(-LEAD_WEIGHT * (best - second))
        return Proposals(scores[:, :-1], scores[:, -1] > scores[:, :-1].max(axis=1), uncertainty)

    def order(self, proposals: Proposals, rows: Indices) -> Indices:
        """Places (m,) in `rows`, the least certain first. Doubt counts more where many share it."""
        return np.argsort(-proposals.uncertainty * np.sqrt(self._crowd[rows]), kind="stable")

    @cached_property
    def _crowd(self) -> Vectors:
        """How much (n,) each question's tag tells about the others: its summed squared covariance."""
        n = len(self.vectors)
        sample = np.random.default_rng(0).permutation(n)[:CROWD_SAMPLE]
        return np.concatenate([(self._covariance(rows, sample) ** 2).sum(axis=1) for rows in blocks(n)])

    def _nearest(self, examples: Indices, rows: Indices) -> Indices:
        if len(examples) <= MOST_EXAMPLES:
            return examples
        nearness = [self._covariance(examples[part], rows).max(axis=1) for part in blocks(len(examples))]
        return examples[np.argsort(-np.concatenate(nearness), kind="stable")[:MOST_EXAMPLES]]

    def _covariance(self, first: Indices, second: Indices) -> Vectors:
        return np.exp(SHARPNESS * (self.vectors[first] @ self.vectors[second].T - 1))
