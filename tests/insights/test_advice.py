from dataclasses import replace

import numpy as np
import pytest

from kcdash.evaluation.curves import learning_curves
from kcdash.evaluation.learners.opportunities import opportunities
from kcdash.insights.findings import Finding, ranked
from kcdash.insights.kc_advice import advise
from tests.support import planted_course as planted
from tests.support.planted_course import plant

SEEDS = range(100, 110)


@pytest.mark.parametrize("one_order", [False, True])
def test_what_is_planted_is_found(one_order):
    found = []
    for seed in SEEDS:
        course = plant(one_order=one_order, seed=seed)
        outcomes, struggling = course.outcomes(), course.struggling()
        named = [one for group in struggling.groups for one in group.students]
        found.append(
            [
                outcomes[planted.UNLEARNED].advice == "reteach",
                outcomes[planted.OVER_PRACTISED].advice == "trim",
                np.isin(course.weak_on_some, named).mean() >= 0.5
                and np.isin(named, course.weak_on_some).mean() >= 0.5,
                struggling.behind_throughout[course.weak_on_all].mean() >= 0.5,
            ]
        )
    assert (np.sum(found, axis=0) >= 9).all(), np.sum(found, axis=0)


def test_a_sound_course_gets_little_advice():
    courses = [plant(faults=False, seed=seed) for seed in SEEDS]
    advice = [outcome.advice for course in courses for outcome in course.outcomes().values()]
    assert "reteach" not in advice and advice.count("none") >= 0.9 * len(advice)
    assert sum(len(course.struggling().groups) for course in courses) <= 1


def test_the_practice_forecast_from_two_answers_is_near_what_eight_show():
    course = plant(students=600, faults=False, seed=110)
    early = opportunities(course.responses, course.tagging).earlier < 2
    rows = {name: getattr(course.responses, name)[early] for name in ("student", "item", "correct")}
    whole, cut = course.outcomes(), replace(course, responses=replace(course.responses, **rows)).outcomes()
    short = [
        kc for kc, outcome in cut.items() if outcome.advice == "add questions" and outcome.practice_needed
    ]
    assert len(short) >= 5
    assert np.median([abs(cut[kc].practice_needed - whole[kc].practice_needed) for kc in short]) <= 2
    assert all(f"after about {cut[kc].practice_needed}." in cut[kc].evidence for kc in short)
    assert plant(seed=110).outcomes()[planted.UNLEARNED].practice_needed is None


def test_a_tiny_class_gets_no_advice():
    outcomes = plant(students=8, seed=111).outcomes().values()
    assert {(one.advice, one.evidence) for one in outcomes} == {
        ("none", "Only 8 students answered it, which is too few to tell.")
    }


def test_advice_yields_to_suspects_and_to_questions_that_other_kcs_need():
    course = plant(seed=112)
    unlearned, spare = course.items[planted.UNLEARNED], course.items[planted.OVER_PRACTISED]
    mastery, curves = course.mastery(), learning_curves(course.responses, course.tagging)
    doubted = advise(mastery, curves, course.items, set(sorted(unlearned)[:2]))[planted.UNLEARNED]
    assert doubted.doubtful and doubted.evidence.endswith(
        "2 of its 8 questions are suspects: check that first."
    )
    shared = advise(mastery, curves, {**course.items, planted.UNLEARNED: unlearned | spare}, set())
    assert course.outcomes()[planted.OVER_PRACTISED].advice == "trim"
    assert shared[planted.OVER_PRACTISED].advice == "none"


def test_the_first_findings_are_of_several_kinds():
    kinds = ["reteach"] * 9 + ["trim", "students", "suspect question"]
    order = ranked(Finding(kind, str(place), "", ()) for place, kind in enumerate(kinds))
    assert [finding.title for finding in order[:5]] == ["11", "0", "10", "1", "9"]
