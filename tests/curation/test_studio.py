import random
from dataclasses import replace

import pytest

from kcdash import Course, KcdashError
from kcdash.curation import edits
from kcdash.curation.studio import Conflict
from tests.support.datashop import student_steps


def human(course):
    return next(model.name for model in course.models() if model.origin == "human")


def random_edit(rng, model, items, raw_kcs):
    kcs, name = list(model.kcs) or [0], f"name {rng.randrange(30)}"
    kc, other = rng.choice(kcs), rng.choice(kcs)
    some, own = tuple(rng.sample(items, rng.randint(1, 40))), model.items_of.get(kc, ())
    return rng.choice(
        [
            edits.Rename(kc, name),
            edits.Describe(kc, name),
            edits.Approve(kc, rng.random() < 0.7),
            edits.Merge((kc, other)),
            edits.Split(kc, own[::2], name),
            edits.Delete(kc),
            edits.Create(name, items=some[1:]),
            edits.Tag(some, kc),
            edits.Untag(some, kc),
            edits.MoveItems(some, rng.choice([kc, name])),
            edits.MoveItems(own, other, kc),
            edits.SetMainKC(some, rng.choice([kc, name])),
            edits.SetTopic(kc, rng.choice([None, *model.topics])),
            edits.MoveRawKCs(tuple(rng.sample(raw_kcs, 25)), rng.choice([kc, name])),
        ]
    )


@pytest.mark.parametrize("seed", range(6))
def test_random_edits_keep_the_model_whole_and_can_all_be_undone(sample, seed):
    rng = random.Random(seed)
    studio = sample.studio("Generated" if seed % 2 else human(sample))
    first, items, raw_kcs = (
        studio.model,
        sample.items().index.tolist(),
        sample.clusters.points().raw_kc.tolist(),
    )
    for _ in range(50):
        try:
            if rng.random() < 0.2:
                model = rng.choice([studio.undo, studio.redo])()
            else:
                model = studio.apply(random_edit(rng, studio.model, items, raw_kcs))
        except KcdashError:
            continue
        assert all(
            kcs and len(set(kcs)) == len(kcs) and set(kcs) <= model.kcs.keys() for kcs in model.tags.values()
        )
        assert len({kc.name for kc in model.kcs.values()}) == len(model.kcs)
        held = [raw_kc for kc in model.kcs.values() for raw_kc in kc.raw_kcs]
        assert len(held) == len(set(held))
    while studio.can_redo:
        studio.redo()
    last = studio.model
    assert len(studio.history) > 10
    while studio.can_undo:
        studio.undo()
    assert studio.model == replace(first, name=last.name, origin="edited", parent=first.name)
    while studio.can_redo:
        studio.redo()
    assert studio.model == last
    assert sample.model(first.name) == first


def test_a_stale_tab_is_refused_and_nothing_is_lost(sample):
    a, b = list(sample.model("Generated").kcs)[:2]
    name = sample.studio("Generated").apply(edits.Rename(a, "First")).name
    one, other = sample.studio(name), sample.studio(name)
    one.apply(edits.Rename(a, "Second"))
    for change in (lambda: other.apply(edits.Delete(b)), other.undo, other.delete):
        with pytest.raises(Conflict, match="another tab"):
            change()
        sample.prepare_kcs()
    assert sample.model(name) == one.model


def test_a_second_copy_is_made_only_by_one_who_has_seen_the_first(sample):
    kc = next(iter(sample.model("Generated").kcs))
    one, other = sample.studio("Generated"), sample.studio("Generated")
    first = one.apply(edits.Rename(kc, "One"))
    with pytest.raises(Conflict, match="now being edited as “Generated edited”"):
        other.apply(edits.Rename(kc, "Other"))
    assert sample.studio("Generated").apply(edits.Rename(kc, "Other")).name == "Generated edited 2"
    assert sample.model(first.name) == first


def test_a_named_version_is_left_alone_and_the_history_is_stored(sample):
    studio = sample.studio(human(sample))
    a, b = list(studio.model.kcs)[:2]
    studio.apply(edits.Rename(a, "Mine"))
    version = studio.save_version("Spring")
    assert not studio.model.shaped
    studio.apply(edits.Merge((a, b)))
    assert studio.model.shaped
    with pytest.raises(KcdashError, match="already has a model"):
        studio.save_version("Spring")
    sample.close()
    again = Course(sample.path)
    assert again.model("Spring") == version
    assert [entry.summary.split()[0] for entry in again.studio(studio.model.name).history] == [
        "Renamed",
        "Merged",
    ]


def test_the_effect_of_an_edit_agrees_with_scoring_from_scratch(sample):
    studio = sample.studio(human(sample))
    before = studio.effect().transfer
    studio.apply(edits.Merge(tuple(studio.model.kcs)))
    effect = studio.effect()
    assert before > 0
    assert effect.transfer == pytest.approx(0, abs=1e-3)  # one KC for all
    assert effect.verdict.difference == pytest.approx(effect.transfer - before)


def test_an_edit_that_loses_responses_is_judged_on_those_left(sample):
    studio = sample.studio(human(sample))
    kc = next(iter(studio.model.kcs))
    lost = [item for item, kcs in studio.model.tags.items() if kcs == (kc,)]
    studio.apply(edits.Delete(kc))
    effect = studio.effect()
    assert effect.coverage_change == -sample.items().responses[lost].sum()
    assert effect.verdict.difference == pytest.approx(0, abs=1e-6)


def test_work_survives_a_new_k_and_a_new_extraction(sample):
    studio = sample.studio("Generated")
    a, b, c = list(studio.model.kcs)[-3:]
    worked = studio.apply(edits.Merge((a, b), "Mine"), edits.Approve(c))

    def kept(model):
        return {kc.name: model.items_of[kc_id] for kc_id, kc in model.kcs.items() if kc.kept}

    for change, k in ((lambda: None, 8), (sample.extraction.run_builtin, 30)):
        change()
        saved = sample.working(worked.name).resize(k)
        assert (saved.name, kept(saved)) == (worked.name, kept(worked))
    studio = sample.studio(worked.name)
    studio.undo()
    assert studio.undo() == worked


def test_every_fix_and_suggestion_can_be_applied_and_dismissed(sample):
    model = sample.model(human(sample))
    first, second, *_ = model.kcs
    misfiled = edits.MoveItems(model.items_of[first][:2], second, first)
    rough = sample.studio(model.name).apply(misfiled, edits.Rename(first, "KC 1"))
    review = sample.review(sample.add_model(replace(rough, name="Rough", origin="human", parent=None)).name)
    queue, suggestions = review.queue(), review.suggestions()
    assert queue and suggestions
    for fix in [concern.fix for concern in queue if concern.fix] + [(one.edit,) for one in suggestions]:
        assert sample.studio("Rough").apply(*fix).tags != review.model.tags
    review.dismissed.add(queue[0])
    assert review.queue() == queue[1:]


def test_the_history_follows_items_when_the_export_arrives_after_the_questions(course, tmp_path):
    (tmp_path / "questions.csv").write_text("Problem Name,Question,KC (Mine)\np1,One?,a\np2,Two?,b\n")
    course.import_files([tmp_path / "questions.csv"])
    name = course.studio("Mine").apply(edits.Merge((0, 1))).name
    course.import_files(
        [student_steps(tmp_path / "log.txt", [("s", "p1", "correct", ""), ("s", "p2", "hint", "")])]
    )
    undone = course.studio(name).undo()
    assert {course.items().problem[item]: kcs for item, kcs in undone.labels().items()} == {
        "p1": ("a",),
        "p2": ("b",),
    }
