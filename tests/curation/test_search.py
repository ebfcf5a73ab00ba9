from dataclasses import replace

import numpy as np
import pytest

from kcdash.curation import search as searching
from kcdash.curation.candidates import Candidate, candidates
from kcdash.curation.content_space import ContentSpace
from kcdash.domain.kc_model import KCModel
from kcdash.domain.tagging import Tagging
from kcdash.errors import KcdashError
from kcdash.learners.afm import model as afm
from kcdash.learners.afm.design import Design
from kcdash.progress import silent
from tests.support.simulate import simulate


def content_of(course, seed):
    """Questions of one planted KC say similar things, and all share a theme with their neighbours."""
    random = np.random.default_rng(seed)
    topics = random.normal(size=(len(course.model.kcs), 48)) + np.repeat(
        random.normal(size=(6, 48)), 2, axis=0
    )
    main = [course.model.tags[item][0] for item in range(course.responses.n_items)]
    return (topics[main] + random.normal(size=(len(main), 48))).astype(np.float32)


def suggestions(course, model, seed):
    options = candidates(ContentSpace(model, content_of(course, seed)), [], course.groups)
    assert len(options) > 15
    return searching.search(model, course.responses, course.groups, options)


def simulated(seed):
    return simulate(students=200, questions=216, kcs=12, seed=seed)


def spoiled(course):
    """KCs 0 and 1 wrongly merged, and KC 4 wrongly split."""
    labels = {}
    for item, (kc,) in course.model.tags.items():
        half = course.model.items_of[kc].index(item) % 2
        labels[item] = ["merged" if kc < 2 else f"half {half}" if kc == 4 else f"kc {kc}"]
    return KCModel.from_labels("Spoiled", labels)


@pytest.mark.parametrize("seed", range(5))
def test_both_repairs_are_among_the_first_five_suggestions(seed):
    course = simulated(seed)
    first_five = [{*trial.candidate.parts} for trial in suggestions(course, spoiled(course), seed)[:5]]
    assert {course.model.items_of[0], course.model.items_of[1]} in first_five
    assert {course.model.items_of[4]} in first_five


@pytest.mark.parametrize("seed", range(10))
def test_nothing_is_confirmed_on_a_course_simulated_from_the_model(seed):
    course = simulated(seed)
    assert not any(trial.confirmed for trial in suggestions(course, course.model, seed))


def test_a_plain_mistake_is_confirmed():
    course = simulate(students=200, questions=240, kcs=12, kc_spread=1.5, question_spread=0.2, seed=1)
    difficulty = [
        course.responses.correct[np.isin(course.responses.item, course.model.items_of[kc])].mean()
        for kc in range(12)
    ]
    pair = {np.argmin(difficulty), np.argmax(difficulty)}
    model = KCModel.from_labels(
        "M", {item: ["both" if kc in pair else str(kc)] for item, (kc,) in course.model.tags.items()}
    )
    best = suggestions(course, model, 1)[0]
    assert best.confirmed and {*best.candidate.parts} == {course.model.items_of[kc] for kc in pair}


def test_answers_to_the_questions_kept_back_do_not_move_the_ranking():
    course = simulated(0)
    model = spoiled(course)
    kept_back = np.isin(course.groups[course.responses.item], searching._kept_back(model, course.groups))
    flipped = np.where(kept_back, 1 - course.responses.correct, course.responses.correct)
    other = replace(course, responses=replace(course.responses, correct=flipped))
    before, after = suggestions(course, model, 0), suggestions(other, model, 0)
    assert [(t.candidate, t.ranking_gain) for t in before] == [(t.candidate, t.ranking_gain) for t in after]
    assert [t.check_gain for t in before] != [t.check_gain for t in after]


def test_the_local_fit_agrees_with_fitting_the_whole_model_again():
    course = simulated(2)
    model = spoiled(course)
    merged = next(kc for kc, details in model.kcs.items() if details.name == "merged")
    halves = (course.model.items_of[0], course.model.items_of[1])
    bench = searching._Bench(model, course.responses, course.groups, silent)
    rows, _, local = bench.errors(Candidate((merged,), halves, ""), bench.checking)

    repaired = KCModel.from_labels("Repaired", {**model.labels(), **dict.fromkeys(halves[1], ("new",))})
    design = Design.of(course.responses, Tagging.of(repaired, course.responses), trend=True)
    fit = afm.fit(design.only(bench.checking.train[0]), kc_penalty=bench.kc_penalty)
    chance = np.empty(len(course.responses))
    chance[design.rows] = fit.chance_correct(design)
    whole = np.square(chance[rows] - course.responses.correct[rows])
    assert np.sqrt(local.mean()) == pytest.approx(np.sqrt(whole.mean()), abs=0.001)


def test_another_model_proposes_what_content_cannot():
    course = simulated(0)
    model = spoiled(course)
    nothing_known = ContentSpace(model, np.zeros((course.responses.n_items, 1), np.float32))
    found = [{*candidate.parts} for candidate in candidates(nothing_known, [course.model], course.groups)]
    assert sorted(found, key=len) == [
        {course.model.items_of[4]},
        {course.model.items_of[0], course.model.items_of[1]},
    ]


def test_too_few_questions_get_a_reason():
    course = simulate(questions=8, kcs=2)
    merge = Candidate((0, 1), (tuple(range(8)),), "")
    with pytest.raises(KcdashError, match="at least 9"):
        searching.search(course.model, course.responses, course.groups, [merge])
