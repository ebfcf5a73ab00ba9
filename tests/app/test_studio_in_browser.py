"""Editing on the KCs and Questions pages: the map, the lists and the open KC."""

import csv

import lxml.etree
import numpy as np
import pytest
from PIL import Image

from tests.app.grid_actions import click_kc, click_row, kc_rows, tick
from tests.app.map_actions import dots, labels, lasso, map_of, open_on_map
from tests.support.browser import address, choose, export, press, running_app, settle

pytestmark = pytest.mark.browser


def open_name(page):
    return page.locator("h3").last.text_content().replace("\u2060", "")


def test_a_lasso_a_merge_and_an_undo_outlast_a_restart(sample, page, tmp_path):
    first, atlas = sample.model("Generated"), sample.atlas()
    points = atlas.drawn(first)
    with running_app(sample.path.parent) as (url, _):
        page.goto(f"{url}/kcs")
        settle(page)
        rows = points.index[lasso(page)]
        target = next(kc for kc in first.kcs if kc not in {*points.kc[rows]})
        choose(page, "Move them to", first.kcs[target].name)
        press(page, "Move")
        moved = sample.model("Generated")
        assert atlas.drawn(moved).kc.equals(points.kc.mask(points.index.isin(rows), target))

        other = next(kc.name for kc in moved.kcs.values() if kc.name != open_name(page))
        page.get_by_test_id("stPopoverButton").filter(has_text="Merge").click()
        choose(page, "KC to take in", other)
        press(page, "Merge KCs")
        assert len(sample.model("Generated").kcs) == len(moved.kcs) - 1
        press(page, "Undo")

    with running_app(sample.path.parent) as (url, _):
        page.goto(f"{url}/kcs")
        page.get_by_test_id("stPopoverButton").filter(has_text="History").click()
        entries = page.get_by_test_id("stPopoverBody").get_by_role("listitem")
        entries.first.wait_for()
        move, merge = entries.all_inner_texts()
        assert move.startswith("Moved") and "undone" not in move
        assert merge.startswith("Merged") and "undone" in merge
        page.keyboard.press("Escape")
        with export(page, "Table of questions and KCs", tmp_path / "kcs.csv").open(
            encoding="utf-8-sig"
        ) as file:
            exported = [row["KC"] for row in csv.DictReader(file)]
    assert sorted(exported) == sorted(name for names in moved.labels().values() for name in names)


def test_choosing_in_the_map_the_list_or_the_open_kc_shows_in_the_others(app, page):
    def shown():
        settle(page)
        (listed,) = (name.removeprefix("▶ ") for name in kc_rows(page) if name.startswith("▶ "))
        assert open_on_map(page) == listed == open_name(page)
        return listed

    course = app.add_sample()
    model = course.working("Generated").resize(8)
    app.open(page, "kcs", course)
    first = shown()
    kc, name = next(label for label in labels(page).items() if label[1] != first)
    for _ in range(2):  # the same cell can be clicked again
        map_of(page).locator(f'[data-kc="{kc}"]').click()
        assert shown() == name
        click_kc(page, first)
        assert shown() == first
    press(page, "Approve")  # which opens the next
    assert shown() != first and f"✓ {first}" in kc_rows(page)
    page.go_back()
    settle(page)
    assert model.kcs[int(address(page)["kc"])].name == open_on_map(page) == first


def test_the_map_holds_still_shows_questions_and_can_be_downloaded(app, page):
    course = app.add_sample()
    app.open(page, "kcs", course)
    before = dots(page)
    page.get_by_role("slider").press("ArrowLeft")
    settle(page)
    assert dots(page) == pytest.approx(before, abs=1)

    points = course.atlas().drawn(course.model("Generated"))
    loneliest = np.sort(np.linalg.norm(before[:, None] - before, axis=2))[:, 1].argmax()
    map_of(page).hover(position=dict(zip("xy", before[loneliest], strict=True)))
    assert points.asks.iloc[loneliest][:40] in page.locator(".map .tip").text_content()

    page.get_by_role("textbox", name="Find questions").fill("MEDIAN")
    page.keyboard.press("Enter")
    settle(page)
    assert map_of(page).locator("circle[opacity='1']").count() == points.asks.str.contains("(?i)median").sum()
    for colouring in ("Topics", "Unit", "Error rate"):
        choose(page, "Colour by", colouring)
        settle(page)
        assert len(dots(page)) == len(before)

    files = {}
    for kind in ("SVG", "PNG"):
        with page.expect_download() as download:
            page.get_by_role("button", name=kind).click()
        files[kind] = download.value.path()
    texts = [" ".join(text.itertext()) for text in lxml.etree.parse(files["SVG"]).iter("{*}text")]
    assert "Under 20%" in texts and len({*labels(page).values()} & {*texts}) > 5
    assert Image.open(files["PNG"]).width > 3000


def test_quick_ticks_act_on_the_rows_that_were_ticked(app, page):
    course = app.add_sample()
    names = {kc.name for kc in course.working("Generated").resize(10).kcs.values()}
    app.open(page, "kcs", course)
    for _ in range(2):  # the second time, other KCs stand in those rows
        rows = [(row, name) for row, name in enumerate(kc_rows(page)) if name in names][:3]
        tick(page, [row for row, _ in rows])
        press(page, "Delete ticked")
        names -= {name for _, name in rows}
        assert {kc.name for kc in course.model("Generated").kcs.values()} == names
        assert page.get_by_role("button", name="Delete ticked").count() == 0

    app.open(page, "questions", course)
    tick(page, range(5))
    choose(page, "ticked question", target := min(names))
    before = course.model("Generated").labels()
    press(page, "Move to it")
    after, items = course.model("Generated").labels(), course.items().index
    assert [after[item][0] for item in items[:5]] == [target] * 5
    assert [after.get(item) for item in items[5:]] == [before.get(item) for item in items[5:]]
    click_row(page, 5, x=600)
    settle(page)
    assert address(page)["item"] == str(items[5])


def test_a_click_anywhere_on_a_row_of_insights_opens_it(app, page):
    course = app.add_sample()
    names = course.insights("Topics").kcs().sort_values(["rank", "mastery"], kind="stable").kc.tolist()
    app.open(page, "insights", course, model="Topics", view="KCs")
    for row, x in ((2, 300), (1, 16), (2, 300), (0, 700)):
        click_row(page, row, x)
        settle(page)
        assert open_name(page) == names[row]
