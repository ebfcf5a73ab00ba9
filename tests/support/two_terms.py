"""Two simulated terms of one course."""

import numpy as np
from scipy.special import expit

from kcdash.domain.kc_model import KC, KCModel
from kcdash.domain.responses import Responses
from tests.support.simulate import write_student_step


def two_terms(
    *,
    students=(100, 100),
    kcs=20,
    per_kc=4,
    error_logit=-0.8,
    ability_spread=0.9,
    stronger=0.0,
    harder=0.0,
    seed=0,
):
    """The earlier term, the later one and the KC model.

    Students have an ability and a skill on each KC, and skip questions, of which each term has its own
    favourites. In logits, the later cohort is `stronger` throughout, and KC 0 is `harder` for it.
    """
    random = np.random.default_rng(seed)
    kc_of = np.arange(kcs * per_kc) % kcs
    difficulty = error_logit + random.normal(0, 0.6, kcs)[kc_of] + random.normal(0, 0.6, len(kc_of))

    def term(size, shift):
        skill = random.normal(0, ability_spread, (size, 1)) + random.normal(0, 0.8, (size, kcs))[:, kc_of]
        wrong = random.random(skill.shape) < expit(difficulty + shift - skill)
        student, item = np.nonzero(random.random(skill.shape) < random.uniform(0.6, 1, len(kc_of)))
        correct = (~wrong[student, item]).astype(np.int8)
        return Responses(student.astype(np.int32), item.astype(np.int32), correct, size, len(kc_of))

    tags = {item: (int(kc),) for item, kc in enumerate(kc_of)}
    model = KCModel("Planted", "human", {kc: KC(f"Skill {kc + 1}") for kc in range(kcs)}, tags)
    return term(students[0], 0), term(students[1], harder * (kc_of == 0) - stronger), model


def import_term(course, path, responses, model):
    """As a DataShop export, whose students are named after the file."""
    text = write_student_step(path, responses, [model]).read_text()
    path.write_text(text.replace("Stu_", f"{path.stem}_"))
    course.import_files([path])
