from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kcdash.curation import edits
from kcdash.domain.kc_model import KCModel
from kcdash.store import kc_models


def assert_kept(before, after):
    for kc_id, kc in before.kcs.items():
        if kc.kept:
            assert replace(after.kcs[kc_id], raw_kcs=kc.raw_kcs, topic=kc.topic) == kc
            assert after.items_of[kc_id] == before.items_of[kc_id]
    assert after.tags.keys() >= before.tags.keys()
    assert len({kc.name for kc in after.kcs.values()}) == len(after.kcs)
    assert all(kc in after.kcs for kcs in after.tags.values() for kc in kcs)


@pytest.mark.parametrize("method", ["default", "paper"])
def test_kept_kcs_survive_every_k_and_a_new_extraction(build, method):
    course = build.with_students()
    course.clusters.configure(method=method)
    first = course.clusters.generate(11)
    taken_out = first.items_of[1][:2]
    edited = course.studio("Generated").apply(
        edits.Approve(0),
        edits.Approve(max(first.kcs)),
        edits.Untag(taken_out, 1),
        edits.Rename(1, first.kcs[3].name.upper()),
        edits.Create("Mine", "By hand.", (0, 1, 2)),
    )
    for wording in ("Knowing", "Using"):
        build.add(
            [course.extraction.raw_kcs()[f"q{n}"][0].description[6:-1] for n in range(48)], wording=wording
        )
        for k in (2, 12, 15, 20):
            model = course.clusters.model_at(k, keep=edited)
            assert_kept(edited, model)
            assert len(model.kcs) == k or k == 2
            assert all(model.tags[item] for item in taken_out)
            assert all(model.tags[item][0] == 0 for item in edited.items_of[0] if edited.tags[item][0] == 0)
            held = sorted(raw_kc for kc in model.kcs.values() for raw_kc in kc.raw_kcs)
            assert held == sorted(course.clusters.points().raw_kc)
            assert len(model.kcs[0].raw_kcs) >= len(edited.kcs[0].raw_kcs)


def test_a_human_models_approved_kcs_are_kept(build):
    course = build.with_students()
    edited = course.studio("Planted").apply(edits.Approve(2))
    model = course.clusters.generate(11, keep=edited)
    assert_kept(edited, model)
    assert sum(items == edited.items_of[2] for items in model.items_of.values()) == 1


def test_new_questions_join_the_approved_kcs_that_they_fit(build, subjects):
    course = build.add(subjects)
    first = course.clusters.generate(6)
    tides, acids = first.tags[0][0], first.tags[1][0]
    edited = course.studio("Generated").apply(
        edits.Approve(tides), edits.Untag((7,), acids), edits.Untag((6,), tides)
    )
    assert course.clusters.tag_new_items(edited) == {}
    build.add([*subjects, subjects[0], subjects[1], subjects[2], "bread yeast dough oven"])
    assert course.clusters.tag_new_items(edited) == {48: (tides,), 49: (acids,), 50: (), 51: ()}
    model = course.clusters.model_at(9, keep=edited)
    assert model.items_of[tides] == (*edited.items_of[tides], 48)
    assert model.tags[48] == (tides,)
    assert not model.kcs[model.tags[51][0]].kept
    assert course.clusters.tag_new_items(model) == {}


def test_a_question_that_fits_nothing_joins_nothing_even_if_all_is_approved(build, subjects):
    course = build.add(subjects)
    approved = course.studio(course.clusters.generate(6).name).apply(*map(edits.Approve, range(6)))
    build.add([*subjects, "bread yeast dough oven"])
    assert course.clusters.tag_new_items(approved) == {48: ()}
    assert np.array_equal(course.clusters.model_at(7, keep=approved).items_of[0], approved.items_of[0])


@given(st.sets(st.integers(0, 40)))
def test_packed_items_read_back(items):
    stored = kc_models.shared_fields_to_json(KCModel("M", "generated", {}, {}, seen_items=frozenset(items)))
    runs = stored.get("seen_items", [])
    assert kc_models.shared_fields_from_json(stored)["seen_items"] == items
    assert len(runs) == sum(item - 1 not in items for item in items)
