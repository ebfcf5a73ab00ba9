from dataclasses import replace

import pytest

from kcdash.curation import edits
from kcdash.digest import digest
from kcdash.domain.kc_model import KCModel
from kcdash.store import settings
from tests.support.wordy_course import SUBJECTS


@pytest.fixture
def twins(build):
    """Two equal models, whose first KC has a weak name."""
    course = build.add(SUBJECTS[:2] * 4)
    labels = {item: ["Acids" if item % 2 else "KC 1"] for item in course.items().index}
    for name in ("One", "Two"):
        course.add_model(KCModel.from_labels(name, labels))
    return course


def weak(course, model):
    return [concern for concern in course.review(model).queue() if concern.kind == "Weak name"]


def test_a_dismissal_stays_with_its_model_and_its_edited_copy(twins):
    (concern,) = weak(twins, "One")
    twins.review("One").dismissed.add(concern)
    assert not weak(twins, "One") and weak(twins, "Two")
    stranger = next(item for item in twins.items().index if item not in concern.items)
    studio = twins.studio("One")
    grown = studio.apply(edits.Tag((stranger,), concern.kc))
    assert not weak(twins, grown.name)
    twins.review(grown.name).dismissed.bring_back([])
    assert weak(twins, grown.name) and not weak(twins, "One")


def test_a_deleted_model_leaves_no_dismissal_to_its_namesake(twins):
    studio = twins.studio("One")
    model = studio.apply(edits.Create("Spare"))
    twins.review(model.name).dismissed.add(*weak(twins, model.name))
    studio.delete()
    assert weak(twins, twins.add_model(replace(model, parent=None)).name)


def test_bringing_back_leaves_suggestions_alone_that_an_earlier_format_rejected(twins):
    (concern,) = weak(twins, "One")
    settings.save(twins.store, "dismissed", [digest(concern.kind, sorted(concern.items)), "old suggestion"])
    dismissed = twins.review("One").dismissed
    assert not weak(twins, "One")
    dismissed.bring_back([concern])
    assert weak(twins, "One") and not weak(twins, "Two")
    assert dismissed.unwanted_keys() == {"old suggestion"}
