"""A seeded simulated course, as arrays, whose students learn by a planted KC model."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit

from kcdash.domain.kc_model import KC, KCModel
from kcdash.domain.responses import Responses
from kcdash.domain.tagging import Tagging
from kcdash.evaluation.learners.opportunities import opportunities
from tests.support.datashop import STEP_HEADER


@dataclass
class Simulated:
    responses: Responses
    groups: np.ndarray  # each item's question
    model: KCModel

    def tagging(self, model=None):
        return Tagging.of(model or self.model, self.responses)

    def decoys(self):
        """KC models that know only what a base model should: order, difficulty and discrimination."""
        log = self.responses
        answers = np.maximum(np.bincount(log.item, minlength=log.n_items), 1)
        rate = np.bincount(log.item, log.correct, log.n_items) / answers
        surprise = log.correct - rate[log.item]
        ability = (np.bincount(log.student, surprise) / np.bincount(log.student))[log.student]
        covariance = np.bincount(log.item, surprise * ability, log.n_items) / answers
        return {
            "order": binned(np.arange(log.n_items), 7),
            "difficulty": binned(rate, 5),
            "discrimination": binned(covariance / (rate * (1 - rate) + 0.01), 2),
        }


def simulate(
    *,
    students=60,
    questions=60,
    kcs=8,
    kcs_per_item=1,
    items_per_question=1,
    answered=0.8,
    kc_spread=0.8,
    question_spread=0.4,
    seed=0,
):
    """Each student answers the share `answered` of the items, roughly in order.

    The spreads are standard deviations of difficulty in logits. Items of a question share its KCs and its
    own difficulty, which no KC model can explain.
    """
    random = np.random.default_rng(seed)
    n_items = questions * items_per_question
    groups = np.repeat(np.arange(questions, dtype=np.int32), items_per_question)
    main = random.permutation(questions) % kcs
    offsets = [[0, *(1 + random.choice(kcs - 1, kcs_per_item - 1, replace=False))] for _ in main]
    tags = {
        item: tuple(int(main[q] + offset) % kcs for offset in offsets[q]) for item, q in enumerate(groups)
    }
    model = KCModel("Planted", "human", {kc: KC(f"Skill {kc + 1}") for kc in range(kcs)}, tags)

    each = max(round(answered * n_items), 1)
    picked = np.array([random.choice(n_items, each, replace=False) for _ in range(students)], np.int32)
    order = np.argsort(picked + random.normal(0, n_items / 10, picked.shape), axis=1)
    item = np.take_along_axis(picked, order, axis=1).ravel()
    student = np.repeat(np.arange(students, dtype=np.int32), each)
    responses = Responses(student, item, np.zeros(len(item), np.int8), students, n_items)

    counted = opportunities(responses, Tagging.of(model, responses))
    beta = random.normal(0, kc_spread / np.sqrt(kcs_per_item), kcs)
    gamma = random.uniform(0.5, 1.5, kcs) * kcs / (each * kcs_per_item**2)
    logit = np.bincount(counted.row, beta[counted.column] + gamma[counted.column] * counted.earlier)
    logit += (
        random.normal(0, 0.8, students)[student] + random.normal(0, question_spread, questions)[groups[item]]
    )
    correct = random.random(len(item)) < 1 / (1 + np.exp(-logit))
    return Simulated(replace(responses, correct=correct.astype(np.int8)), groups, model)


def simulate_skills(*, students=200, questions=80, kcs=8, skill_spread=0.8, disorder=0.05, seed=0):
    """Each student has a skill of their own on each KC, amid all that could pass for one.

    Ability drifts, questions discriminate unevenly and get harder along the course, students try again after
    a miss, and weak ones drop out sooner. `skill_spread` is in logits; at 0 the KCs mean nothing. `disorder`
    is how far students stray from the course's order, as a share of its length.
    """
    random = np.random.default_rng(seed)
    kc_of = random.permutation(questions) % kcs
    tags = {item: (int(kc),) for item, kc in enumerate(kc_of)}
    model = KCModel("Planted", "human", {kc: KC(f"Skill {kc + 1}") for kc in range(kcs)}, tags)
    shape = students, questions

    item = np.argsort(np.arange(questions) + random.normal(0, disorder * questions, shape), axis=1)
    start = random.normal(0, 0.9, (students, 1))
    ability = start + np.cumsum(random.normal(0, 0.8 / np.sqrt(questions), shape), axis=1)
    skill = np.take_along_axis(random.normal(0, skill_spread, (students, kcs)), kc_of[item], axis=1)
    difficulty = np.linspace(-1.5, 0.5, questions) + random.normal(0, 0.6, questions)
    logit = random.lognormal(0, 0.4, questions)[item] * ability + skill - difficulty[item]
    stays = np.arange(questions) < questions * random.uniform(0.4, 1.6, (students, 1)) * np.exp(0.2 * start)

    first, second = (random.random(shape) < expit(logit + help_) for help_ in (0, 1))
    retries = stays & (random.random(shape) < np.where(first, 0.03, 0.3))
    given = np.stack([stays, retries], axis=2)
    student, place, _ = np.nonzero(given)
    correct = np.stack([first, second], axis=2)[given].astype(np.int8)
    responses = Responses(
        student.astype(np.int32), item[student, place].astype(np.int32), correct, students, questions
    )
    return Simulated(responses, np.arange(questions, dtype=np.int32), model)


def content_vectors(course, *, noise=1.0, seed=0):
    """Questions of one planted KC say similar things, and each KC shares a theme with one neighbour."""
    random, n_kcs = np.random.default_rng(seed), len(course.model.kcs)
    centres = random.normal(size=(n_kcs, 48)) + random.normal(size=(n_kcs, 48))[np.arange(n_kcs) // 2]
    main = [course.model.tags[item][0] for item in range(course.responses.n_items)]
    return (centres[main] + random.normal(0, noise, (len(main), 48))).astype(np.float32)


def binned(values, bins):
    """A KC model of equal bins of items, by a value for each item id."""
    ranks = np.argsort(np.argsort(values, kind="stable"))
    labels = {item: [f"Bin {rank * bins // len(ranks) + 1}"] for item, rank in enumerate(ranks.tolist())}
    return KCModel.from_labels(f"{bins} bins", labels)


def corrupt(course, share, *, seed):
    """The planted model, with that share of the questions given the KCs of another drawn at random."""
    random = np.random.default_rng(seed)
    questions, first_item = np.unique(course.groups, return_index=True)
    spoiled = random.choice(questions, round(share * len(questions)), replace=False)
    donor = dict(zip(spoiled.tolist(), random.choice(first_item, len(spoiled)).tolist(), strict=True))
    tags = course.model.tags
    return replace(
        course.model,
        name="Corrupted",
        tags={item: tags[donor.get(question, item)] for item, question in enumerate(course.groups.tolist())},
    )


def write_student_step(path, responses, models):
    """Responses and KC models as a DataShop student-step export."""
    labels = [model.labels() for model in models]
    lines = [STEP_HEADER + [f"KC ({model.name})" for model in models]]
    for student, item, correct in zip(responses.student, responses.item, responses.correct, strict=True):
        step = [f"Stu_{student}", "Unit 1", f"q{item}", "1", "answer", "correct" if correct else "incorrect"]
        lines.append(step + ["~~".join(names.get(item, ())) for names in labels])
    path.write_text("".join("\t".join(line) + "\n" for line in lines), encoding="utf-8")
    return path


def as_imported(model, course):
    """The model on the item ids that a course gave to a file from `write_student_step`."""
    items = {int(problem[1:]): item for item, problem in course.items().problem.items()}
    return replace(model, tags={items[item]: kcs for item, kcs in model.tags.items()})
