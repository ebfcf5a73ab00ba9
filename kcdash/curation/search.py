"""Ranking splits and merges on some questions, and confirming the best on the rest.

A candidate changes only the rows of its own KCs. So everything else stays as the whole model's fit left
it, and only the new KCs' intercepts and slopes are fitted. That is what makes hundreds of trials quick.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy.special import expit, stdtr

from kcdash.curation.candidates import Candidate
from kcdash.domain.kc_model import KCModel
from kcdash.domain.responses import Responses
from kcdash.domain.tagging import Tagging
from kcdash.errors import KcdashError
from kcdash.evaluation.unseen import UnseenItems
from kcdash.learners.afm import model as afm
from kcdash.learners.afm.design import Design
from kcdash.learners.opportunities import opportunities
from kcdash.progress import Progress, portion, silent

SHOWN = 8
KEPT_BACK_ONE_IN = 3
FEWEST_QUESTIONS = 9
FALSE_GAIN_RATE = 0.05  # for the whole list, not for each entry
LEAST_GAIN = 0.0005  # in squared error for each response affected
# Responses alone rank a KC's dozen questions noisily. So what the content plainly supports starts this
# many standard errors ahead of what it plainly does not. Confirmation looks at responses only.
CONTENT_WEIGHT = 5
NEWTON_STEPS = 25


@dataclass(frozen=True)
class Trial:
    candidate: Candidate
    responses: int  # on the items that it changes
    ranking_gain: float  # the fall in RMSE on those of them that were used for ranking
    check_gain: float | None  # the same on the questions kept back; None if it changes none of them
    check_questions: int
    confirmed: bool


def search(
    model: KCModel,
    responses: Responses,
    groups: np.ndarray,
    options: Sequence[Candidate],
    *,
    progress: Progress = silent,
) -> list[Trial]:
    """The most promising candidates, the best first and one split to a KC."""
    if not options:
        return []
    bench = _Bench(model, responses, groups, portion(progress, 0, 0.3))
    ranked = []
    for number, candidate in enumerate(options):
        progress(0.3 + 0.7 * number / len(options), "Trying splits and merges")
        rows, before, after = bench.errors(candidate, bench.ranking)
        merit = _standard_errors(bench.by_question(rows, before - after)) + CONTENT_WEIGHT * (
            candidate.support - 0.5
        )
        if len(rows) and merit > 0:
            ranked.append((merit, _rmse_gain(before, after), candidate))
    best: dict[frozenset[int], tuple[float, Candidate]] = {}
    for _, gain, candidate in sorted(ranked, key=lambda entry: -entry[0]):
        best.setdefault(frozenset(candidate.kcs), (gain, candidate))
    return [bench.check(candidate, gain) for gain, candidate in list(best.values())[:SHOWN]]


@dataclass(frozen=True)
class _Folds:
    """One row of each array for each fold."""

    fits: Sequence[afm.Fit]
    logits: np.ndarray
    train: np.ndarray
    test: np.ndarray


class _Bench:
    def __init__(self, model: KCModel, responses: Responses, groups: np.ndarray, progress: Progress) -> None:
        self.responses = responses
        self.group_of_row = groups[responses.item]
        tagging = Tagging.of(model, responses)
        if len(np.unique(self.group_of_row[tagging.covered])) < FEWEST_QUESTIONS:
            raise KcdashError(f"Suggestions need responses to at least {FEWEST_QUESTIONS} tagged questions.")
        self.column = {kc: column for column, kc in enumerate(tagging.kc_ids.tolist())}
        counted = opportunities(responses, tagging)
        order = np.argsort(counted.column, kind="stable")
        edges = np.searchsorted(counted.column[order], np.arange(tagging.n_kcs + 1))
        self.entries = [(counted.row[order[a:b]], counted.earlier[order[a:b]]) for a, b in pairwise(edges)]

        kept_back = np.isin(self.group_of_row, _kept_back(model, groups)) & tagging.covered
        used = tagging.covered & ~kept_back
        inner = UnseenItems(responses, groups, repeats=1)
        scored = inner.errors(tagging, rows=used, progress=progress)
        self.kc_penalty = scored.kc_penalty
        if len(set(scored.kc_penalties)) > 1:
            scored = inner.errors(tagging, rows=used, kc_penalty=self.kc_penalty, like=scored)
        design = Design.of(responses, tagging, trend=True)
        whole = afm.fit(design.only(used), kc_penalty=self.kc_penalty, start=scored.fits[0])

        def folds(fits: Sequence[afm.Fit], train: np.ndarray, test: np.ndarray) -> _Folds:
            logits = np.empty(test.shape, np.float32)
            logits[:, design.rows] = [fit.logits(design) for fit in fits]
            return _Folds(fits, logits, train, test)

        tests = np.array(list(inner.splits()))
        self.ranking = folds(scored.fits, used & ~tests, used & tests)
        self.checking = folds([whole], used[None], kept_back[None])

    def errors(self, candidate: Candidate, folds: _Folds) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The held-out rows that the candidate changes, and their squared errors without it and with it."""
        columns = [self.column[kc] for kc in candidate.kcs]
        rows = self._rows(candidate)
        logits = folds.logits[:, rows]
        correct = self.responses.correct[rows]
        train, test = folds.train[:, rows], folds.test[:, rows]
        before = np.square(expit(logits) - correct)[test]
        for column in columns:
            own_rows, earlier = self.entries[column]
            terms = np.array([fit.beta[column] + fit.gamma[column] * earlier for fit in folds.fits])
            logits[:, np.searchsorted(rows, own_rows)] -= terms
        for items in candidate.parts:
            part = np.flatnonzero(np.isin(self.responses.item[rows], items))
            students = self.responses.student[rows[part]]
            earlier = (np.arange(len(part)) - np.searchsorted(students, students)).astype(np.float32)
            logits[:, part] += _fit_one_kc(
                logits[:, part], earlier, correct[part], train[:, part], self.kc_penalty
            )
        return rows[np.nonzero(test)[1]], before, np.square(expit(logits) - correct)[test]

    def check(self, candidate: Candidate, ranking_gain: float) -> Trial:
        rows, before, after = self.errors(candidate, self.checking)
        gains = self.by_question(rows, before - after)
        confirmed = len(gains) > 2 and gains.sum() > LEAST_GAIN * len(rows) and _beyond_chance(gains)
        check_gain = _rmse_gain(before, after) if len(rows) else None
        return Trial(
            candidate, len(self._rows(candidate)), ranking_gain, check_gain, len(gains), bool(confirmed)
        )

    def by_question(self, rows: np.ndarray, values: np.ndarray) -> np.ndarray:
        groups = self.group_of_row[rows]
        return np.bincount(groups, values)[np.bincount(groups) > 0]

    def _rows(self, candidate: Candidate) -> np.ndarray:
        rows = [self.entries[self.column[kc]][0] for kc in candidate.kcs]
        return rows[0] if len(rows) == 1 else np.union1d(*rows)


def _kept_back(model: KCModel, groups: np.ndarray) -> list[int]:
    """Every third question of each KC, in a seeded random order."""
    main_kc = {int(groups[item]): kcs[0] for item, kcs in sorted(model.tags.items())}
    shuffled = np.random.default_rng(0).permutation(list(main_kc)).tolist()
    return sorted(shuffled, key=main_kc.__getitem__)[KEPT_BACK_ONE_IN - 1 :: KEPT_BACK_ONE_IN]


def _fit_one_kc(
    offset: np.ndarray, earlier: np.ndarray, correct: np.ndarray, train: np.ndarray, kc_penalty: float
) -> np.ndarray:
    """beta + gamma * earlier for each fold, by Newton's method under afm-shrunk's penalty and bound."""
    powers = np.stack([np.ones_like(earlier), earlier, earlier**2], axis=1)
    beta, gamma = np.zeros((2, len(offset)), np.float32)
    slope_penalty = afm.SLOPE_PENALTY * kc_penalty
    for _ in range(NEWTON_STEPS):
        chance = 0.5 + 0.5 * np.tanh((offset + beta[:, None] + gamma[:, None] * earlier) / 2)
        pull_beta, pull_gamma = (((correct - chance) * train) @ powers[:, :2]).T
        a, b, c = ((chance * (1 - chance) * train) @ powers).T
        pull_beta, pull_gamma = pull_beta - kc_penalty * beta, pull_gamma - slope_penalty * gamma
        a, c = a + kc_penalty, c + slope_penalty
        step_gamma = np.maximum((a * pull_gamma - b * pull_beta) / (a * c - b * b), -gamma)
        step_beta = (pull_beta - b * step_gamma) / a
        # A long step can overshoot where the curve is flat, so the typical logit moves by at most one.
        length = np.sqrt(np.abs(a * step_beta**2 + 2 * b * step_beta * step_gamma + c * step_gamma**2) / a)
        beta += step_beta / np.maximum(length, 1)
        gamma += step_gamma / np.maximum(length, 1)
        if length.max() < 0.01:
            break
    return beta[:, None] + gamma[:, None] * earlier


def _standard_errors(gains: np.ndarray) -> float:
    """The total gain in standard errors. Taken about zero, so that a few like gains do not make it huge."""
    return float(gains.sum() / max(np.linalg.norm(gains), 1e-12))


def _beyond_chance(gains: np.ndarray) -> bool:
    """A one-sided t-test over questions, allowing for the number of suggestions shown."""
    return (
        stdtr(len(gains) - 1, -np.sqrt(len(gains)) * gains.mean() / max(gains.std(ddof=1), 1e-12))
        < FALSE_GAIN_RATE / SHOWN
    )


def _rmse_gain(before: np.ndarray, after: np.ndarray) -> float:
    return float(np.sqrt(before.mean()) - np.sqrt(after.mean()))
