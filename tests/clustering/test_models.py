import json

import numpy as np
import pytest
from click.testing import CliRunner
from sklearn.metrics import adjusted_rand_score, silhouette_score

from kcdash.cli import kcdash
from kcdash.drafting import inputs as clusters_inputs
from kcdash.drafting import layouts
from kcdash.embeddings import local_encoder
from kcdash.embeddings.embeddings import embed
from kcdash.errors import Cancelled, KcdashError

FORMAT = ("Multiple choice format", "Picking one of the options.")


def assert_whole(course, model):
    points = course.clusters.points()
    held = sorted(raw_kc for kc in model.kcs.values() for raw_kc in kc.raw_kcs)
    assert held == sorted(points.raw_kc[points.set_aside == ""])
    assert model.tags.keys() == set(course.items().dropna(subset="question").index)
    assert all(kcs and len(set(kcs)) == len(kcs) for kcs in model.tags.values())
    assert len({kc.name.casefold() for kc in model.kcs.values()}) == len(model.kcs)
    assert all(kc.description and model.items_of[kc_id] for kc_id, kc in model.kcs.items())


@pytest.mark.parametrize("method", ["default", "paper"])
def test_every_k_gives_k_kcs_that_cover_everything(build, method):
    course = build.with_students()
    course.clusters.configure(method=method)
    for k in course.clusters.sweep().k:
        model = course.clusters.model_at(k)
        assert len(model.kcs) == k
        assert_whole(course, model)
        assert len(model.topics) <= (k // 3 if method == "default" else 0)
        assert {kc.topic for kc in model.kcs.values()} == (model.topics.keys() or {None})


@pytest.mark.parametrize("method", ["default", "paper"])
def test_planted_subjects_are_found(build, subjects, method):
    clusters = build.add(subjects).clusters
    clusters.configure(method=method)
    model = clusters.model_at(6)
    assert adjusted_rand_score(subjects, [kcs[0] for kcs in model.tags.values()]) == 1
    assert all(
        model.kcs[kcs[0]].name.split()[1].strip(",") in subjects[item] for item, kcs in model.tags.items()
    )
    finer = clusters.model_at(7)
    assert sum(finer.kcs[kc].raw_kcs == model.kcs[kc].raw_kcs for kc in model.kcs) == 5


def test_the_papers_method_clusters_descriptions_and_takes_the_commonest_name(build, subjects):
    course = build.add(subjects)
    course.clusters.configure(method="paper")
    model, points = course.clusters.generate("silhouette"), course.clusters.points()
    points["kc"] = points.raw_kc.map({raw: kc_id for kc_id, kc in model.kcs.items() for raw in kc.raw_kcs})
    curve = course.clusters.sweep().query("k > 10")
    assert len(model.kcs) == curve.k[curve.silhouette.idxmax()]
    expected = silhouette_score(embed(course.store, list(points.description)), points.kc)
    assert curve.silhouette.max() == pytest.approx(expected, abs=1e-3)
    for kc, members in points.groupby("kc"):
        assert model.kcs[kc].name.startswith(tuple(members.name.mode()))


def test_a_raw_kc_on_another_subject_gives_a_second_kc(build, subjects):
    course = build.add(subjects)
    line = json.loads(next(course.extraction.raw_kc_lines()))
    line["knowledge_components"].append({"name": "Knowing acid", "description": f"About {subjects[1]}."})
    (build.folder / "one.jsonl").write_text(json.dumps(line))
    course.extraction.import_file(build.folder / "one.jsonl")
    tags = course.clusters.model_at(6).tags
    assert tags[0] == (*tags[6], *tags[1])


def test_setting_aside_is_visible_and_reversible(build, subjects):
    course = build.add(subjects, extra=[FORMAT])
    clusters, points = course.clusters, course.clusters.points()
    assert set(points.name[points.set_aside == clusters_inputs.ABOUT_FORMAT]) == {FORMAT[0]}
    first, places = clusters.model_at(6), layouts.quick_layout(course.store)
    own, restored = points.raw_kc[:2], points.raw_kc[5:6]
    clusters.set_aside(own, True)
    clusters.set_aside(restored, False)
    reasons = clusters.points().set_aside
    assert [reasons[0], reasons[5]] == [clusters_inputs.BY_YOU, ""]
    assert not clusters.ready()
    assert_whole(course, clusters.model_at(clusters.sweep().k.max()))
    assert np.array_equal(layouts.quick_layout(course.store), places)
    clusters.set_aside(own, False)
    clusters.set_aside(restored, True)
    assert clusters.ready()
    assert clusters.model_at(6) == first


@pytest.mark.parametrize("method", ["default", "paper"])
@pytest.mark.parametrize("size", [1, 2, 3])
def test_tiny_courses(build, subjects, size, method):
    course = build.add(subjects[:size])
    course.clusters.configure(method=method)
    for k in ("auto", "silhouette", "knee", 1):
        assert_whole(course, course.clusters.generate(k))
    assert np.isfinite(layouts.layout(course.store)).all()


def test_copies_of_a_question_stay_together(course, tmp_path, quick_encoder):
    texts = ["What is a tide?", "Name an acid.", "Define a verb."]
    (tmp_path / "q.csv").write_text(
        "Problem Name,Question\n" + "".join(f"p{n},{texts[n % 3]}\n" for n in range(41))
    )
    course.import_files([tmp_path / "q.csv"])
    model = course.clusters.generate(3)
    assert course.clusters.sweep().k.max() == 3
    assert adjusted_rand_score([kcs[0] for kcs in model.tags.values()], np.arange(41) % 3) == 1


def test_stored_work_is_not_repeated_and_cancelled_work_is_not_stored(build, subjects, monkeypatch):
    clusters = build.add(subjects).clusters

    def cancel(done, activity):
        if done > 0.75:
            raise Cancelled

    with pytest.raises(Cancelled):
        clusters.prepare(cancel)
    assert not clusters.ready()
    monkeypatch.delattr(local_encoder, "encode")
    clusters.prepare()
    monkeypatch.setattr(clusters_inputs, "METHODS", {})
    assert len(clusters.generate(9).kcs) == 9


def test_what_cannot_be_done_is_explained(build, subjects):
    with pytest.raises(KcdashError, match="no raw KCs"):
        build.course.clusters.prepare()
    clusters = build.with_students().clusters
    for arguments, message in [
        ((0,), "between 1 and 48"),
        ((49,), "between 1 and 48"),
        (("many",), "whole number"),
        ((5, "Planted"), "cannot be replaced"),
        ((5, "Course-order"), "cannot be replaced"),
    ]:
        with pytest.raises(KcdashError, match=message):
            clusters.generate(*arguments)
    clusters.set_aside(clusters.points().raw_kc, True)
    with pytest.raises(KcdashError, match="Every raw KC is set aside"):
        clusters.generate()
    assert [summary.name for summary in build.course.models()] == ["Planted"]


def test_the_command(build, subjects):
    course = build.add(subjects, extra=[FORMAT])
    result = CliRunner().invoke(kcdash, ["cluster", str(course.path)])
    assert "6 KCs in 2 topics, on 48 items" in result.output
    assert "Past this, more KCs" in result.output
    assert "Set aside: 48 raw KCs" in result.output
    CliRunner().invoke(
        kcdash, ["cluster", str(course.path), "--k", "9", "--name", "Mine", "--method", "paper"]
    )
    assert (len(course.model("Mine").kcs), course.model("Mine").recipe["method"]) == (9, "paper")
