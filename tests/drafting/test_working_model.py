"""The one model that the app changes: the slider, a list and edits from several tabs."""

import pytest

from kcdash import KcdashError
from kcdash.curation import edits
from kcdash.domain.kc_model import KCModel
from tests.support.chatbot import converse

NAME = "My KCs"


@pytest.fixture
def drafted(build, subjects):
    course = build.add(subjects)
    course.prepare_kcs()
    course.first_draft()
    return course


def test_the_slider_a_list_and_an_edit_are_each_one_step_of_one_model(drafted):
    working = drafted.working(NAME)
    steps = [working.model, working.resize(9)]
    converse(drafted.chatbot)
    steps += [working.take_list(), working.apply(edits.Rename(0, "Mine"))]
    assert (drafted.first_draft(), list(drafted.info()["models"])) == (None, [NAME])
    assert [(working.undo().kcs, working.model.tags) for _ in range(3)] == [
        (one.kcs, one.tags) for one in steps[2::-1]
    ]


def test_the_sliders_number_is_what_you_get_and_a_chosen_topic_stays(drafted):
    converse(drafted.chatbot)
    working = drafted.working(NAME)
    model = working.take_list()
    other = next(topic for topic in model.topics if topic != model.kcs[0].topic)
    working.apply(edits.SetTopic(0, other), *map(edits.Approve, (1, 2, 3)))
    assert working.sizes()[0] == 5 and working.sizes()[-1] < 48
    for k in working.sizes():
        now = working.resize(k)
        assert (len(now.kcs), now.topics[now.kcs[0].topic]) == (k, model.topics[other])


def test_an_imported_model_is_never_changed_in_place(drafted):
    theirs = drafted.add_model(KCModel.from_labels("Theirs", {0: ["A"], 1: ["B"]}))
    first, second = drafted.working("Theirs"), drafted.working("Theirs")
    first.apply(edits.Rename(0, "C"))
    assert second.apply(edits.Rename(1, "D")).labels() == {0: ("C",), 1: ("D",)}
    assert (drafted.model("Theirs"), second.model.name) == (theirs, "Theirs edited")


def test_edits_from_two_tabs_are_both_kept_unless_they_clash(drafted):
    first, second, third, fourth = (drafted.working(NAME) for _ in range(4))
    spare = max(first.model.kcs.keys() - {*first.model.tags[1], *first.model.tags[2]})
    first.apply(edits.Rename(0, "First"), edits.Create("New one", items=(1,)), edits.Delete(spare))
    model = second.apply(edits.Approve(0), edits.Create("New two", items=(2,)))
    assert (model.kcs[0].name, model.kcs[0].approved) == ("First", True)
    assert (model.labels()[1][-1], model.labels()[2][-1]) == ("New one", "New two")
    with pytest.raises(KcdashError, match=r"another tab.*to “Third”"):
        third.apply(edits.Rename(0, "Third"))
    with pytest.raises(KcdashError, match=r"another tab.*Approved"):
        fourth.apply(edits.Approve(spare))
    assert drafted.model(NAME) == model


def test_a_double_click_makes_one_step(drafted):
    for action in (lambda tab: tab.apply(edits.Create("New")), lambda tab: tab.apply(edits.Delete(0))):
        for click in [drafted.working(NAME), drafted.working(NAME)]:
            action(click)
    for click in [drafted.working(NAME), drafted.working(NAME)]:
        click.undo()
    assert [entry.undone for entry in drafted.working(NAME).history] == [False, True]


def test_a_deleted_kcs_questions_need_tags_again(drafted):
    converse(drafted.chatbot)
    working = drafted.working(NAME)
    working.take_list()
    working.apply(edits.Delete(0))
    assert (working.need(), working.untagged()) == ("tags", 8)


def test_single_changes_of_a_table_can_be_left_out_and_ansi_loses_no_character(drafted, tmp_path):
    working, path = drafted.working(NAME), tmp_path / "table.csv"
    before = working.apply(edits.Rename(0, "Σ closure"), edits.Rename(1, "Two"), edits.Rename(2, "Three"))
    drafted.exports.write(NAME, "table", path)
    text = path.read_text("utf-8-sig").replace("Two", "Twö").replace("Three", "Drei")
    path.write_bytes(text.encode("cp1252", "replace"))
    table = working.edited_table(path, encoding="cp1252")
    assert [(change.kind, change.kc) for change in table.changes] == [("Renamed", "Twö"), ("Renamed", "Drei")]
    after = table.apply(leave_out=table.changes[1:])
    assert ([after.kcs[kc].name for kc in range(3)], after.tags, after.name) == (
        ["Σ closure", "Twö", "Three"],
        before.tags,
        NAME,
    )
