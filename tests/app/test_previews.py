"""A preview is what the slider shows, and never takes a saved model's place unasked."""

import json

import pytest

from kcdash.curation import edits
from kcdash.domain.kc_model import KCModel
from kcdash.ui.text import chart_text
from tests.app.map_actions import click_a_dot, lasso_two_clusters
from tests.support.browser import choose, chosen, drawn, press, settle

pytestmark = pytest.mark.browser

# The app's messages arrive late and in order, as they do from a busy machine.
LAG = """
    const NativeSocket = WebSocket;
    window.WebSocket = class extends NativeSocket {
        addEventListener(type, listener, ...rest) {
            const late = event => setTimeout(() => listener(event), 700);
            super.addEventListener(type, type === "message" ? late : listener, ...rest);
        }
    };
"""
HOVERS = """() => document.querySelector('.js-plotly-plot').data
    .flatMap(trace => (trace.customdata ?? []).map((row, place) => [row, trace.hovertext[place]]))"""


def approve_one(course, name):
    studio = course.studio(name)
    return studio.apply(edits.Approve(min(studio.model.kcs)))


def test_the_slider_and_a_saved_model_hold_while_a_job_runs(app, page):
    def wait_for_several_polls():
        page.wait_for_timeout(2000)
        drawn(page)

    course = app.add_sample()
    k = len(course.model("Generated").kcs)
    course.clusters.generate(k + 6, "Finer")
    hold = course.path.with_suffix(".hold")
    hold.touch()
    page.add_init_script(LAG)
    app.open(page, "clusters", course, wait=drawn, model="Finer")
    slider, name = page.get_by_role("slider"), page.get_by_role("textbox", name="Save this preview as")
    page.get_by_text("Held open").first.wait_for()

    choose(page, "KC model", "Generated")
    wait_for_several_polls()
    page.get_by_text("Lasso", exact=True).click()  # any click redraws the page
    wait_for_several_polls()
    assert name.count() == 0
    assert (chosen(page, "KC model"), slider.input_value()) == ("Generated", str(k))

    slider.press("ArrowRight")
    name.fill("Mine")
    slider.press("ArrowRight")
    page.wait_for_timeout(300)  # the slider has reported, but the page is not yet redrawn
    page.get_by_role("button", name="Save model").click()
    wait_for_several_polls()
    assert page.get_by_text("Held open").count()
    hold.unlink()
    wait_for_several_polls()
    assert len(course.model("Mine").kcs) == k + 2
    assert name.count() == 0
    assert (chosen(page, "KC model"), slider.input_value()) == ("Mine", str(k + 2))


def test_approving_on_a_preview_leaves_the_edited_model_alone(app, page):
    course = app.add_sample()
    edited = approve_one(course, "Topics")
    app.open(page, "clusters", course, model=edited.name)
    page.get_by_role("slider").press("ArrowRight")
    settle(page)
    preview = course.preview(int(page.get_by_role("slider").input_value()), edited.name).model
    kcs = course.atlas().kc_of_points(preview)
    row = click_a_dot(page, [kc in preview.kcs and not preview.kcs[kc].approved for kc in kcs])
    press(page, "Approve")
    assert course.model(edited.name) == edited
    new = course.model(chosen(page, "KC model"))
    assert new.tags == preview.tags and new.kcs[kcs[row]].approved


def test_saving_after_a_change_of_method_makes_a_new_model(app, page):
    course = app.add_sample()
    edited = approve_one(course, "Generated")
    app.open(page, "clusters", course, model=edited.name)
    course.path.with_suffix(".hold").write_text("map")  # spares the test UMAP
    page.get_by_text("Method", exact=True).click()
    page.get_by_text("The paper: k-means").click()
    page.get_by_text("Held open").wait_for()
    page.get_by_role("slider").press("ArrowRight")
    page.get_by_role("button", name="Save model").click()
    page.get_by_role("button", name="Undo").wait_for()
    assert course.model(edited.name) == edited
    assert course.model(chosen(page, "KC model")).recipe["method"] == "paper"


def test_a_lasso_move_on_a_human_model_keeps_the_other_kcs(app, page):
    course = app.add_sample()
    labels = {item: [*names[:1], "Reading"] for item, names in course.model("Topics").labels().items()}
    human = course.add_model(KCModel.from_labels("Two each", labels))
    app.open(page, "clusters", course, model=human.name)
    choose(page, "KC model", human.name)
    rows = lasso_two_clusters(page, course.atlas().kc_of_points(human))
    target = max(names[0] for names in labels.values())
    choose(page, "Move their", target)
    press(page, "Move")
    moved = dict.fromkeys(course.atlas().items_of(rows), (target, "Reading"))
    assert course.model("Two each edited").labels() == human.labels() | moved


def test_after_a_new_extraction_the_dots_keep_their_kcs(app, page, tmp_path):
    course = app.add_sample()
    lines = [
        json.dumps({"id": question, "knowledge_components": [{"name": raw.name, "description": "Anew."}]})
        for question, (raw, *_) in list(course.extraction.raw_kcs().items())
    ]
    (tmp_path / "raw.jsonl").write_text("\n".join(lines))
    course.extraction.import_file(tmp_path / "raw.jsonl")
    course.clusters.prepare()
    course.path.with_suffix(".hold").touch()  # spares the test UMAP
    app.open(page, "clusters", course, wait=drawn, model="Generated")
    page.locator(".js-plotly-plot .point").first.wait_for()
    hovers = dict(page.evaluate(HOVERS))
    labels, points = course.model("Generated").labels(), course.atlas().points
    active = points[points.set_aside == ""]
    assert len(active) > 100
    for row, item in active["item"].items():
        assert hovers[row].endswith(f"In: {chart_text(labels[item][0], longest=60)}")
