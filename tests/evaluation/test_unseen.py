from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from kcdash.errors import Cancelled
from kcdash.evaluation import afm_scores, baselines, error_difference
from kcdash.evaluation.error_difference import HeldOutErrors
from kcdash.evaluation.learners.afm import model as afm
from kcdash.evaluation.learners.afm import slip as afm_slip
from kcdash.evaluation.learners.afm.design import Design
from kcdash.evaluation.unseen import UnseenItems
from tests.support.simulate import corrupt, simulate


def unseen_of(course):
    return UnseenItems(course.responses, course.groups)


def splits(unseen):
    """The test rows of each fold, repeat after repeat."""
    return [repeat == fold for repeat in unseen.fold_of_row for fold in range(3)]


def test_each_repeat_tests_every_row_once_and_keeps_a_questions_items_together():
    course = simulate(items_per_question=3)
    tests = np.array(splits(unseen_of(course)))
    assert (tests.reshape(3, 3, -1).sum(axis=1) == 1).all()
    question = course.groups[course.responses.item]
    for test in tests:
        assert len(set(question[test])) == 20
        assert not set(question[test]) & set(question[~test])


def test_errors_are_those_of_a_fit_from_scratch_in_each_split():
    course = simulate(kcs_per_item=2)
    unseen, rows = unseen_of(course), course.responses.item % 7 > 0
    errors = unseen.errors(course.tagging(), rows=rows)
    design, squared = Design.of(course.responses, course.tagging(), trend=True), []
    for test, kc_penalty in zip(splits(unseen), errors.kc_penalties, strict=True):
        fit, held = afm.fit(design.only(rows & ~test), kc_penalty=kc_penalty), design.only(rows & test)
        squared.extend((fit.chance_correct(held) - held.correct) ** 2)
    assert errors.rmse == pytest.approx(np.sqrt(np.mean(squared)), abs=1e-5)
    assert errors.counts.sum() == rows.sum()


def test_a_splits_test_answers_reach_neither_its_lambda_nor_its_fit(monkeypatch):
    course, fit, fits = simulate(), afm.fit, []

    def noting(design, **options):
        fits.append(fit(design, **options))
        return fits[-1]

    monkeypatch.setattr(afm, "fit", noting)
    test = splits(unseen_of(course))[0]
    flipped = replace(course.responses, correct=(course.responses.correct ^ test).astype(np.int8))
    # The last nine fits are the splits' own, and a course this small is fitted in order.
    before, fits_before = unseen_of(course).errors(course.tagging()), fits[-9:]
    after, fits_after = UnseenItems(flipped, course.groups).errors(course.tagging()), fits[-9:]
    assert after.kc_penalties[0] == before.kc_penalties[0]
    assert np.array_equal(fits_after[0].beta, fits_before[0].beta)
    assert not np.allclose(fits_after[1].beta, fits_before[1].beta, atol=0.01)


def test_lambda_is_weak_for_real_kcs_and_strong_for_meaningless_ones():
    real, meaningless = simulate(), simulate(kc_spread=0, kcs=30, question_spread=1, students=200)
    assert unseen_of(real).errors(real.tagging()).kc_penalty == 10
    assert unseen_of(meaningless).errors(meaningless.tagging()).kc_penalty >= 1000


def test_progress_can_cancel():
    def cancel(done, activity):
        raise Cancelled("Stopped.")

    course = simulate()
    with pytest.raises(Cancelled):
        unseen_of(course).errors(course.tagging(), progress=cancel)


@pytest.mark.parametrize("learner", ["afm", "afm-shrunk", "afm-slip"])
def test_coin_flips_cannot_be_predicted(learner):
    course = simulate(students=100, kcs=30, kcs_per_item=2)
    coins = np.random.default_rng(1).integers(2, size=len(course.responses), dtype=np.int8)
    unseen, tagging = UnseenItems(replace(course.responses, correct=coins), course.groups), course.tagging()
    design = Design.of(unseen.responses, tagging, trend=learner != "afm")
    chance = np.zeros(len(coins))
    for test in splits(unseen)[:3]:
        training, held = design.only(~test), design.only(test)
        kc_penalty = 10 if learner == "afm-shrunk" else 0
        fit = afm_slip.fit(training) if learner == "afm-slip" else afm.fit(training, kc_penalty=kc_penalty)
        chance[held.rows] = fit.chance_correct(held)
    assert roc_auc_score(coins, chance) == pytest.approx(0.5, abs=0.03)

    if learner == "afm-shrunk":
        scores = afm_scores.shrunk(unseen, tagging, tagging.covered, unseen.errors(tagging))
    else:
        scores = afm_scores.unshrunk(unseen, tagging, tagging.covered, slip=learner == "afm-slip")
    assert min(scores["rmse_item"], scores["rmse_student"], scores["rmse_row"]) > 0.499


@pytest.mark.parametrize("seed", range(3))
def test_the_planted_model_beats_its_shuffle(seed):
    course = simulate(questions=120, seed=seed)
    planted = unseen_of(course).errors(course.tagging())
    shuffled = unseen_of(course).errors(course.tagging(baselines.shuffled(course.model, course.responses)))
    assert error_difference.compare(planted, shuffled).outcome == "better"
    assert error_difference.compare(shuffled, planted).outcome == "worse"
    assert error_difference.compare(planted, planted).outcome == "too close to tell"


def test_equally_spoiled_models_seldom_get_a_winner():
    """A short run of benchmarks/verdicts.py. Resampling alone would name about 17 winners here."""
    winners = 0
    for seed in range(100):
        course = simulate(items_per_question=2, students=40, seed=seed)
        a, b = (corrupt(course, 0.3, seed=1000 + 2 * seed + side) for side in (0, 1))
        found = error_difference.compare(
            *(unseen_of(course).errors(course.tagging(model)) for model in (a, b))
        )
        winners += found.outcome != "too close to tell"
    assert winners <= 8


def test_the_interval_agrees_with_a_paired_t_interval_of_twice_the_variance():
    random, counts = np.random.default_rng(0), np.full(400, 10)
    a, b = random.uniform(1, 3, (2, 400))
    found = error_difference.compare(HeldOutErrors(a, counts), HeldOutErrors(b, counts))
    standard_error = np.std(a - b, ddof=1) / np.sqrt(400) / 10 / (2 * np.sqrt(0.2))
    assert found.high - found.difference == pytest.approx(1.966 * np.sqrt(2) * standard_error, rel=0.08)


def test_a_verdict_refuses_errors_on_different_rows():
    with pytest.raises(ValueError, match="same rows"):
        error_difference.compare(
            HeldOutErrors(np.ones(3), np.ones(3)), HeldOutErrors(np.ones(3), np.full(3, 2))
        )
