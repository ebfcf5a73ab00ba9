from dataclasses import replace

import numpy as np
import pytest
from kcdash.evaluation.nested import Trial, errors_of_choice, finest_near_best, trial

from kcdash.domain.tagging import Tagging
from kcdash.evaluation import baselines
from kcdash.evaluation.error_difference import HeldOutErrors
from kcdash.evaluation.unseen import UnseenItems
from kcdash.store import responses
from tests.support.simulate import simulate


def test_a_near_tie_goes_to_the_finer_model():
    counts, wobble = np.full(40, 100), np.tile([1.0, -1.0], 20)
    squared = {10: 16 + 0 * wobble, 20: 16.05 + wobble, 30: 18 + wobble}
    assert finest_near_best({k: HeldOutErrors(errors, counts) for k, errors in squared.items()}) == 20


def test_each_split_is_tested_at_the_k_that_it_chose():
    def made(outer, inner):
        return Trial(
            np.outer(outer, np.ones(9)), np.outer(inner, np.ones(9)), np.ones((2, 9)), np.ones(9), np.ones(2)
        )

    errors = errors_of_choice({5: made([0.3, 0.01], [0.1, 0.2]), 9: made([0.02, 0.19], [0.2, 0.1])})
    assert errors.rmse == pytest.approx(np.sqrt(0.3 + 0.19))


def test_a_splits_test_answers_take_no_part_in_its_choice():
    course = simulate(seed=1)
    unseen, rows = UnseenItems(course.responses, course.groups), np.ones(len(course.responses), bool)
    found = trial(unseen, course.tagging(), rows)
    assert found.errors.squared == pytest.approx(unseen.errors(course.tagging()).squared)
    test, correct = list(unseen.splits())[4], course.responses.correct
    spoiled = replace(course.responses, correct=np.where(test, 1 - correct, correct))
    again = trial(UnseenItems(spoiled, course.groups), course.tagging(), rows)
    assert np.array_equal(again.inner[4], found.inner[4])
    assert found.inner_counts[4].sum() == (~test).sum()
    assert not np.allclose(again.inner[3], found.inner[3])


def test_the_curve_its_lines_and_the_recommendation(build):
    course = build.with_students()
    clusters, answers, unseen = course.clusters, responses.load(course.store), course.scores.unseen()
    assert (len(clusters.error_curve()), clusters.references(), clusters.recommendation().final) == (
        0,
        {},
        False,
    )
    sizes = []
    clusters.score_ks(lambda *_: sizes.append(len(clusters.error_curve())))
    curve, lines = clusters.error_curve().set_index("k").rmse, clusters.references()
    assert set(sizes) == set(range(len(curve)))
    assert (curve.index[0], curve.index[-1]) == (2, clusters.sweep().k.max())
    advice = clusters.recommendation()
    assert advice.final
    for model, rmse in [
        (clusters.model_at(advice.k), curve[advice.k]),
        (course.model("Planted"), lines["Planted"]),
        (baselines.single_kc(answers), lines["Single-KC"]),
    ]:
        assert rmse == pytest.approx(unseen.errors(Tagging.of(model, answers)).rmse)
    assert curve[advice.k] < min(lines[name] for name in baselines.NAMES)


def test_an_automatic_k_keeps_its_nested_score_when_the_clusters_change(build):
    course = build.with_students()
    model, unseen = course.clusters.generate("auto"), course.scores.unseen()
    rows = np.ones(len(unseen.responses), bool)
    trials = {
        k: trial(unseen, Tagging.of(course.clusters.model_at(k), unseen.responses), rows)
        for k in model.recipe["k_tried"]
    }
    course.clusters.configure(method="paper")
    assert model.recipe["k_choice"] == "auto"
    assert course.scores.verdict("Generated").rmse == pytest.approx(errors_of_choice(trials).rmse)


def test_figure_6_agrees_with_the_compare_table(build):
    course = build.with_students()
    course.clusters.score_ks_fully()
    curve = course.clusters.full_curve().set_index("k")
    assert list(curve.index) == course.clusters.silhouette_ks()["bins"]
    course.clusters.generate(curve.index[2])
    record = course.scores.compare(["Generated"], ["afm"])[0]
    assert curve.iloc[2].to_dict() == pytest.approx({name: record[name] for name in curve})


def test_without_responses_k_comes_from_the_content(build, subjects):
    clusters = build.add(subjects).clusters
    clusters.score_ks()
    advice = clusters.recommendation()
    assert (advice.k, advice.final, len(clusters.error_curve())) == (6, True, 0)
    assert "no responses" in advice.reason
    assert clusters.generate().recipe["k_choice"] == "content"


def test_the_default_beats_the_instructors_on_databases(course, reference):
    course.import_files(sorted((reference / "databases").iterdir()))
    course.clusters.generate("auto")
    verdict = course.scores.verdict("Generated")
    assert (verdict.rival, verdict.outcome) == ("Instructors", "better")
    assert all(baseline.difference < 0 for baseline in verdict.baselines)
