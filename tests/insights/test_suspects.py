from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import pointbiserialr

from kcdash.domain.question import Part, Question
from kcdash.domain.responses import Responses
from kcdash.insights import suspects
from kcdash.insights.questions import QuestionChecks, options_to_pick_from
from kcdash.insights.suspects import find_suspects, item_statistics
from tests.support.faulty_questions import OPTIONS, miskey, multiple_choice
from tests.support.simulate import simulate, simulate_skills


def from_grid(grid):
    """A row for each student and a column for each item, with -1 for no answer."""
    grid = np.array(grid)
    student, item = np.nonzero(grid >= 0)
    correct = grid[student, item].astype(np.int8)
    return Responses(student.astype(np.int32), item.astype(np.int32), correct, *grid.shape)


def flags(responses, options=0, choices=None):
    found = find_suspects(item_statistics(responses), np.full(responses.n_items, options), choices)
    return {item: [flag.name for flag in its] for item, its in found.items()}


def scipys(grid):
    return [pointbiserialr(column, grid.sum(axis=1) - column).statistic for column in grid.T]


def test_discrimination_is_scipys_when_all_answer_everything():
    grid = (np.random.default_rng(0).random((40, 6)) < np.linspace(0.2, 0.9, 40)[:, None]).astype(int)
    statistics = item_statistics(from_grid(grid))
    assert statistics.discrimination == pytest.approx(scipys(grid))
    assert statistics.error_rate == pytest.approx(1 - grid.mean(axis=0))
    without_last = item_statistics(from_grid(grid), np.arange(6) < 5).discrimination
    assert without_last == pytest.approx([*scipys(grid[:, :5]), scipys(grid)[5]])


def test_repeats_count_nowhere():
    again = simulate_skills(students=50, questions=20).responses
    first = again.only_rows(~pd.DataFrame({"s": again.student, "i": again.item}).duplicated().to_numpy())
    assert len(first) < len(again)
    for field in ("students", "error_rate", "discrimination"):
        assert getattr(item_statistics(again), field) == pytest.approx(getattr(item_statistics(first), field))


def test_taking_easier_questions_does_not_make_a_student_strong():
    random = np.random.default_rng(0)
    ability = random.normal(size=(400, 1))
    ease = np.array([0, *[3] * 10, *[-3] * 10])
    grid = (random.logistic(size=(400, 21)) < ability + ease).astype(int)
    stronger = ability[:, 0] + random.normal(size=400) > 0
    grid[stronger, 1:11] = grid[~stronger, 11:] = -1
    share_right = np.ma.masked_less(grid[:, 1:], 0).mean(axis=1)
    assert pointbiserialr(grid[:, 0], share_right).statistic < -0.1
    assert item_statistics(from_grid(grid)).discrimination[0] > 0.1


def test_what_cannot_be_known_is_nan_and_no_flag():
    responses = from_grid([[1, 1, -1, -1], [1, 0, -1, -1], [-1, -1, 0, -1]])
    statistics = item_statistics(responses)
    assert np.isnan(statistics.discrimination).all()
    assert statistics.error_rate == pytest.approx([0, 0.5, 1, np.nan], nan_ok=True)
    assert flags(responses, OPTIONS) == flags(from_grid(np.empty((0, 3)))) == {}


def test_a_low_share_right_needs_enough_students():
    def one_in_ten(students):
        return from_grid((np.arange(students) % 10 == 0)[:, None])

    assert flags(one_in_ten(30), OPTIONS) == flags(one_in_ten(100)) == {}
    [[flag]] = find_suspects(item_statistics(one_in_ten(100)), np.array([4])).values()
    assert flag == (
        suspects.BELOW_CHANCE,
        "At their first try, 10 of 100 students (10%) got it right. "
        "Picking one of its 4 options at random would give 25%.",
    )
    assert flags(from_grid(np.zeros((100, 1)))) == {0: [suspects.HARDLY_EVER_RIGHT]}


def test_each_fault_gets_its_own_flag_and_an_easy_question_gets_none():
    log, random = simulate(students=600, questions=30, answered=1).responses, np.random.default_rng(0)
    faults = [1 - log.correct, random.random(len(log)) < 0.6, log.correct | (random.random(len(log)) < 0.93)]
    correct = np.select([log.item == 4, log.item == 2, log.item == 9], faults, log.correct)
    found = flags(replace(log, correct=correct.astype(np.int8)))
    assert list(found.items()) == [(4, [suspects.REVERSED]), (2, [suspects.TELLS_NOTHING])]


def test_a_miskeyed_question_is_found_and_sound_ones_are_left_alone():
    found = found_without_options = false = 0
    for seed in range(20):
        log = simulate_skills(students=200, questions=40, seed=seed).responses
        marked, choices = multiple_choice(log, miskeyed=seed, seed=seed)
        flagged = find_suspects(item_statistics(marked), np.full(40, OPTIONS), choices)
        if seed in flagged and flagged[seed][0].name == suspects.WRONG_OPTION:
            assert flagged[seed][0].evidence.startswith("“A” is marked wrong")
        found += next(iter(flagged), None) == seed
        found_without_options += seed in flags(miskey(log, seed, seed=seed))
        false += len(flagged.keys() - {seed})
    assert min(found, found_without_options) >= 18
    assert false < 0.02 * 20 * 39


@pytest.mark.parametrize(
    ("answer", "expected"), [("red", 3), ("", 3), ("a; b", 3), ("red; blue", 0), ("red\nblue", 0)]
)
def test_chance_is_known_only_where_one_option_is_picked(answer, expected):
    options = tuple((Part("text", text),) for text in ("red", "blue", "a; b"))
    assert options_to_pick_from(Question("q", (), options=options, answer=answer)) == expected


def test_discrimination_is_scipys_on_fractions(course, reference):
    course.import_files([reference / "fractions" / "student_step.zip"])
    grid = course.responses().pivot(index="student", columns="item", values="correct").astype(int)
    found = QuestionChecks(course.store).table().discrimination[grid.columns]
    assert found.tolist() == pytest.approx(scipys(grid.to_numpy()), abs=1e-9)


def test_the_known_suspects_of_databases(course, reference):
    course.import_files([reference / "databases" / name for name in ("student_step.zip", "questions.csv")])
    found = QuestionChecks(course.store).suspects().set_index("problem")["flags"]
    assert (found["q170"], found["q189"]) == ([suspects.BELOW_CHANCE], [suspects.TELLS_NOTHING])
    assert len(found) < 0.05 * len(course.items())


def test_chosen_options_show_a_wrong_key_in_a_small_class():
    found = {"with": 0, "without": 0}
    for seed in range(20):
        log = simulate_skills(students=30, questions=40, seed=seed).responses
        marked, choices = multiple_choice(log, miskeyed=seed, seed=seed)
        found["with"] += seed in flags(marked, OPTIONS, choices)
        found["without"] += seed in flags(marked, OPTIONS)
    assert found["with"] > 10 > found["without"]


@pytest.mark.parametrize(("weak_choosers", "is_preferred"), [(48, False), (20, True)])
def test_an_option_that_lures_all_thirds_alike_is_not_preferred(weak_choosers, is_preferred):
    """Of 100 students in each third, 10 are right on item 0. In the stronger two, 50 choose the lure."""
    third, place = np.divmod(np.arange(300), 100)
    log = from_grid(np.column_stack([place < 10, third > 0, third > 1]).astype(int))
    lured = (place >= 10) & (place < 10 + np.where(third, 50, weak_choosers))
    option = np.where((log.item == 0) & lured[log.student], 0, -1).astype(np.int32)
    found = flags(log, choices=suspects.Choices(option, ["lure"], np.array([True])))
    assert (suspects.WRONG_OPTION in found.get(0, [])) == is_preferred
