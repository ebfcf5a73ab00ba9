"""The names on the map of a real course, as Chromium lays them out."""

from itertools import combinations

import pytest

from kcdash.content.ocr import PictureReader
from tests.app.map_actions import kcs_shown, labels, map_of
from tests.support.browser import settle

pytestmark = pytest.mark.browser

BOXES = "nodes => nodes.map(node => [node.textContent, node.getBoundingClientRect().toJSON()])"
SLACK = 1  # pixel: a line's box is taller than its letters


def overlap(one, other):
    across = min(one["right"], other["right"]) - max(one["left"], other["left"])
    down = min(one["bottom"], other["bottom"]) - max(one["top"], other["top"])
    return min(across, down) > SLACK


def check_labels(page, model):
    shown = 0
    for selector, groups in (("[data-kc]", model.kcs), ("[data-topic]", model.topics)):
        for key, words in labels(page, selector).items():
            assert "".join(words.split()) == "".join(groups[key].name.split())
            shown += 1
    assert shown >= min(len(model.topics) or len(model.kcs), 5)
    boxes = page.locator(".map text, .map .tools").evaluate_all(BOXES)
    assert [(a, b) for (a, one), (b, other) in combinations(boxes, 2) if overlap(one, other)] == []
    ((_, frame),) = map_of(page).evaluate_all(BOXES)
    for words, box in boxes:
        assert frame["left"] <= box["left"] and box["right"] <= frame["right"], words
        assert frame["top"] - SLACK <= box["top"] and box["bottom"] <= frame["bottom"] + SLACK, words


def read_pictures_as_their_kcs(course, monkeypatch):
    """Reading them for real would take minutes, so each says what the experts call its question."""
    kcs, questions, words = course.model("Experts").labels(), course.content.questions(), {}
    for item, key in course.items().question.items():
        for part in questions[key].parts():
            if part.media:
                words[course.content.media(part.media)] = f"{'. '.join(kcs.get(item, ()))}, exercise {item}"
    monkeypatch.setattr(PictureReader, "read", lambda _, data: words.get(data, ""))
    course.pictures.read()


@pytest.mark.parametrize("name", ["databases", "pictures", "algebra"])
def test_no_name_is_cut_off_or_overlaps_another(app, page, course, reference, name, monkeypatch):
    if name == "pictures":
        course.import_files(sorted((reference / name).glob("*.zip")))
        read_pictures_as_their_kcs(course, monkeypatch)
    else:
        course.import_files(list((reference / name).glob("questions.*")))
    course = app.add(course)
    page.set_viewport_size({"width": 1280, "height": 900})
    app.open(page, "kcs", course)
    map_of(page)
    usual = len(course.model("My KCs").kcs)
    for k in (usual, usual // 3, usual * 3):
        model = course.working("My KCs").resize(k)
        page.reload()
        settle(page)
        assert kcs_shown(page) == k
        check_labels(page, model)
        for zoom in ("Zoom out", "Zoom in", "Zoom in"):
            page.get_by_role("button", name=zoom).click()
            check_labels(page, model)
