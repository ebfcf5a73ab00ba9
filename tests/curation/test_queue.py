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


def test_a_small_class_gets_no_suggestions_in_the_queue(sample, monkeypatch):
    def suggested():
        return [one for one in sample.review("Topics").concerns(with_hints=True) if "Suggested" in one.kind]

    assert sample.review("Topics").suggestions() and not suggested()
    monkeypatch.setattr("kcdash.curation.review.answers_can_guide", lambda store: True)
    fixes = [concern.fix for concern in suggested()]
    assert fixes and all(
        sample.studio("Topics").apply(*fix).tags != sample.model("Topics").tags for fix in fixes
    )
