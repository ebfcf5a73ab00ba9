"""Topics: folders of KCs that are alike in content and belong to the same units of the course."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from kcdash.drafting.clustering.corpus import Corpus
from kcdash.drafting.clustering.sweep import sweep_labels
from kcdash.embeddings.vectors import Vectors, unit

KCS_A_TOPIC = 3  # at the least, on average
UNIT = 0.75  # what a question's unit counts toward its topic, where its content counts 1


def group_kcs(places: Vectors, questions_of: Mapping[int, Sequence[int]]) -> dict[int, int]:
    """Each KC's topic, by k-means on the means of its questions' rows of `topic_space`.

    There are about log2(questions / 2) topics. The result is empty if there would be fewer than two.
    """
    kcs = [kc for kc, rows in questions_of.items() if rows]
    wanted = min(round(math.log2(len(places) / 2)), len(kcs) // KCS_A_TOPIC)
    if wanted < 2 or not places.shape[1]:
        return {}
    centres = np.array([places[questions_of[kc]].mean(axis=0) for kc in kcs])
    return dict(zip(kcs, sweep_labels(centres, wanted)[-1].tolist(), strict=True))


def topic_space(corpus: Corpus, content: Vectors) -> Vectors:
    """A row for each question: its content and its unit."""
    units = np.unique(corpus.units, return_inverse=True)[1]
    return np.hstack([unit(content), UNIT * np.eye(units.max() + 1, dtype=np.float32)[units]])
