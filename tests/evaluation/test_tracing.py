from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.gervet_split import read_split
from benchmarks.tracing import FROM_ITS_CODE, PUBLISHED, held_out_auc
from kcdash.domain.tagging import Tagging
from kcdash.errors import Cancelled, KcdashError
from kcdash.evaluation import tracing
from kcdash.evaluation.learner_list import LEARNERS, Tracing, find_learner
from kcdash.evaluation.learners import neural
from kcdash.evaluation.learners.history import History
from kcdash.progress import silent
from tests.support.tracing import random_course, stored_out_of_order


@pytest.fixture
def brief_training(monkeypatch):
    monkeypatch.setattr(neural, "FEWEST_STEPS", 2)
    monkeypatch.setattr(neural, "MOST_ROUNDS", 1)


TRACERS = [learner.name for learner in LEARNERS if isinstance(learner.score, Tracing)]
NEURAL = ("dkt", "sakt")


def score(learner, responses, tagging, **options):
    groups, method = np.arange(responses.n_items), vars(find_learner(learner).score)
    return tracing.score(responses, tagging, groups, **method, rows=tagging.covered, **options)


def rmse(found):
    return found["rmse_item"] if "rmse_item" in found else found["rmse_student"]


@pytest.mark.parametrize("learner", ["irt", "pfa", "das3h", "best-lr", "dkt"])
def test_statics_reaches_the_benchmarks_figures(reference, learner):
    found = held_out_auc(learner, *read_split(reference / "statics" / "gervet_split.zip"))
    if learner in FROM_ITS_CODE:
        assert found == pytest.approx(FROM_ITS_CODE[learner], abs=0.003)
    else:
        assert round(found, 2) >= PUBLISHED[learner]


@pytest.mark.parametrize("learner", TRACERS)
def test_coin_flips_cannot_be_predicted(learner):
    found = score(learner, *random_course(students=200, rows=100, items=60, kcs=8))
    standard_error = np.sqrt(1 / (3 * found["test_rows"]))
    assert abs(found["auc"] - 0.5) < 3 * standard_error
    assert rmse(found) == pytest.approx(0.5, abs=0.02)


@pytest.mark.parametrize("timed", [True, False])
@pytest.mark.parametrize("learner", TRACERS)
def test_an_answer_changes_only_later_submissions(learner, timed, brief_training):
    responses, tagging = random_course(students=60, rows=130, timed=timed)
    test = responses.student >= 10
    position = np.arange(len(responses)) - np.searchsorted(responses.student, responses.student)
    flipped = test & (position == responses.student)  # one row of each, on both sides of a piece's end
    before, after = (
        find_learner(learner).score.predict(
            History.of(replace(responses, correct=correct), tagging), ~test, 0, silent
        )
        for correct in (responses.correct, responses.correct ^ flipped)
    )
    time = responses.time if timed else position
    flipped_at = np.full(responses.n_students, np.inf)
    flipped_at[responses.student[flipped]] = time[flipped]
    later = time > flipped_at[responses.student]
    np.testing.assert_array_equal(after[~later], before[~later])
    assert (after[later] != before[later]).any() == (learner != "irt")


@pytest.mark.parametrize("learner", ["best-lr", "zero-shot"])
def test_rows_are_traced_in_first_attempt_order(learner):
    responses, _ = random_course(items=30)
    tagging = Tagging.from_sets(responses.item, [[item % 4] if item % 7 else [] for item in range(30)])
    assert score(learner, *stored_out_of_order(responses, tagging)) == score(learner, responses, tagging)


def test_kc_models_share_their_test_students_and_the_seed_changes_them():
    responses, tagging = random_course()
    single = Tagging.from_sets(responses.item, [[0]] * responses.n_items)
    assert (
        score("irt", responses, single)
        == score("irt", responses, tagging)
        != score("irt", responses, single, seed=1)
    )


def test_says_when_time_windows_cannot_be_used():
    assert "no times" in score("das3h", *random_course(timed=False))["note"]
    assert score("das3h", *random_course())["note"] == ""


def held_out_by_zero_shot(responses, tagging, groups):
    history = History.of(responses, tagging)
    test = history.hold_out_students(tagging.covered, seed=0)
    forgotten, scored = tracing.zero_shot_split(history, groups, ~test, test, seed=0)
    return history, ~test & ~forgotten, scored


@given(seed=st.integers(0, 1000), kcs=st.integers(3, 30), per_item=st.integers(1, 2), logged=st.booleans())
def test_zero_shot_tests_unseen_questions_on_seen_kcs(seed, kcs, per_item, logged):
    responses, tagging = random_course(students=10, items=90, kcs=kcs, per_item=per_item, seed=seed)
    if logged:
        tagging = replace(tagging, row_set=np.roll(tagging.row_set, 1))
    groups = np.arange(90, dtype=np.int32) // 2
    history, train, test = held_out_by_zero_shot(responses, tagging, groups)
    for key in (groups[history.item], history.student):
        assert not set(key[train]) & set(key[test])
    trained, tested = (
        {kc for skill in history.skill[rows] for kc in history.kcs_of_skill[skill]} for rows in (train, test)
    )
    assert tested and tested <= trained


def test_zero_shot_holds_out_the_same_sixth_for_models_that_allow_it():
    responses, tagging = random_course(students=100, items=60)
    single = Tagging.from_sets(responses.item, [[0]] * 60)
    one, other = (held_out_by_zero_shot(responses, model, np.arange(60))[2] for model in (tagging, single))
    assert (one == other).all()
    assert len(set(responses.item[one])) == 10


def test_zero_shot_finds_the_only_possible_question():
    responses, _ = random_course(students=100, items=60)
    tagging = Tagging.from_sets(responses.item, [[max(item, 1)] for item in range(60)])
    assert set(responses.item[held_out_by_zero_shot(responses, tagging, np.arange(60))[2]]) in ({0}, {1})


def odd_course(oddity):
    students = {"one student": 1, "two students": 2, "three students": 3}.get(oddity, 12)
    responses, tagging = random_course(students=students, rows=60)
    sets = {
        "one KC": [[0]] * 12,
        "duplicate KCs": [[item % 2, 2 + item % 2] for item in range(12)],
        "a KC an item": [[item] for item in range(12)],
        "no KCs": [[]] * 12,
        "a KC always right": [[item % 2] for item in range(12)],
    }
    right = {
        "a KC always right": responses.item % 2 == 0,
        "all right": True,
        "training students all right": ~History.of(responses, tagging).hold_out_students(tagging.covered, 0),
    }
    time = np.full(len(responses), 1e9) if oddity == "one time" else responses.time
    responses = replace(responses, correct=responses.correct | right.get(oddity, False), time=time)
    return responses, Tagging.from_sets(responses.item, sets[oddity]) if oddity in sets else tagging


REFUSALS = {
    "one student": ("two students", TRACERS),
    "two students": ("three students", NEURAL),
    "three students": ("", ()),
    "one KC": ("", ()),
    "duplicate KCs": ("", ()),
    "a KC an item": ("several questions", ["zero-shot"]),
    "no KCs": ("two students", TRACERS),
    "a KC always right": ("", ()),
    "all right": ("answer is right", TRACERS),
    "training students all right": ("", ()),
    "one time": ("", ()),
}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("oddity", REFUSALS)
@pytest.mark.parametrize("learner", TRACERS)
def test_odd_courses_give_a_result_or_a_reason(learner, oddity, brief_training):
    reason, refusing = REFUSALS[oddity]
    if learner in refusing:
        with pytest.raises(KcdashError, match=reason):
            score(learner, *odd_course(oddity))
    else:
        found = score(learner, *odd_course(oddity))
        assert 0 <= found["auc"] <= 1 and 0 < rmse(found) < 1


@pytest.mark.parametrize("learner", ["pfa", *NEURAL])
def test_can_be_cancelled_in_mid_fit(learner):
    reports = []

    def cancel_soon(done, activity):
        reports.append(done)
        if len(reports) == 3:
            raise Cancelled

    with pytest.raises(Cancelled):
        score(learner, *random_course(), progress=cancel_soon)
    assert reports == sorted(reports) and reports[-1] < 1
