from kcdash.drafting import k_scores
from kcdash.evaluation import baselines
from kcdash.evaluation.transfer.estimate import Estimate


def test_the_error_curve_fills_in_and_beats_the_baselines(build):
    clusters = build.with_students().clusters
    assert (len(clusters.error_curve()), clusters.references()) == (0, {})
    sizes = []
    clusters.score_ks(lambda *_: sizes.append(len(clusters.error_curve())))
    curve, lines = clusters.error_curve().set_index("k").rmse, clusters.references()
    assert set(sizes) == set(range(len(curve) + 1))
    assert (curve.index[0], curve.index[-1]) == (2, clusters.sweep().k.max())
    assert lines.keys() == {"Planted", *baselines.NAMES}
    assert curve.min() < min(lines[name] for name in baselines.NAMES)


def test_figure_6_has_the_three_errors_at_the_best_k_of_each_bin(build):
    clusters = build.with_students().clusters
    clusters.score_ks_fully()
    curve = clusters.full_curve().set_index("k")
    assert list(curve.index) == clusters.silhouette_ks()["bins"]
    assert ((curve > 0.3) & (curve < 0.6)).all(axis=None)


def test_without_responses_k_comes_from_the_content(build, subjects):
    clusters = build.add(subjects).clusters
    clusters.score_ks()
    advice = clusters.recommendation()
    assert (advice.k, advice.from_students, len(clusters.error_curve())) == (6, False, 0)
    assert "no responses" in advice.reason
    assert clusters.generate().recipe["k_choice"] == "content"


def test_students_choose_k_when_any_size_shows_clear_transfer(build, monkeypatch):
    clusters = build.with_students().clusters
    finest = k_scores.finest_teachable(clusters.store)
    curve = {
        finest - 2: Estimate(2.3, 0.4, 4.2),
        finest - 1: Estimate(2.2, 0, 4.5),
        finest: Estimate(1.5, 0, 3.5),
    }
    monkeypatch.setattr(k_scores, "transfer_curve", lambda _: curve)
    advice = clusters.recommendation()
    assert advice.from_students and advice.k in curve


def test_students_find_skills_in_wordless_subtractions(course, reference):
    course.import_files(sorted((reference / "fractions").iterdir()))
    names = [kc.name for kc in course.clusters.generate("auto").kcs.values()]
    assert all(name.startswith("Subtracting ") for name in names)
    assert course.clusters.recommendation().from_students
    assert course.scores.verdict("Generated", "Single-KC").outcome == "better"
