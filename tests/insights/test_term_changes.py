from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from streamlit.testing.v1 import AppTest

from kcdash import KcdashError
from kcdash.domain.kc_model import KC
from kcdash.domain.responses import Responses
from kcdash.insights.insights import term_changes
from kcdash.insights.term_changes import compare_terms, holm
from kcdash.ui.text import literal
from tests.support.two_terms import import_term, two_terms


def term(wrong):
    """From a table of students by items, with NaN for no answer."""
    student, item = np.nonzero(~np.isnan(wrong))
    return Responses(student, item, (1 - wrong[student, item]).astype(np.int8), *wrong.shape)


def test_a_full_table_gives_the_t_test_on_students_own_error_rates():
    random = np.random.default_rng(0)
    before, after = (1.0 * (random.random((40, 6)) < random.random((40, 1)) * top) for top in (1, 0.6))
    changes = compare_terms(term(before), term(after), {3: (0, 1), 8: (1, 2, 3)})
    for found, items in (
        (changes.kcs.loc[3], [0, 1]),
        (changes.kcs.loc[8], [1, 2, 3]),
        (changes.course, range(6)),
    ):
        expected = stats.ttest_ind(after[:, items].mean(axis=1), before[:, items].mean(axis=1))
        assert (found.low, found.high) == pytest.approx(expected.confidence_interval())
        assert (found.clear, found.questions) == (expected.pvalue < 0.05, len(items))


def test_another_mix_of_questions_is_no_change():
    # Item 0 is always missed and item 1 never. Item 2 is new, and its KC has nothing to compare.
    before, after = np.tile([1.0, 0, np.nan], (30, 1)), np.tile([1.0, 0, 1], (30, 1))
    before[10:, 0] = after[10:, 1] = np.nan
    kcs = compare_terms(term(before), term(after), {0: (0, 1, 2), 1: (2,)}).kcs
    assert kcs[["questions", "error_earlier", "error_later", "clear"]].T.to_dict("list") == {
        0: [2, 0.5, 0.5, False]
    }
    assert kcs.low[0] < 0 < kcs.high[0]


def test_only_the_first_attempt_counts():
    before = term(np.ones((6, 1)))
    after = Responses(np.repeat(np.arange(6), 2), np.zeros(12, int), np.tile([1, 0], 6), 6, 1)
    assert compare_terms(before, after, {0: (0,)}).course.change == -1
    assert (
        compare_terms(before, replace(after, attempt_order=np.arange(12) ^ 1), {0: (0,)}).course.change == 0
    )


def test_too_few_students_give_no_interval():
    row = compare_terms(term(np.ones((4, 2))), term(np.zeros((50, 2))), {0: (0,)}).kcs.loc[0]
    assert (row.change, np.isnan(row.low), row.clear, row.survives, row.stands_out) == (
        -1,
        True,
        False,
        False,
        False,
    )


def test_holm_worked_by_hand():
    assert holm(np.array([0.03, np.nan, 0.012, 0.016, 0.04])).tolist() == [False, False, True, True, False]


def runs(number, **shape):
    terms = (two_terms(**shape, seed=seed) for seed in range(number))
    return pd.concat(
        {run: compare_terms(one, two, model.items_of).kcs for run, (one, two, model) in enumerate(terms)}
    )


@pytest.mark.parametrize("students", [(15, 15), (150, 30)])
def test_equal_terms_differ_for_about_one_kc_in_twenty(students):
    """With no ability in common, each KC is a trial of its own. The benchmark has the harder case."""
    found = runs(20, students=students, kcs=150, ability_spread=0)
    assert 0.03 < found.clear.mean() < 0.07
    assert found.survives.groupby(level=0).any().sum() <= 3


def test_one_harder_kc_is_told_from_a_stronger_cohort():
    found = runs(10, students=(500, 500), stronger=0.7, harder=1.7)
    planted = found.xs(0, level="kc")
    others = found.drop(0, level="kc")
    assert planted.stands_out.all()
    assert (planted.beyond_low > 0).all()
    assert others.clear.mean() > 0.9
    assert others.stands_out.mean() < 0.03


def test_a_course_compares_its_two_newest_terms(course, tmp_path):
    first, second, model = two_terms(students=(200, 150), kcs=5, harder=2)
    import_term(course, tmp_path / "a.txt", first, model)
    assert term_changes(course.store, "Planted") is None
    import_term(course, tmp_path / "b.txt", second, model)
    found = term_changes(course.store, "Planted")
    assert found.kcs.name[found.kcs.stands_out].tolist() == ["Skill 1"]
    expected = compare_terms(first, second, model.items_of).kcs.loc[0]
    assert found.sentence_for(found.kcs.change.idxmax()) == (
        f"On 4 shared questions, errors rose from {expected.error_earlier:.0%} in Term 1 to "
        f"{expected.error_later:.0%} in Term 2 (95% interval: {100 * expected.low:+.1f} to "
        f"{100 * expected.high:+.1f} points). The rest of the course does not explain that."
    )

    import_term(course, tmp_path / "c.txt", first, model)
    newest = term_changes(course.store, "Planted")
    assert (newest.earlier.number, newest.course.change) == (2, pytest.approx(-found.course.change))
    assert "no clear change" in term_changes(course.store, "Planted", "Term 1", 3).sentence
    with pytest.raises(KcdashError, match="two different terms"):
        term_changes(course.store, "Planted", 3)


def test_terms_with_no_question_in_common():
    changes = compare_terms(
        term(np.tile([1, np.nan], (9, 1))), term(np.tile([np.nan, 1], (9, 1))), {0: (0, 1)}
    )
    assert (changes.course, len(changes.kcs[changes.kcs.stands_out])) == (None, 0)
    assert changes.kcs.dtypes.equals(runs(1).dtypes)


def terms_page(path):
    from kcdash import Course
    from kcdash.ui.insights.terms import show_terms

    show_terms(Course(path), "Planted")


def test_the_page_names_what_stands_out_and_lists_its_questions(course, tmp_path):
    first, second, model = two_terms(kcs=5, harder=2.5)
    model = replace(model, kcs={**model.kcs, 0: KC("<b>$x$")})
    app = AppTest.from_function(terms_page, args=(course.path,), default_timeout=60)
    import_term(course, tmp_path / "a.txt", first, model)
    assert "Add another term" in app.run().caption[0].value

    import_term(course, tmp_path / "b.txt", second, model)
    [finding] = (one for one in course.insights("Planted").findings(None) if one.kind == "term change")
    assert finding.title == "Find out why “<b>$x$” went worse than the term before"
    kcs, questions = (table.value for table in app.run().dataframe)
    assert kcs[["name", "stands_out"]].to_numpy().tolist()[0] == ["<b>$x$", True]
    assert app.markdown[1].value.startswith(f"**{literal('<b>$x$')}.** On 4 shared questions")
    assert (questions.error_later > questions.error_earlier).tolist() == [True] * 4
