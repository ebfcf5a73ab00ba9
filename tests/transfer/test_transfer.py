from bisect import bisect
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kcdash.domain.kc_model import KCModel
from kcdash.domain.responses import Responses
from kcdash.domain.tagging import Tagging
from kcdash.evaluation import baselines
from kcdash.evaluation.transfer import history
from kcdash.evaluation.transfer.base import fit_base
from kcdash.evaluation.transfer.cohesion import cohesion
from kcdash.evaluation.transfer.comparison import compare
from kcdash.evaluation.transfer.gain import transfer
from kcdash.evaluation.transfer.results import Transfer
from tests.support.plain_transfer import plain_gains
from tests.support.simulate import binned, corrupt, simulate_skills


def base_of(course):
    return fit_base(course.responses, course.groups, course.groups)


@pytest.fixture(scope="module")
def planted():
    course = simulate_skills(students=400)
    return course, base_of(course)


def test_earlier_sums_on_four_responses_worked_by_hand():
    responses = Responses(np.zeros(4, np.int32), np.arange(4, dtype=np.int32), np.ones(4, np.int8), 1, 4)
    tagging = Tagging.from_sets(responses.item, [[7], [7, 8], [7], [8]])
    runs = history.other_question_runs(responses, np.array([0, 1, 0, 2]), np.arange(4))
    sums = history.earlier_sums(runs, tagging, np.array([0.5, -0.25, 1, 1]), np.array([0.1, 0.2, 1, 1]))
    # The third shares a problem with the first, so like the fourth it draws on the second alone.
    expected = np.array([[0, 0, 0], [0.5, 0.1, 1], [-0.25, 0.2, 1], [-0.25, 0.2, 1]]) / np.sqrt(2)
    assert sums == pytest.approx(expected)


@pytest.mark.parametrize("awkward", [False, True])
def test_a_plain_implementation_agrees(awkward):
    course = simulate_skills(students=40, questions=18, kcs=3, skill_spread=1.5, seed=1)
    responses, ids = course.responses, np.arange(18, dtype=np.int32)
    problems, questions, scored = ids, ids, np.ones(len(responses), bool)
    sets = [{*course.model.tags[item]} for item in responses.item]
    if awkward:
        # Problems that cross questions, another order of attempts, KCs that differ by row, rows unscored.
        random = np.random.default_rng(0)
        problems, questions, scored = ids // 2, ids % 15, responses.item != 4
        order = np.lexsort(
            [np.arange(len(responses)) + random.normal(0, 2, len(responses)), responses.student]
        )
        responses = replace(responses, attempt_order=order.astype(np.int32))
        sets = [random.choice([own, own | {9}, set()], p=[0.7, 0.2, 0.1]) for own in sets]
    stretch = {item: kcs[0] for item, kcs in baselines.course_order(responses).tags.items()}
    tagging = Tagging.from_sets(np.arange(len(sets), dtype=np.int32), sets)

    found = transfer(fit_base(responses, problems, questions), tagging, scored)
    expected = plain_gains(responses, problems, questions, sets, stretch, scored)
    assert expected.sum() > 3
    assert found.gains == pytest.approx(expected, abs=5e-3)
    assert found.value == pytest.approx(1000 * expected.sum() / scored.sum(), rel=1e-3)


def test_the_interval_comes_from_the_students_own_sums():
    def of(gains):
        return Transfer(np.array(gains, float), np.full(4, 250), np.ones(4), 1, 0)

    found = compare(of([5, 7, 9, 11]), of([1, 1, 1, 1]))
    # The differences 4, 6, 8 and 10 have a standard deviation of 2.582, and t with 3 degrees is 3.182.
    assert (found.difference, found.evidence) == pytest.approx((28, 28 / 5.164), rel=1e-3)
    assert (found.low, found.high) == pytest.approx((28 - 16.43, 28 + 16.43), rel=1e-3)
    assert found.outcome == "too few answers to tell"


@pytest.mark.parametrize("some_rows", [False, True])
def test_the_baselines_and_one_kc_for_each_item_score_nothing(planted, some_rows):
    course, base = planted
    rows = course.responses.item % 3 > 0 if some_rows else None
    own_kcs = binned(np.arange(80), 80)
    for model in (baselines.single_kc(course.responses), baselines.course_order(course.responses), own_kcs):
        found = transfer(base, course.tagging(model), rows)
        assert found.value == found.low == 0 < found.high


def test_kc_ids_and_their_order_change_nothing(planted):
    course, base = planted
    labels = {item: [f"a{kc}", f"b{item % 5}", f"c{kc // 2}"] for item, (kc,) in course.model.tags.items()}
    backwards = {item: names[::-1] for item, names in labels.items()}
    one, other = (transfer(base, course.tagging(KCModel.from_labels("M", x))) for x in (labels, backwards))
    found = compare(one, other)
    assert one.value > 1
    assert (found.difference, found.low, found.high, found.evidence) == (0, 0, 0, 0)
    assert (found.outcome, found.strength) == ("too close to tell", "no")


def test_scores_on_different_rows_are_not_compared(planted):
    course, base = planted
    with pytest.raises(ValueError, match="same rows"):
        compare(transfer(base, course.tagging()), transfer(base, course.tagging(), base.item > 0))


def test_the_planted_model_beats_a_copy_with_wrong_tags():
    def outcome(seed):
        course = simulate_skills(seed=seed)
        base, models = base_of(course), (course.model, corrupt(course, 0.3, seed=seed))
        return compare(*(transfer(base, course.tagging(model)) for model in models)).outcome

    assert [outcome(seed) for seed in range(10)].count("better") >= 9


@pytest.mark.parametrize(("students", "runs"), [(200, 20), (1500, 4)])
def test_no_model_wins_where_there_are_no_kcs(students, runs):
    wins = 0
    for seed in range(runs):
        course = simulate_skills(students=students, skill_spread=0, seed=seed)
        base, single = base_of(course), course.tagging(baselines.single_kc(course.responses))
        for model in course.decoys().values():
            wins += compare(transfer(base, course.tagging(model)), transfer(base, single)).outcome == "better"
    assert wins <= 1


def test_a_useless_model_is_not_flattered_by_its_own_weights():
    courses = (simulate_skills(students=40, questions=40, skill_spread=0, seed=seed) for seed in range(30))
    values = [transfer(base_of(course), course.tagging()).value for course in courses]
    assert values.count(0) >= 20


def test_the_figure_does_not_jump_where_a_weight_reaches_zero(planted):
    course, base = planted
    wrong = (corrupt(course, 0.1, seed=seed) for seed in range(20))
    at_bound = {transfer(base, course.tagging(model)).practice_weight == 0: model for model in wrong}
    sets = [model.tags[item] for model in at_bound.values() for item in range(80)]

    def blend(rows):
        """The second model on the first `rows` responses, and the first model on the rest."""
        row_set = base.item + 80 * (np.arange(len(base)) < rows)
        return transfer(base, Tagging.from_sets(row_set.astype(np.int32), sets))

    first = blend(0).practice_weight == 0
    edge = bisect(range(len(base)), False, key=lambda rows: (blend(rows).practice_weight == 0) != first)
    one, other = blend(edge - 1), blend(edge)
    assert (one.practice_weight == 0) != (other.practice_weight == 0)
    assert abs(one.gains.sum() - other.gains.sum()) < 0.5


def test_too_few_answers_differs_from_no_difference():
    def outcome(**shape):
        course = simulate_skills(**shape, skill_spread=0)
        base, single = base_of(course), baselines.single_kc(course.responses)
        return compare(transfer(base, course.tagging()), transfer(base, course.tagging(single))).outcome

    assert outcome(students=20, questions=24) == "too few answers to tell"
    assert outcome(students=400) == "too close to tell"


def test_two_gains_of_nothing_still_differ_by_an_interval():
    def nothing(skill_scores):
        return Transfer(np.zeros(40), np.full(40, 50), np.array(skill_scores * 20, float), 0, 0)

    unrelated, alike = compare(nothing([1, 0]), nothing([0, 1])), compare(nothing([3, 4]), nothing([4, 3]))
    # One nat in 2,000 responses, times t with 39 degrees. The second pair's skills correlate by 24/25.
    assert (unrelated.high, alike.high) == pytest.approx((0.5 * 2.023, 0.5 * 2.023 * 7 / 25), rel=1e-3)
    assert unrelated.outcome == "too few answers to tell"


def test_cohesion_finds_the_sound_kcs_and_the_question_that_does_not_belong(planted):
    course, base = planted
    stray, lone = course.model.items_of[1][4], course.model.items_of[2][0]
    found = cohesion(
        base, course.tagging(replace(course.model, tags={**course.model.tags, stray: (0,), lone: (8,)}))
    )
    assert [kc.finding for kc in found.values()] == ["hangs together"] * 8 + ["one question"]
    assert [kc.misfit for kc in found.values()] == [stray] + [None] * 8
    shuffled = cohesion(base, course.tagging(baselines.shuffled(course.model, course.responses)))
    assert [kc.finding for kc in shuffled.values()].count("no sign") >= 6


def test_cohesion_is_the_mean_product_over_pairs_less_that_of_any_two_questions():
    course = simulate_skills(students=30, questions=12, kcs=3)
    base = fit_base(course.responses, course.groups // 2, course.groups)
    chance = 1 / (1 + np.exp(-base.logit))
    pairs = (base.student[:, None] == base.student) & (base.item[:, None] // 2 != base.item // 2)

    def covariance(rows):
        residual, weight = (base.correct - chance) * rows, chance * (1 - chance) * rows
        return residual @ pairs @ residual / (weight @ pairs @ weight)

    for kc, found in cohesion(base, course.tagging()).items():
        expected = covariance(np.isin(base.item, course.model.items_of[kc])) - covariance(1)
        assert found.covariance == pytest.approx(expected)


@given(
    st.lists(st.tuples(st.integers(0, 3), st.integers(0, 4), st.booleans()), min_size=1, max_size=40),
    st.lists(st.sets(st.integers(0, 2)), min_size=6, max_size=6),
    st.lists(st.integers(0, 3), min_size=6, max_size=6),
)
def test_any_tiny_course_gets_finite_figures_and_no_verdict(rows, sets, problems):
    student, item, correct = np.array(sorted(rows, key=lambda row: row[0]), np.int32).T.copy()
    responses = Responses(student, item, correct.astype(np.int8), 4, 6)
    base = fit_base(responses, np.array(problems, np.int32), np.arange(6, dtype=np.int32))
    tagging = Tagging.from_sets(item, sets)
    for scored in (None, tagging.covered):
        found = transfer(base, tagging, scored)
        assert 0 <= found.low <= found.value < found.high < np.inf
        assert compare(found, found).outcome == "too few answers to tell"
    assert {kc.finding for kc in cohesion(base, tagging).values()} <= {"too few answers", "one question"}
