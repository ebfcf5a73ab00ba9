from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import log_loss

from kcdash.domain.responses import Responses
from kcdash.domain.tagging import Tagging
from kcdash.evaluation import cohorts
from kcdash.insights.mastery import records
from kcdash.insights.mastery.estimates import Mastery
from kcdash.insights.mastery.model import estimate_mastery
from tests.support import later_answers
from tests.support.planted_course import plant


def answers(student, item, correct, **more):
    arrays = np.array(student, np.int32), np.array(item, np.int32), np.array(correct, np.int8)
    return Responses(*arrays, max(student) + 1, max(item) + 1, **more)


def test_records_worked_by_hand():
    # Half of each item's answers are right, so each surprise is a half and each variance a quarter.
    given = answers([0, 0, 1, 1], [0, 1, 0, 1], [1, 1, 0, 0])
    found = records.read_records(given, Tagging.from_sets(given.item, [[7], [7, 9]]), np.arange(2))
    share = 1 / np.sqrt(2)
    assert list(zip(found.pair_student, found.pair_column, strict=True)) == [(0, 0), (0, 1), (1, 0), (1, 1)]
    assert found.pair_sums[:, records.SURPRISE] == pytest.approx(
        np.array([1 + share, share, -1 - share, -share]) / 2
    )
    assert found.pair_sums[:, records.VARIANCE] == pytest.approx(np.array([1 + share, share] * 2) / 4)
    assert found.pair_sums[:, records.RIGHT].tolist() == [2, 1, 0, 0]
    assert found.entry_sums[:3, records.SURPRISE].tolist() == [0, 0.5, 0]  # a response never sees itself
    assert found.final_overall[:, 0] == pytest.approx([1 / 1.5, -1 / 1.5])


@pytest.mark.parametrize("one_order", [False, True])
def test_it_follows_the_true_mastery(one_order):
    course = plant(one_order=one_order, seed=50)
    mastery = course.mastery()
    truth, share = course.true_mastery[mastery.student, mastery.column], mastery.right / mastery.answers
    assert np.abs(mastery.chance - truth).mean() < 0.6 * np.abs(share - truth).mean()
    assert abs((mastery.chance - truth).mean()) < 0.03
    assert course.covered() > 0.85


def test_a_kc_with_two_answers_borrows_from_the_rest():
    course = plant(faults=False, seed=51)
    given, by_ability = course.responses, np.argsort(course.true_mastery.mean(axis=1))
    weak, strong = by_ability[0], by_ability[-1]
    theirs = np.isin(given.student, [weak, strong]) & (given.item < 8)
    kept = ~theirs | (given.item < 2)
    correct = np.where(theirs, given.item == 0, given.correct).astype(np.int8)
    cut = replace(given, student=given.student[kept], item=given.item[kept], correct=correct[kept])
    mastery = estimate_mastery(cut, course.tagging.only(kept), np.arange(given.n_items))
    low, high = (
        np.flatnonzero((mastery.student == one) & (mastery.column == 0))[0] for one in (weak, strong)
    )
    assert (mastery.right[[low, high]].tolist(), mastery.answers[[low, high]].tolist()) == ([1, 1], [2, 2])
    assert mastery.chance[high] > mastery.chance[low] + 0.25
    assert mastery.error[low] > np.median(mastery.error)


def test_retrying_one_question_counts_for_less_than_many_questions():
    given = answers(
        [0] * 8 + [1] * 8 + [2] * 15, [0] * 8 + [*range(8)] + [0] * 8 + [*range(1, 8)], [0] * 16 + [1] * 15
    )
    found = records.read_records(given, Tagging.from_sets(given.item, [[0]] * 8), np.arange(8))
    retrier, other, _ = found.pair_sums[:, records.VARIANCE]
    assert retrier < other / 2


def test_answers_to_master_worked_by_hand():
    # After 3 answers the logit is ln 2, and it rises by 1 for each unit of ln(1 + answers): ln 4 needs 7.
    one = np.ones(4, np.int32)
    mastery = Mastery(
        np.arange(4), 0 * one, 3 * one, one, np.log(2) * one, one, np.array([5]), np.ones(1), np.zeros(1)
    )
    assert mastery.chance == pytest.approx([2 / 3] * 4)
    assert mastery.answers_to_master(0, 0.75) == pytest.approx(7)
    assert replace(mastery, learning=np.zeros(1)).answers_to_master(0, 0.75) == np.inf
    assert replace(mastery, logit=5.0 * one).answers_to_master(0, 0.75) == 0


@pytest.mark.parametrize("correct", [[1], [0, 0, 0], [1, 1, 1], [1, 0, 1]])
def test_the_smallest_courses_give_chances(correct):
    given = answers([0] * len(correct), range(len(correct)), correct)
    tagging = Tagging.from_sets(given.item, [[0], [], [0, 1]][: len(correct)])
    mastery = estimate_mastery(given, tagging, np.arange(len(correct)))
    assert ((mastery.low > 0) & (mastery.low < mastery.chance) & (mastery.chance < mastery.high)).all()


def test_it_predicts_later_answers_on_databases(course, reference):
    course.import_files([reference / "databases" / "student_step.zip"])
    cohort = cohorts.cohort(course.store, "all")
    tagging = cohorts.tagging(course.store, course.model("Instructors"), "all")
    earlier = later_answers.first_half_of_each_kc(cohort.responses, tagging)
    later = later_answers.predict_later(cohort.responses, tagging, cohort.problems, earlier)
    assert log_loss(later.correct, later.mastery) < log_loss(later.correct, later.share_on_kc)
    assert log_loss(later.correct, later.mastery_with_item) < log_loss(later.correct, later.overall_with_item)
    assert later_answers.calibration_error(later.correct, later.mastery) < 0.03
