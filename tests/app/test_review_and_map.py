import pytest

from kcdash.curation import edits
from kcdash.domain.kc_model import KCModel
from kcdash.errors import KcdashError
from kcdash.ui.review.concerns import PAGE_SIZE
from kcdash.ui.widgets import editing
from tests.app.map_actions import click_a_dot
from tests.support.browser import choose, settle
from tests.support.pages import labelled, opened, settled
from tests.support.wordy_course import SUBJECTS

OPACITIES = """() => [...new Set([...document.querySelectorAll('.scatterlayer .point')]
    .map(dot => dot.style.opacity))]"""


def test_the_queue_has_pages_and_a_filter(build):
    course = build.add(SUBJECTS * 2)
    course.add_model(KCModel.from_labels("Codes", {item: [f"c{item}"] for item in course.items().index}))
    queue = course.review("Codes").queue()
    assert len(queue) > 2 * PAGE_SIZE
    app = opened("review", course, **{"queue-kind": "Weak name", "queue-page-Weak name": 2})
    assert any(caption.value.startswith("9 to 12 of 12 things") for caption in app.caption)
    labelled(app.text_input, "A better name").set_value("Tides")
    assert any(caption.value.startswith("9 to 11 of 11 things") for caption in settled(app, course).caption)


def test_the_table_of_kcs_agrees_with_the_responses(build):
    course = build.with_students()
    model = course.studio(course.default_model()).apply(edits.Create("Empty"))
    rows, log = course.review(model).kc_table(), build.simulated.responses
    for kc, items in model.items_of.items():
        problems = {int(problem[1:]) for problem in course.items().problem[list(items)]}
        wrong = [1 - right for item, right in zip(log.item, log.correct, strict=True) if item in problems]
        assert rows.questions[kc] == len(items)
        assert rows.error_rate[kc] == pytest.approx(
            sum(map(int, wrong)) / len(wrong) if wrong else float("nan"), nan_ok=True
        )


def test_the_papers_method_starts_afresh_and_its_k_is_not_shaped(build):
    course = build.with_students()
    studio = course.studio(course.default_model())
    edited = studio.apply(edits.Rename(min(studio.model.kcs), "Mine"))
    course.clusters.configure(method="paper")
    course.clusters.prepare()
    k = course.clusters.silhouette_ks()["silhouette"]
    saved = course.preview(k, edited.name).save("As in the paper")
    assert not saved.shaped and saved.recipe["k_choice"] == "silhouette"
    assert saved.kcs == course.clusters.generate("silhouette", "Direct").kcs
    assert course.preview(k - 1, edited.name).save("By eye").shaped


def test_a_move_with_nothing_chosen_asks_for_a_kc():
    with pytest.raises(KcdashError, match="Choose a KC"):
        editing.Editor(None, KCModel.from_labels("M", {}), None).picked("nothing")


def test_search_leaves_the_units_name_to_its_filter(sample):
    unit = sample.items().unit.iloc[0]
    assert len(sample.content.find_items(unit)) < len(sample.content.find_items(unit=unit))


@pytest.mark.browser
def test_a_click_under_a_human_models_colours_opens_its_kc_and_dims_nothing(app, page):
    course = app.add_sample()
    human = course.model("Topics")
    kcs = course.atlas().kc_of_points(human)
    app.open(page, "clusters", course, model="Generated")
    choose(page, "Colour by", "Human KC: Topics")
    settle(page)
    before = page.evaluate(OPACITIES)
    row = click_a_dot(page, kcs >= 0)
    page.get_by_text("Close the selection").wait_for()
    settle(page)
    assert page.locator("h3").last.inner_text() == human.kcs[kcs[row]].name
    assert page.evaluate(OPACITIES) == before
