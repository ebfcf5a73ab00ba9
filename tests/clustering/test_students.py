import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

from kcdash.drafting import k_scores
from kcdash.drafting.clustering import students
from kcdash.drafting.clustering.space import neighbour_graph
from kcdash.drafting.clustering.students import Answers, pair_evidence, partners, set_together
from kcdash.embeddings.vectors import unit
from tests.support.simulate import simulate_skills, write_student_step
from tests.support.wordy_course import SUBJECTS


def answers_of(residuals, problems):
    """From (students, questions), with NaN for no answer."""
    student, question = np.nonzero(np.isfinite(residuals))
    weight = np.full(len(student), 0.25)
    return Answers(student, question, residuals[student, question], weight, np.array([problems]))


def test_evidence_by_hand():
    residuals = np.array([[0.5, 0.5, -0.5], [-0.5, -0.5, 0.5]])
    found = pair_evidence(answers_of(residuals, [0, 1, 1]), partners(np.eye(3) / 2), np.zeros(3)).toarray()
    cost = 0.15**2 * 2 * 0.25**2 / 2
    assert found[0] == pytest.approx([0, 0.15 * 0.5 - cost, -0.15 * 0.5 - cost])
    assert found[1, 2] == 0  # steps of one problem
    assert np.array_equal(found, found.T)


def test_answers_say_nothing_about_questions_that_are_far_apart(monkeypatch):
    monkeypatch.setattr(students, "ALLOWED_PARTNERS", 1)
    residuals = np.random.default_rng(0).normal(size=(30, 4))
    found = pair_evidence(
        answers_of(residuals, range(4)), partners(np.float32([[0], [1], [10], [11]])), np.zeros(4)
    )
    assert np.transpose(found.nonzero()).tolist() == [[0, 1], [1, 0], [2, 3], [3, 2]]


def test_answers_cannot_draw_unlike_questions_together():
    residuals = np.random.default_rng(0).normal(size=(50, 2))[:, [0, 0, 1, 1]]
    near = partners(unit(np.float32([[1, 0], [1, 1], [0, 1], [0.1, -1]])))
    found = pair_evidence(answers_of(residuals, range(4)), near, np.zeros(4))
    assert found[0, 1] > 0 == found[2, 3]


def test_what_a_whole_assignment_shares_is_no_evidence():
    units = np.arange(12) // 4
    residuals = np.random.default_rng(0).normal(size=(50, 3))[:, units]
    answers, allowed = answers_of(residuals, range(12)), partners(np.eye(12) / 2)
    within = units == units[:, None]
    assert pair_evidence(answers, allowed, 0 * units).toarray()[within].mean() > 2
    assert pair_evidence(answers, allowed, units).toarray()[within].mean() < 0


def test_quizzes_count_when_they_follow_the_content_and_classes_do_not():
    random, question = np.random.default_rng(0), np.arange(120)
    content = unit(np.float32(np.eye(4)[question % 4] + random.normal(0, 0.1, (120, 4))))

    def pull(quiz_of_question):
        met = quiz_of_question == (np.arange(200) % 4)[:, None]
        met |= random.random(met.shape) < 0.05
        answers = answers_of(np.where(met, 0.0, np.nan), question)
        return np.square(set_together(answers, neighbour_graph(content))).sum(axis=1).mean()

    assert pull(question // 30) < pull(question % 4) / 20


def course_with_skills(build, subjects, **options):
    simulated = simulate_skills(questions=48, kcs=6, **options)
    build.course.import_files([write_student_step(build.folder / "steps.txt", simulated.responses, [])])
    skills = [simulated.model.tags[item][0] for item in range(48)]
    return build.add([subjects[skill] for skill in skills]), skills


def test_answers_split_skills_that_are_worded_alike(build):
    course, skills = course_with_skills(build, SUBJECTS[:3] * 2, students=600, skill_spread=1.5)
    assert course.clusters.recommendation().from_students
    model = course.clusters.model_at(6)
    planted = [skills[int(problem[1:])] for problem in course.items().problem]
    assert adjusted_rand_score(planted, [model.tags[item][0] for item in course.items().index]) > 0.9


def test_the_curve_over_k_does_not_reward_fitting_noise(build):
    course, _ = course_with_skills(build, SUBJECTS[:1] * 6, students=400, skill_spread=0)
    flattered, fair = (
        tagged(course.store, 8).transfer() for tagged in (k_scores.at_k, k_scores.cross_fitted)
    )
    assert flattered.value > 2 * fair.value + 0.1
    assert not course.clusters.recommendation().from_students
