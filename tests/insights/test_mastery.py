from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import log_loss

from kcdash.domain.responses import Responses
from kcdash.domain.tagging import Tagging
from kcdash.insights.mastery import estimate_mastery
from kcdash.insights.standing import find_behind
from kcdash.store import responses
from tests.support import later_answers
from tests.support.planted_course import plant


def answers(student, item, correct, **more):
    arrays = np.array(student, np.int32), np.array(item, np.int32), np.array(correct, np.int8)
    return Responses(*arrays, max(student) + 1, max(item) + 1, **more)


def test_counts_worked_by_hand():
    # Student 0 has KC 7 in quizzes 0 and 1, and then a question of KC 9 in each of quizzes 1 and 2.
    given = answers([0, 0, 0, 0, 0, 1], [0, 1, 2, 3, 4, 0], [0, 0, 1, 1, 0, 1])
    tagging = Tagging.from_sets(given.item, [[7], [7], [7], [9], [9]])
    found = estimate_mastery(given, tagging, np.array([0, 0, 1, 1, 2, 0]))
    assert list(zip(found.student, found.column, strict=True)) == [(0, 0), (1, 0), (0, 1)]
    assert (found.answers.tolist(), found.right.tolist()) == ([3, 1, 2], [1, 1, 1])
    assert (found.latest.tolist(), found.latest_right.tolist()) == ([1, 1, 1], [1, 1, 0])
    assert (found.so_far.tolist(), found.so_far_right.tolist()) == ([4, 1, 5], [2, 1, 2])


def test_outside_quizzes_the_later_half_is_latest():
    given = answers([0] * 8 + [1] * 4, [*range(8), *range(4)], [0] * 5 + [1] * 3 + [0, 0, 1, 1])
    found = estimate_mastery(given, Tagging.from_sets(given.item, [[0]] * 8))
    assert (found.latest.tolist(), found.latest_right.tolist()) == ([4, 3], [3, 2])


@pytest.mark.parametrize("one_order", [False, True])
def test_it_follows_the_true_mastery(one_order):
    course = plant(one_order=one_order, seed=50)
    mastery = course.mastery()
    truth, share = course.true_mastery[mastery.student, mastery.column], mastery.right / mastery.answers
    assert np.abs(mastery.chance - truth).mean() < 0.7 * np.abs(share - truth).mean()
    assert np.mean((mastery.low <= truth) & (truth <= mastery.high)) > 0.85


@pytest.mark.parametrize("seed", range(3))
def test_later_answers_to_other_kcs_change_nothing(seed):
    course = plant(students=40, one_order=True, seed=seed)
    given, whole = course.responses, course.mastery()
    early = np.isin(given.item, [item for kc in range(6) for item in course.model.items_of[kc]])
    before = estimate_mastery(given.only_rows(early), course.tagging.only(early))
    for figure in ("chance", "low", "high", "so_far"):
        assert getattr(before, figure) == pytest.approx(getattr(whole, figure)[whole.column < 6], abs=1e-9)


def test_blanks_put_nobody_behind():
    mastery = plant(seed=52).mastery()
    wrong = mastery.answers - mastery.right
    assert find_behind(mastery).any() and not find_behind(mastery, wrong - 1).any()


def test_a_kc_with_two_answers_borrows_from_the_rest():
    course = plant(faults=False, one_order=True, seed=51)
    given, by_ability = course.responses, np.argsort(course.true_mastery.mean(axis=1))
    weak, strong = by_ability[0], by_ability[-1]
    theirs = np.isin(given.student, [weak, strong]) & (given.item >= given.n_items - 8)
    kept = ~theirs | (given.item >= given.n_items - 2)
    correct = np.where(theirs, given.item == given.n_items - 1, given.correct).astype(np.int8)
    cut = replace(given, student=given.student[kept], item=given.item[kept], correct=correct[kept])
    mastery = estimate_mastery(cut, course.tagging.only(kept))
    low, high = (
        np.flatnonzero((mastery.student == one) & (mastery.column == 11))[0] for one in (weak, strong)
    )
    assert (mastery.right[[low, high]].tolist(), mastery.answers[[low, high]].tolist()) == ([1, 1], [2, 2])
    assert mastery.chance[high] > mastery.chance[low] + 0.25
    assert mastery.error[low] > np.median(mastery.error)


@pytest.mark.parametrize("correct", [[1], [0, 0, 0], [1, 1, 1], [1, 0, 1]])
def test_the_smallest_courses_give_chances(correct):
    given = answers([0] * len(correct), range(len(correct)), correct)
    tagging = Tagging.from_sets(given.item, [[0], [], [0, 1]][: len(correct)])
    mastery = estimate_mastery(given, tagging)
    assert ((mastery.low > 0) & (mastery.low < mastery.chance) & (mastery.chance < mastery.high)).all()


MISSED = pytest.mark.xfail(strict=True, reason="The calibration error is 0.033")


@pytest.mark.parametrize(
    "bound", [pytest.param(0.03, marks=MISSED, id="goal"), pytest.param(0.04, id="guard")]
)
def test_it_predicts_later_answers_on_databases(course, reference, bound):
    course.import_files([reference / "databases" / "student_step.zip"])
    log, tagging = responses.load(course.store), responses.tagging(course.store, course.model("Instructors"))
    later = later_answers.predict_later(log, tagging, later_answers.first_half_of_each_kc(log, tagging))
    assert log_loss(later.correct, later.mastery) < log_loss(later.correct, later.share_on_kc)
    assert log_loss(later.correct, later.mastery_with_item) < log_loss(later.correct, later.overall_with_item)
    assert later_answers.calibration_error(later.correct, later.mastery) < bound
