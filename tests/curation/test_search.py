from dataclasses import replace
from hashlib import md5

import numpy as np
import pytest

from kcdash import Course
from kcdash.curation.candidates import (
    Candidate,
    candidates,
    distinction,
    makes_sense,
    merged_name,
    split_name,
)
from kcdash.curation.content_space import ContentSpace
from kcdash.curation.search import search
from kcdash.domain.kc_model import KCModel
from kcdash.errors import KcdashError
from kcdash.evaluation.transfer.affinity import Affinity
from kcdash.evaluation.transfer.base import fit_base
from tests.support.simulate import content_vectors, simulate_skills, write_student_step
from tests.support.transfer import accept_all, fitted_to_noise, outcome_against_single_kc


def suggestions(course, model, *, content=True, **settings):
    vectors = content_vectors(course) if content else np.zeros((course.responses.n_items, 1), np.float32)
    options = candidates(ContentSpace(model, vectors), [], course.groups)
    return search(model, fit_base(course.responses, course.groups, course.groups), options, **settings)


def spoiled(course):
    """KCs 0 and 1 wrongly merged, KC 4 wrongly split, and the first item of KC 6 put in KC 7."""
    labels = {}
    for item, (kc,) in course.model.tags.items():
        half = course.model.items_of[kc].index(item) % 2
        labels[item] = ["merged" if kc < 2 else f"half {half}" if kc == 4 else f"kc {kc}"]
    return KCModel.from_labels("Spoiled", {**labels, course.model.items_of[6][0]: ["kc 7"]})


def repairs(course):
    members = course.model.items_of
    return [sorted([members[0], members[1]]), [members[4]], sorted([members[6], members[7]])]


@pytest.mark.parametrize("seed", range(3))
def test_the_three_repairs_come_first(seed):
    course = simulate_skills(students=600, seed=seed)
    model = spoiled(course)
    trials = suggestions(course, model)
    assert sorted(trial.candidate.parts(model) for trial in trials[:3]) == sorted(repairs(course))
    assert {trial.candidate.kind for trial in trials[:3]} == {"split", "merge", "retag"}
    assert trials[0].confirmed and trials[0].change.strength == "strong"


@pytest.mark.parametrize("skill_spread", [0, 0.8])
def test_nothing_is_confirmed_where_no_edit_would_help(skill_spread):
    for seed in range(5):
        course = simulate_skills(skill_spread=skill_spread, seed=seed)
        assert not any(trial.confirmed for trial in suggestions(course, course.model))


def test_accepting_every_suggestion_wins_nothing_where_there_are_no_kcs():
    seen, unseen, accepted = [], [], 0
    for seed in range(6):
        course = simulate_skills(students=120, skill_spread=0, seed=seed)
        model, edits = accept_all(course, fitted_to_noise(course), rounds=3)
        seen.append(outcome_against_single_kc(course, model, course.responses.drafting_students()))
        unseen.append(outcome_against_single_kc(course, model, course.responses.test_students()))
        accepted += edits
    assert accepted >= 6 and seen.count("better") >= 4
    assert "better" not in unseen


def test_students_find_a_stray_question_a_home_where_content_cannot():
    course = simulate_skills(students=600)
    stray = course.model.items_of[1][4]
    model = replace(course.model, tags={**course.model.tags, stray: (0,)})
    found = [trial.candidate for trial in suggestions(course, model, content=False)]
    assert found == [Candidate("retag", (stray,), 0, 1, "students")]
    assert suggestions(course, model, content=False, wanted=lambda candidate: False) == []
    approved = replace(model, kcs={**model.kcs, 1: replace(model.kcs[1], approved=True)})
    assert suggestions(course, approved, content=False) == []


def test_another_model_proposes_what_content_cannot():
    course = simulate_skills()
    model = spoiled(course)
    nothing_known = ContentSpace(model, np.zeros((course.responses.n_items, 1), np.float32))
    found = [candidate.parts(model) for candidate in candidates(nothing_known, [course.model], course.groups)]
    assert all(repair in found for repair in repairs(course))


def test_affinity_sums_over_pairs_that_share_no_problem_and_no_question():
    course = simulate_skills(students=20, questions=12, kcs=3)
    problems, questions = course.groups // 2, course.groups % 9
    base = fit_base(course.responses, problems, questions)
    first, second = (0, 1, 2, 9), (1, 3, 4, 9, 11)
    pairs = (base.student[:, None] == base.student) & np.outer(
        np.isin(base.item, first), np.isin(base.item, second)
    )
    for scope in (problems, questions):
        pairs &= scope[base.item][:, None] != scope[base.item]
    chance = 1 / (1 + np.exp(-base.logit))
    expected = [values @ pairs @ values for values in (base.correct - chance, chance * (1 - chance))]
    assert Affinity(base).between(first, second) == pytest.approx(expected)


def imported(path, log, models):
    course = Course(path.with_suffix(".duckdb"), create=True)
    course.import_files([write_student_step(path.with_suffix(".txt"), log, models)])
    return course


@pytest.fixture
def flawed(tmp_path):
    simulated = simulate_skills(students=400, questions=48)
    course = imported(tmp_path / "flawed", simulated.responses, [spoiled(simulated), simulated.model])
    yield simulated, course
    course.close()


def test_the_test_students_answers_change_no_suggestion_and_no_cohesion(flawed, tmp_path):
    simulated, course = flawed
    log = simulated.responses
    drafting = np.array([md5(b"Stu_%d" % student).hexdigest() < "8" for student in range(log.n_students)])

    def advice(name, flipped):
        changed = replace(log, correct=np.where(flipped[log.student], 1 - log.correct, log.correct))
        other = imported(tmp_path / name, changed, [spoiled(simulated), simulated.model])
        found = other.review("Spoiled").suggestions(), other.review("Spoiled").cohesion()
        other.close()
        return found

    original = course.review("Spoiled").suggestions(), course.review("Spoiled").cohesion()
    assert original[0] and original == advice("test", ~drafting)
    assert original[0] != advice("drafting", drafting)[0]


def test_a_suggestion_gains_what_the_score_line_then_shows(flawed):
    _, course = flawed
    found = course.review("Spoiled").suggestions()
    assert {suggestion.trial.candidate.kind for suggestion in found} == {"split", "merge", "retag"}
    studio = course.studio("Spoiled")
    for suggestion in found:
        studio.apply(suggestion.edit)
        assert studio.effect().verdict.difference == pytest.approx(suggestion.trial.change.difference)
        assert suggestion.trial.change.difference > 0
        studio.undo()


@pytest.mark.parametrize("flag", ["tuned", "shaped"])
def test_a_model_that_outcomes_shaped_proposes_nothing(flawed, flag):
    _, course = flawed
    course.add_model(replace(course.model("Planted"), name="Shaped", origin="edited", **{flag: True}))
    mine = replace(course.model("Spoiled"), parent="Planted")
    assert {one.trial.candidate.proposer for one in course.review(mine).suggestions()} <= {"students"}


def test_too_few_students_get_a_reason(tmp_path):
    simulated = simulate_skills(students=8)
    course = imported(tmp_path / "small", simulated.responses, [simulated.model])
    with pytest.raises(KcdashError, match="too few answers"):
        course.review("Planted").suggestions()
    assert {kc.finding for kc in course.review("Planted").cohesion().values()} == {"too few answers"}
    course.close()


def test_two_edits_that_leave_the_same_groups_are_listed_once():
    course = simulate_skills(students=600)
    labels = {
        item: [f"kc {kc}"] if kc > 1 else ["twin", "other twin"] for item, (kc,) in course.model.tags.items()
    }
    model = KCModel.from_labels("Twins", labels)
    parts = [trial.candidate.parts(model) for trial in suggestions(course, model)]
    assert parts.count(repairs(course)[0]) == 1


def test_a_question_is_not_moved_away_from_the_name_that_suits_it():
    course = simulate_skills()
    stray, vectors = course.model.items_of[1][4], content_vectors(course)
    model = replace(course.model, tags={**course.model.tags, stray: (0,)})
    names = np.array([vectors[list(items)].mean(axis=0) for items in course.model.items_of.values()])
    move = Candidate("retag", (stray,), 0, 1)
    assert makes_sense(move, ContentSpace(model, vectors))
    assert not makes_sense(move, ContentSpace(model, vectors, names[[1, 0, *range(2, 8)]]))
    assert not makes_sense(Candidate("retag", (stray,), 0, 5, "students"), ContentSpace(model, vectors))
    assert not makes_sense(Candidate("merge", model.items_of[2], 2, 5), ContentSpace(model, vectors))


def test_new_kcs_are_named_after_what_they_hold():
    labels = {
        0: ["Union", "Algebra"],
        1: ["Union", "Algebra"],
        2: ["Union"],
        3: ["Union"],
        4: ["Sums and means"],
    }
    model = KCModel.from_labels("Mine", labels)
    texts = {
        0: "The rows of a query",
        1: "The rows of a table",
        2: "The shaded area",
        3: "The area of a table",
    }
    assert split_name(model, 0, distinction(model, 0, [0, 1], texts, "en")) == "Union (Algebra)"
    assert distinction(model, 0, [2], texts, "en") == "shaded"
    assert split_name(model, 0, distinction(model, 0, [0, 2], {}, "en")) == "Union 2"
    assert merged_name(model, 2, 0) == "Sums, means and Union"


def test_suggestions_improve_the_instructors_model_for_the_test_students(course, reference):
    course.import_files([reference / "databases" / name for name in ("student_step.zip", "questions.csv")])
    studio, kinds = course.studio("Instructors"), set()
    for _ in range(17):
        first = course.review(studio.model.name).suggestions()[0]
        kinds.add(first.trial.candidate.kind)
        studio.apply(first.edit)
    verdict = course.scores.verdict(studio.model.name, second_opinion=False)
    assert verdict.on_test_students and verdict.transfer > 1.5 * verdict.rival_transfer and "split" in kinds
