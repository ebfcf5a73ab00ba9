"""Reviewing a model in the grid of KCs and the grid of items."""

import csv

import pytest
from playwright.sync_api import expect

from kcdash.curation import edits
from tests.app.grid_actions import click_cell, click_kc, kc_names, type_in_kc
from tests.support.browser import choose, export, go_to, press, settle

pytestmark = pytest.mark.browser

MOST_CLICKS = 60
COUNT_CLICKS = "addEventListener('pointerdown', () => window.clicks = (window.clicks ?? 0) + 1, true)"


def open_grid(page):
    page.get_by_role("tab", name="KCs", exact=True).click()
    settle(page)


def test_a_whole_review_takes_few_clicks(app, page, tmp_path):
    course = app.add_sample()
    draft = course.clusters.generate(20, "Draft")
    expected = {item: list(names) for item, names in draft.labels().items()}

    def relabel(old, new):
        for item, names in expected.items():
            expected[item] = list(dict.fromkeys(new if name == old else name for name in names))

    page.add_init_script(COUNT_CLICKS)
    app.open(page, "review", course, model="Draft")
    open_grid(page)
    for row, old in enumerate(kc_names(page)[:10]):
        type_in_kc(page, row, "name", f"Skill {row}")
        relabel(old, f"Skill {row}")
    for row in range(3):
        pair = kc_names(page)[row : row + 2]
        for at in (row, row + 1):
            click_kc(page, at, "tick")
        page.get_by_text("2 KCs ticked").wait_for()
        press(page, "Merge ticked")
        (kept,) = {*pair} & {*kc_names(page)}
        relabel(*{*pair} - {kept}, kept)

    go_to(page, "Items")
    for row in range(10):
        click_cell(page, row, 16)
    choose(page, "KC for 10 ticked items", "Skill 9")
    press(page, "Move to it")
    for item in course.items().index[:10]:
        expected[item] = list(dict.fromkeys(["Skill 9", *expected[item][1:]]))

    go_to(page, "Review")
    open_grid(page)
    page.get_by_role("button", name="Approve all").click()
    page.get_by_role("button", name="All approved").wait_for()
    with export(page, "Table of items and KCs", tmp_path / "kcs.csv").open(encoding="utf-8-sig") as file:
        exported = [(row["Problem Name"], row["Step Name"], row["KC"]) for row in csv.DictReader(file)]

    assert 30 < page.evaluate("window.clicks") <= MOST_CLICKS
    items = course.items()
    assert sorted(exported) == sorted(
        (items.problem[item], items.step[item], name) for item, names in expected.items() for name in names
    )
    studio = course.studio("Draft edited")
    assert all(kc.approved for kc in studio.model.kcs.values())
    assert len(studio.history) == 10 + 3 + 1 + 1


def test_the_grid_follows_undo_and_refuses_a_stale_tab(app, page):
    course = app.add_sample()
    app.open(page, "review", course, model="Generated")
    open_grid(page)
    first, second, *_ = kc_names(page)
    type_in_kc(page, 0, "name", "Mine")
    press(page, "Undo")
    assert kc_names(page)[0] == first
    type_in_kc(page, 0, "name", second)
    expect(page.get_by_role("alert").filter(has_text="already a KC named")).to_be_visible(timeout=20_000)
    assert kc_names(page)[0] == first

    type_in_kc(page, 1, "description", "From this tab.")
    studio = course.studio("Generated edited")
    kc = next(kc_id for kc_id, kc in studio.model.kcs.items() if kc.name == second)
    elsewhere = studio.apply(edits.Describe(kc, "From elsewhere."))
    type_in_kc(page, 0, "name", "Too late")
    expect(page.get_by_role("alert").filter(has_text="another tab")).to_be_visible(timeout=20_000)
    assert course.model(elsewhere.name) == elsewhere

    click_kc(page, 1, "open")
    page.locator("h3", has_text=second).wait_for()
    press(page, "Approve")
    expect(page.locator("h3", has_text=second)).to_be_visible(timeout=20_000)
    page.get_by_role("button", name="Next").first.click()
    page.locator("h3", has_text=kc_names(page)[2]).wait_for()
    saved = course.model(elsewhere.name).kcs[kc]
    assert (saved.approved, saved.description) == (True, "From elsewhere.")
