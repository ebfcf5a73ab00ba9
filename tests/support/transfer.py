"""What an instructor could do with a simulated course, and the verdict that they would then get."""

from dataclasses import replace

import numpy as np
from sklearn.cluster import AgglomerativeClustering
from sklearn.preprocessing import normalize

from kcdash import Course
from kcdash.curation import edits
from kcdash.curation.apply import apply
from kcdash.curation.candidates import candidates
from kcdash.curation.content_space import ContentSpace
from kcdash.curation.search import search
from kcdash.domain.kc_model import KCModel
from kcdash.domain.tagging import Tagging
from kcdash.evaluation import baselines
from kcdash.evaluation.transfer.base import fit_base
from kcdash.evaluation.transfer.comparison import compare
from kcdash.evaluation.transfer.gain import transfer
from tests.support.simulate import content_vectors, corrupt, simulate_skills, write_student_step
from tests.support.wordy_course import SUBJECTS, Builder


def fitted_to_noise(course):
    """KCs made from the drafting students' residuals, with a quarter spoiled to leave room for edits."""
    base = fit_base(course.responses.drafting_students(), course.groups, course.groups)
    residuals = np.zeros((base.n_items, base.n_students))
    np.add.at(residuals, (base.item, base.student), base.residual)
    groups = AgglomerativeClustering(len(course.model.kcs)).fit_predict(normalize(residuals))
    fitted = KCModel.from_labels("Fitted", {item: [str(group)] for item, group in enumerate(groups)})
    return corrupt(replace(course, model=fitted), 0.25, seed=0)


def accept_all(course, model, *, rounds):
    """Accept the first suggestion, again and again. Gives the model and the number of edits made."""
    base = fit_base(course.responses.drafting_students(), course.groups, course.groups)
    vectors = content_vectors(course)
    for made in range(rounds):
        trials = search(model, base, candidates(ContentSpace(model, vectors), [course.model], course.groups))
        if not trials:
            return model, made
        best = trials[0].candidate
        move = edits.MoveItems(
            best.items, f"Part {made}" if best.target is None else best.target, best.source
        )
        model, _ = apply(model, move, dict.fromkeys(model.tags, frozenset()))
    return model, rounds


def outcome_against_single_kc(course, model, log):
    """On `log`, which holds some of the course's students."""
    base = fit_base(log, course.groups, course.groups)
    return compare(
        *(transfer(base, Tagging.of(one, log)) for one in (model, baselines.single_kc(log)))
    ).outcome


def drafted_without_kcs(folder, seed):
    """kcdash's own draft for students who have no skills, on questions whose words leave it a free hand.

    Gives its standing against Single-KC on the drafting students, and its verdict. It needs an encoder.
    """
    simulated = simulate_skills(students=300, questions=48, skill_spread=0, seed=seed)
    course = Course(folder / "course.duckdb", create=True)
    course.import_files([write_student_step(folder / "steps.txt", simulated.responses, [])])
    Builder(course, folder).add(SUBJECTS[:1] * 48)
    name = course.clusters.generate(8).name
    standing = course.studio(name).effect(rival=baselines.SINGLE_KC).standing
    verdict = course.scores.verdict(name, baselines.SINGLE_KC)
    course.close()
    return standing, verdict
