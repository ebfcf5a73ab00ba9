"""A simulated course in which students learn, with or without planted reasons for advice."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from kcdash.domain.kc_model import KC, KCModel
from kcdash.domain.responses import Responses
from kcdash.domain.tagging import Tagging
from kcdash.evaluation.curves import observed_curves
from kcdash.insights.kc_advice import kc_table, with_advice
from kcdash.insights.mastery import estimate_mastery

UNLEARNED, OVER_PRACTISED, CUT_SHORT, HARD_FOR_SOME = 0, 1, 2, (3, 4)
WEAK_SHARE = 0.1


@dataclass
class Planted:
    responses: Responses
    model: KCModel
    weak_on_some: np.ndarray  # students
    weak_on_all: np.ndarray
    true_mastery: np.ndarray  # (students, KCs)

    def __post_init__(self):
        self.tagging = Tagging.of(self.model, self.responses)

    def mastery(self):
        return estimate_mastery(self.responses, self.tagging)

    def kcs(self):
        curves, items = observed_curves(self.responses, self.tagging), self.model.items_of
        return with_advice(kc_table(self.mastery(), curves, items), items, ())


def plant(*, students=200, kcs=12, one_order=False, faults=True, skill_spread=0.4, seed=0):
    """An ordinary KC has 8 questions, and goes from about 55% right to about 85%.

    With `faults`, one KC stays near 50%, one starts above 90% and has 14 questions, and one is learned from
    a low start but has 4. A tenth of the students are 2.5 logits weaker on two KCs, and another tenth are
    2 logits weaker on all.
    """
    random = np.random.default_rng(seed)
    size, start, rate = np.full(kcs, 8), random.normal(0.3, 0.2, kcs), random.uniform(0.7, 0.9, kcs)
    skill = random.normal(0, 0.7, (students, 1)) + random.normal(0, skill_spread, (students, kcs))
    weak_on_some, weak_on_all = random.permutation(students)[: 2 * round(WEAK_SHARE * students)].reshape(
        2, -1
    )
    if faults:
        planted = [UNLEARNED, OVER_PRACTISED, CUT_SHORT]
        size[planted], start[planted], rate[planted] = (8, 14, 4), (0.2, 2.8, -0.7), (0, 0.3, 1.1)
        skill[np.ix_(weak_on_some, HARD_FOR_SOME)] -= 2.5
        skill[weak_on_all] -= 2
    kc_of = np.repeat(np.arange(kcs), size)
    ease = random.normal(0, 0.3, len(kc_of))
    place = np.arange(len(kc_of)) + random.normal(0, 0 if one_order else 6, (students, len(kc_of)))
    item = np.argsort(place, axis=1)
    kc = kc_of[item]
    earlier = (
        np.take_along_axis(np.cumsum(np.eye(kcs, dtype=int)[kc], axis=1), kc[:, :, None], 2)[:, :, 0] - 1
    )
    logit = start[kc] + rate[kc] * np.log1p(earlier) + np.take_along_axis(skill, kc, 1) + ease[item]
    responses = Responses(
        np.repeat(np.arange(students, dtype=np.int32), len(kc_of)),
        item.ravel().astype(np.int32),
        (random.random(logit.shape) < expit(logit)).ravel().astype(np.int8),
        students,
        len(kc_of),
    )
    tags = {one: (int(own),) for one, own in enumerate(kc_of)}
    model = KCModel("Planted", "human", {one: KC(f"Skill {one + 1}") for one in range(kcs)}, tags)
    on_items = expit((start + rate * np.log1p(size) + skill)[:, kc_of] + ease)
    return Planted(responses, model, weak_on_some, weak_on_all, on_items @ np.eye(kcs)[kc_of] / size)
