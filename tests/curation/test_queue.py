from dataclasses import replace

import pytest

from kcdash.curation import edits
from kcdash.domain.kc_model import KCModel
from tests.support.chatbot import converse
from tests.support.wordy_course import SUBJECTS


@pytest.fixture
def listed(build, subjects):
    course = build.add(subjects)
    converse(course.chatbot)
    return course, course.clusters.generate()


def kinds(course, model):
    return [concern.kind for concern in course.review(model).queue()]


def test_a_sound_model_has_an_empty_queue(listed):
    assert kinds(*listed) == []


def test_a_tag_that_disagrees_with_its_neighbours_is_queued_with_its_fix(listed):
    course, model = listed
    course.add_model(replace(model, name="Slipped", tags={**model.tags, 0: model.tags[1]}))
    [concern] = course.review("Slipped").queue()
    assert concern.reason.endswith(f"seems to test “Explain {SUBJECTS[0]}”, not “Explain {SUBJECTS[1]}”.")
    assert course.studio("Slipped").apply(*concern.fix).tags == model.tags


def test_the_queue_does_not_depend_on_the_clustering_method(listed):
    course, model = listed
    slipped = replace(model, tags={**model.tags, 0: model.tags[1]})
    before = course.review(slipped).queue()
    course.clusters.configure(method="paper")
    assert course.review(slipped).queue() == before != []


def test_only_spelling_makes_two_kcs_one_and_an_approved_kc_is_left_alone(listed):
    course, _ = listed
    names = ["DROP TABLE", "acid_tests", "Acid test", "KC 7", "Multiple choice format", "Only one"]
    labels = {item: [names[item % 5], *["DELETE"] * (item % 5 == 0)] for item in range(47)} | {47: names[5:]}
    course.add_model(model := KCModel.from_labels("Theirs", labels))
    assert sorted(kinds(course, "Theirs")) == ["Format only", "Near-duplicate", "Weak name"]
    assert kinds(course, course.studio("Theirs").apply(*map(edits.Approve, model.kcs))) == []


def test_a_small_class_gets_no_suggestions_in_the_queue(build, monkeypatch):
    course = build.with_students()
    planted = course.model("Planted").labels()
    course.add_model(
        KCModel.from_labels("Lumped", {item: [max(kcs[0], planted[1][0])] for item, kcs in planted.items()})
    )
    assert not any(kind.startswith("Suggested") for kind in kinds(course, "Lumped"))
    monkeypatch.setattr("kcdash.curation.review.answers_can_guide", lambda store: True)
    [split, *_] = (
        one for one in course.review("Lumped").concerns(with_hints=True) if one.kind == "Suggested split"
    )
    assert len(course.studio("Lumped").apply(*split.fix).kcs) == len(course.model("Lumped").kcs) + 1
