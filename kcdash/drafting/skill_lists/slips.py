"""Finding tags that have slipped: from some line on, each is meant for the question before or after."""

import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from kcdash.embeddings.vectors import Vectors, group_sums, unit

_GAP = re.compile(r"[\s,;¶…]+")
OFFSETS = np.array([0, -1, 1])
# What a run must gain to count as slipped: a share of a quotation, or standard deviations of fit.
QUOTE_GAIN, CONTENT_GAIN = 0.25, 8.0


def slipped(fit: NDArray[np.floating], least_gain: float) -> NDArray[np.bool_]:
    """Which lines (n,) may lie in a slipped run. `fit` (n, 3) is with the question at each offset.

    It is Viterbi's algorithm, run from both ends. A line that shows nothing either way counts with the run
    beside it, so only those that are sure to be in step are left.
    """
    switching = least_gain / 2 * (1 - np.eye(len(OFFSETS)))

    def best_before(rows: NDArray[np.floating]) -> NDArray[np.floating]:
        best, totals = -switching[0], np.empty(rows.shape)
        for place, row in enumerate(rows):
            totals[place] = best
            best = ((best + row)[:, None] - switching).max(axis=0)
        return totals

    through = best_before(fit) + fit + best_before(fit[::-1])[::-1]
    return through[:, 1:].max(axis=1) >= through[:, 0] - 1e-9


def neighbours(places: Sequence[int], n_questions: int) -> NDArray[np.integer]:
    """For lines about the questions at these places, the place (n, 3) at each offset."""
    return np.clip(np.array(places)[:, None] + OFFSETS, 0, n_questions - 1)


def quoted_share(quote: str, text: str) -> float:
    """How much of a quotation is in the text, from 0 to 1: half for its words, and half for their order."""
    words, text = _GAP.split(quote.casefold().strip()), _GAP.sub("", text.casefold())
    words = [word for word in words if word]

    def share(parts: Sequence[str]) -> float:
        runs = [part[at : at + 3] for part in parts for at in range(max(len(part) - 2, 1))]
        return sum(run in text for run in runs) / len(runs)

    return (share(words) + share(["".join(words)])) / 2 if words else 0


def wording_fit(questions: Vectors, skills: Vectors) -> Vectors:
    """How well (questions, skills) each skill's wording suits each question, in standard deviations."""
    cosines = questions @ skills.T
    cosines = cosines - cosines.mean(axis=0)
    return cosines / max(cosines.std(), 1e-6)


def company_fit(questions: Vectors, nearby: NDArray[np.integer], tags: NDArray[np.integer]) -> Vectors:
    """How like (lines, 3) the question at each offset is to the others with the line's skill, in deviations.

    The line's own question is no witness, or a skill of one question would always suit its neighbour better.
    """
    own = nearby[:, 0]
    sums = group_sums(questions, tags, tags.max() + 1, own)
    tag_of = np.full(len(questions), -1)
    tag_of[own] = tags
    is_member = (tag_of[nearby] == tags[:, None]) & (nearby != own[:, None])
    others = (sums[tags] - questions[own])[:, None] - is_member[..., None] * questions[nearby]
    lengths = np.linalg.norm(others, axis=2)
    cosines = np.vecdot(questions[nearby], others) / np.where(lengths > 1e-3, lengths, np.inf)
    return cosines / max((questions @ unit(sums).T).std(), 1e-6)
