import pytest

from kcdash.curation import edits
from kcdash.curation.apply import apply
from kcdash.domain.kc_model import KC, KCModel, Topic
from kcdash.errors import KcdashError

# Item n has the raw KCs 10n and 10n + 1.
RAW_KCS_OF = {item: frozenset({10 * item, 10 * item + 1}) for item in (1, 2, 3, 4)}
MODEL = KCModel(
    "M",
    "generated",
    {0: KC("Mean", raw_kcs=frozenset({10, 11, 20})), 1: KC("Spread", raw_kcs=frozenset({21, 30, 31}))},
    {1: (0,), 2: (0, 1), 3: (1,)},
)


def after(edit):
    model, summary = apply(MODEL, edit, RAW_KCS_OF)
    return model.labels(), {kc.name: set(kc.raw_kcs) for kc in model.kcs.values()}, summary


def test_merge():
    assert after(edits.Merge((1, 0), "Both")) == (
        {1: ("Both",), 2: ("Both",), 3: ("Both",)},
        {"Both": {10, 11, 20, 21, 30, 31}},
        "Merged “Mean” into “Both”",
    )


def test_a_split_takes_its_raw_kcs_and_its_place_as_the_main_kc():
    assert after(edits.Split(0, (2,), "Median")) == (
        {1: ("Mean",), 2: ("Median", "Spread"), 3: ("Spread",)},
        {"Mean": {10, 11}, "Median": {20}, "Spread": {21, 30, 31}},
        "Split 1 item off “Mean” as “Median”",
    )


def test_an_item_stays_in_a_kc_until_its_last_raw_kc_leaves():
    assert after(edits.MoveRawKCs((10, 20), 1))[:2] == (
        {1: ("Mean", "Spread"), 2: ("Spread",), 3: ("Spread",)},
        {"Mean": {11}, "Spread": {10, 20, 21, 30, 31}},
    )


def test_a_kc_that_is_emptied_by_a_move_goes():
    labels, raw_kcs, _ = after(edits.MoveItems((1, 2), "Centre"))
    assert labels == {1: ("Centre",), 2: ("Centre",), 3: ("Spread",)}
    assert raw_kcs == {"Centre": {10, 11, 20, 21}, "Spread": {30, 31}}


def test_a_new_main_kc_leaves_an_items_other_kcs():
    model = KCModel.from_labels("Human", {1: "ab", 2: "ba", 3: "ac", 4: "a"})
    moved, _ = apply(model, edits.SetMainKC((1, 2, 3, 5), 2), dict.fromkeys(range(1, 6), frozenset()))
    assert moved.labels() == {1: ("c", "b"), 2: ("c", "a"), 3: ("c",), 4: ("a",), 5: ("c",)}


def test_a_new_kc_is_filed_with_most_of_its_items_and_can_be_refiled():
    kcs, topics = {0: KC("a", topic=7), 1: KC("b", topic=8)}, {7: Topic("Seven"), 8: Topic("Eight")}
    model = KCModel("Mine", "generated", kcs, {1: (0,), 2: (1,), 3: (1,)}, topics=topics)
    model, _ = apply(model, edits.Create("c", items=(1, 2, 3)), {})
    assert model.kcs[2].topic == 8
    model, summary = apply(model, edits.SetTopic(2, 7), {})
    assert (model.kcs[2].topic, summary) == (7, "Filed “c” under “Seven”")


def test_delete_leaves_an_item_without_a_kc():
    assert after(edits.Delete(0))[0] == {2: ("Spread",), 3: ("Spread",)}


def test_only_the_kcs_touched_are_marked_as_edited():
    model, _ = apply(MODEL, edits.Tag((4,), 1), RAW_KCS_OF)
    assert [kc.kept for kc in model.kcs.values()] == [False, True]


@pytest.mark.parametrize(
    ("edit", "reason"),
    [
        (edits.Rename(0, " Spread "), "already a KC named"),
        (edits.Rename(0, " "), "1 to 200 characters"),
        (edits.Create("a~~b"), "cannot hold ~~"),
        (edits.Merge((0, 0)), "at least two"),
        (edits.Split(0, (1, 2), "All"), "not all"),
        (edits.Tag((1,), 7), "no longer in this model"),
        (edits.Tag((9,), 0), "no item 9"),
    ],
)
def test_an_impossible_edit_gets_a_reason(edit, reason):
    with pytest.raises(KcdashError, match=reason):
        apply(MODEL, edit, RAW_KCS_OF)
