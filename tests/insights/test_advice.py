import re
from dataclasses import replace

import numpy as np
import pytest

from kcdash.insights.kc_advice import CUT_SHORT, HARD, SPARE, with_advice
from kcdash.insights.standing import find_behind
from tests.support import planted_course as planted
from tests.support.planted_course import plant

SEEDS = range(100, 110)
MODELS = {"databases": "Instructors", "pictures": "Experts", "java": "Experts", "statics": "F2011"}
MODELS |= {"fractions": "Experts", "classroom": "Experts"}


@pytest.mark.parametrize("one_order", [False, True])
def test_what_is_planted_is_found_in_a_class_of_forty(one_order):
    found = []
    for seed in SEEDS:
        course = plant(students=40, one_order=one_order, seed=seed)
        kcs, mastery = course.kcs(), course.mastery()
        named, weak = mastery.student[find_behind(mastery)], [*course.weak_on_some, *course.weak_on_all]
        found.append(
            [
                kcs.advice[planted.UNLEARNED] == "reteach",
                kcs.diagnosis[planted.OVER_PRACTISED] == SPARE,
                np.isin(named, weak).mean() > 0.5 and np.isin(weak, named).mean() >= 0.5,
            ]
        )
    assert (np.sum(found, axis=0) >= 8).all(), np.sum(found, axis=0)


def test_a_sound_course_has_next_to_nothing_to_reteach():
    diagnoses = [one for seed in SEEDS for one in plant(students=40, faults=False, seed=seed).kcs().diagnosis]
    assert diagnoses.count(HARD) <= 0.03 * len(diagnoses)


def test_errors_that_fall_in_one_order_are_not_taken_for_learning():
    """Each KC has two questions and the class gets 40% and then 24% wrong, whichever comes first."""
    diagnoses = {}
    for one_order in (True, False):
        course = plant(students=400, faults=False, one_order=one_order, seed=110)
        log = course.responses
        kept = np.isin(log.item % 8, [0, 1])
        tries = log.item[kept] // 8 + 12 * log.student[kept]
        is_first = np.isin(np.arange(len(tries)), np.unique(tries, return_index=True)[1])
        correct = np.random.default_rng(0).random(len(tries)) > np.where(is_first, 0.4, 0.24)
        log = replace(log.only_rows(kept), correct=correct.astype(np.int8))
        diagnoses[one_order] = replace(course, responses=log).kcs().diagnosis.tolist()
    assert CUT_SHORT not in diagnoses[True] and diagnoses[False].count(CUT_SHORT) >= 10


def test_two_students_get_no_advice():
    kcs = plant(students=2, faults=False, seed=111).kcs()
    assert set(zip(kcs.advice, kcs.evidence, strict=True)) == {
        ("none", "Only 2 students answered it, which is too few to tell.")
    }


def test_practice_that_a_hard_kc_needs_is_not_trimmed():
    course = plant(kcs=20, seed=112)
    kcs, items = course.kcs(), dict(course.model.items_of)
    items[planted.UNLEARNED] += items[planted.OVER_PRACTISED]
    shared = with_advice(kcs, items, ()).loc[planted.OVER_PRACTISED]
    assert (kcs.advice[planted.OVER_PRACTISED], shared.advice, shared.diagnosis) == ("trim", "none", SPARE)


@pytest.mark.parametrize("name", MODELS)
def test_at_most_a_quarter_of_a_real_course_gets_advice(course, reference, name):
    course.import_files([reference / name / "student_step.zip"])
    insights = course.insights(MODELS[name])
    kcs = insights.kcs().query("students > 0")
    advised = set(kcs.index[kcs.advice != "none"])
    assert 0 < len(advised) <= len(kcs) / 4
    assert {kc for finding in insights.findings(None) for kc in finding.kcs} == advised


def figures(sentence):
    """Its numbers as written, without those in names."""
    return re.findall(r"(?<![\w.])-?\d[\d,]*(?:\.\d+)?%?(?<!,)", re.sub("“[^“]*”", "", sentence))


def test_every_figure_on_databases_is_in_the_table_or_on_the_curve_beside_it(course, reference):
    course.import_files([reference / "databases" / name for name in ("student_step.zip", "questions.csv")])
    insights, answers = course.insights("Instructors"), course.responses()
    kcs, week, items_of = insights.kcs(), insights.week(), course.model("Instructors").items_of
    assert figures(week.summary) == [f"{answers.student.nunique():,}", f"{1 - answers.correct.mean():.0%}"]

    for kc, row in kcs.iterrows():
        own, curve = answers[answers.item.isin(items_of[kc])], insights.curve(kc).curve
        tries = own.groupby("student", observed=True).cumcount() + 1
        errors = 1 - own.correct.groupby(tries).mean()
        assert curve.observed == pytest.approx(errors.to_numpy())
        given = tries.groupby(own.student, observed=True).transform("max")
        latest = own[(tries > given // 2) | (tries > given - 3)]
        assert (row.latest_answers, row.students) == (len(latest), own.student.nunique())
        assert row.latest_error_rate == pytest.approx(1 - latest.correct.mean())
        if row.diagnosis == SPARE:
            first, last = map(int, figures(row.evidence)[:2])
            assert last == curve.main_points
            expected = [f"{first}", f"{last}", f"{errors.loc[first:last].max():.0%}", f"{row.practice}"]
        elif row.evidence.startswith("Errors fall"):
            spans = re.findall(r"on tr(?:y|ies) (\d+)(?: (?:and|to) (\d+))?", row.evidence)
            expected = []
            for first, last in spans:
                rate = 1 - own.correct[tries.between(int(first), int(last or first))].mean()
                expected += filter(None, [f"{rate:.0%}", first, last])
        else:
            expected = [f"{len(latest):,}", f"{row.students:,}", f"{row.latest_error_rate:.0%}"]
            expected += [] if np.isnan(row.usual_error_rate) else [f"{row.usual_error_rate:.0%}"]
        assert figures(row.evidence) == expected, row.evidence

    checked = set()
    for finding in insights.findings(None):
        checked.add(finding.kind)
        if finding.kind == "suspect question":
            [item] = finding.items
            row, thirds = course.question_checks.table().loc[item], course.question_checks.answers(item)
            counts = thirds.drop(columns=["answer", "is_right"])
            shown = {f"{share:.0%}" for share in counts[thirds.is_right].sum() / counts.sum()}
            shown |= {f"{row.students:,}", f"{counts.sum().sum():,}"}
            shown |= {f"{round(row.students * (1 - row.error_rate)):,}", f"{1 - row.error_rate:.0%}"}
            if options := len(course.question_checks.question(item).options):
                shown |= {f"{options}", f"{1 / options:.0%}"}
            assert set(figures(" ".join(row.evidence))) <= shown, row.evidence
            assert finding.evidence.endswith(" ".join(row.evidence))
        elif finding.students:
            assert figures(finding.title + finding.evidence) == [f"{len(week.students):,}"]
        elif finding.evidence != kcs.evidence[finding.kcs[0]]:
            row, own = week.kcs.loc[finding.kcs[0]], answers[answers.item.isin(items_of[finding.kcs[0]])]
            table = [f"{row.questions}", f"{row.error_rate:.0%}", f"{row.answers:,}"]
            assert table == [f"{own.item.nunique()}", f"{1 - own.correct.mean():.0%}", f"{len(own):,}"]
            assert figures(finding.evidence) == [*table, figures(week.summary)[1]]
    assert checked == {"suspect question", "reteach", "students", "add questions", "trim"}
