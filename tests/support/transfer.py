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
from kcdash.store import responses
from tests.support.simulate import content_vectors, corrupt, simulate_skills, write_student_step


def fitted_to_noise(course, spoiled=0.25):
    """KCs made from the drafting students' residuals, with a share spoiled to leave room for edits."""
    base = fit_base(course.responses.drafting_students(), course.groups, course.groups)
    residuals = np.zeros((base.n_items, base.n_students))
    np.add.at(residuals, (base.item, base.student), base.residual)
    groups = AgglomerativeClustering(len(course.model.kcs)).fit_predict(normalize(residuals))
    fitted = KCModel.from_labels("Fitted", {item: [str(group)] for item, group in enumerate(groups)})
    return corrupt(replace(course, model=fitted), spoiled, seed=0)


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


def verdicts_on_noise(folder, seed):
    """The verdict on a model fitted to the drafting students' noise, though no student has any skills.

    It is judged as an unmarked model would be, then as shaped, then after a trip through a file.
    """
    simulated = simulate_skills(students=200, questions=80, skill_spread=0, seed=seed)
    course = Course(folder / "course.duckdb", create=True)
    course.import_files([write_student_step(folder / "steps.txt", simulated.responses, [])])
    imported = replace(simulated, responses=responses.load(course.store))
    fitted = replace(fitted_to_noise(imported, 0), origin="generated")
    course.add_model(replace(fitted, name="Unmarked"))
    control = course.scores.verdict("Unmarked", second_opinion=False)
    course.studio("Unmarked").delete()
    course.add_model(replace(fitted, name="Shaped", shaped=True))
    course.exports.write("Shaped", "table", folder / "Returned.csv")
    course.import_files([folder / "Returned.csv"])
    names = [model.name for model in course.models()]
    verdicts = [course.scores.verdict(name, second_opinion=False) for name in names]
    course.close()
    return control, *verdicts
