from kcdash.evaluation import baselines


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


def test_k_comes_from_the_content(build, subjects):
    clusters = build.add(subjects).clusters
    clusters.score_ks()
    assert (clusters.recommendation().k, len(clusters.error_curve())) == (6, 0)
    assert clusters.generate().recipe["k_choice"] == "content"
