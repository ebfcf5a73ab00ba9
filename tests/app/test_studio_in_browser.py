import csv
import re

import numpy as np
import pytest

from tests.support.browser import choose, export, first_table, go_to, press, running_app, settle

pytestmark = pytest.mark.browser

DOTS_ON_SCREEN = """() => {
    const plot = document.querySelector('.js-plotly-plot');
    return [...plot.querySelectorAll('.scatterlayer .trace')].flatMap((trace, index) =>
        [...trace.querySelectorAll('.point')].map((dot, place) => {
            const box = dot.getBoundingClientRect();
            return [plot.data[index].customdata[place], box.x + box.width / 2, box.y + box.height / 2];
        }));
}"""


def lasso_two_clusters(page, kcs):
    """Draw a square around dots of at least two KCs, clear of every other dot. Returns their rows."""
    dots = np.array(page.evaluate(DOTS_ON_SCREEN))
    rows, places = dots[:, 0].astype(int), dots[:, 1:]
    for centre in places[np.argsort(np.abs(places - places.mean(axis=0)).max(axis=1))]:
        reach = np.abs(places - centre).max(axis=1)
        for half in range(20, 70, 3):
            if len(set(kcs[rows[reach < half]]) - {-1}) > 1 and np.abs(reach - half).min() > 3:
                page.mouse.move(*(centre - half))
                page.mouse.down()
                for corner in ((1, -1), (1, 1), (-1, 1), (-1, -1)):
                    page.mouse.move(*(centre + half * np.array(corner)), steps=8)
                page.mouse.up()
                return rows[reach < half]
    raise AssertionError("no two clusters lie close together")


def score(page):
    return re.search(
        r"unseen questions: (\d\.\d+)", page.get_by_text("Error on unseen questions:").inner_text()
    )[1]


def holders(model):
    return {raw_kc: kc_id for kc_id, kc in model.kcs.items() for raw_kc in kc.raw_kcs}


def test_lasso_merge_undo_restart_export(sample, page, tmp_path):
    first, atlas = sample.model("Generated"), sample.atlas()
    kcs = atlas.kc_of_points(first)
    with running_app(sample.path.parent) as (url, _):
        page.goto(f"{url}/clusters")
        settle(page)
        page.get_by_text("Lasso", exact=True).click()
        settle(page)
        rows = lasso_two_clusters(page, kcs)
        target = next(kc for kc in kcs.tolist() if kc not in [*kcs[rows], -1])
        choose(page, "Move these raw KCs to", first.kcs[target].name)
        press(page, "Move")
        moved = sample.model("Generated edited")
        assert holders(moved) == holders(first) | dict.fromkeys(atlas.points.raw_kc.iloc[rows], target)
        after_move = score(page)

        go_to(page, "Review")
        page.get_by_role("tab", name="KCs", exact=True).click()
        settle(page)
        names = sorted((kc.name for kc in moved.kcs.values()), key=str.casefold)
        page.get_by_test_id("stPopoverButton").filter(has_text="Merge").click()
        choose(page, "KC to take in", names[-1])
        press(page, "Merge KCs")
        assert len(sample.model(moved.name).kcs) == len(moved.kcs) - 1
        assert score(page) != after_move
        press(page, "Undo")
        assert score(page) == after_move

    with running_app(sample.path.parent) as (url, _):
        page.goto(f"{url}/review")
        page.get_by_test_id("stPopoverButton").filter(has_text="History").click()
        entries = page.get_by_test_id("stPopoverBody").get_by_role("listitem")
        entries.first.wait_for()
        move, merge = entries.all_inner_texts()
        assert move.startswith(f"Moved {len(rows)} raw KCs") and "undone" not in move
        assert merge.startswith("Merged") and "undone" in merge
        page.keyboard.press("Escape")
        page.get_by_role("tab", name="KCs", exact=True).click()
        settle(page)
        shown = first_table(page)
        with export(page, "Table of items and KCs", tmp_path / "kcs.csv").open(encoding="utf-8-sig") as file:
            exported = [row["KC"] for row in csv.DictReader(file)]
    assert len(shown) >= 10
    assert shown == {name: exported.count(name) for name in shown}
    assert sorted(exported) == sorted(name for labels in moved.labels().values() for name in labels)


def test_a_click_opens_a_kc_and_an_edit_saves_the_preview(sample, page):
    with running_app(sample.path.parent) as (url, _):
        page.goto(f"{url}/clusters")
        settle(page)
        before = sorted(page.evaluate(DOTS_ON_SCREEN))
        page.get_by_role("slider").press("ArrowLeft")
        settle(page)
        dots = np.array(sorted(page.evaluate(DOTS_ON_SCREEN)))
        assert dots == pytest.approx(np.array(before), abs=4)

        preview = sample.clusters.model_at(len(sample.model("Generated").kcs) - 1)
        kcs = sample.atlas().kc_of_points(preview)
        gaps = np.sort(np.linalg.norm(dots[:, None, 1:] - dots[:, 1:], axis=2))[:, 1]
        row = (gaps * (kcs >= 0)).argmax()
        page.mouse.move(*dots[row, 1:], steps=3)
        page.locator(".hovertext", has_text=sample.atlas().points.name[row]).wait_for()
        page.mouse.click(*dots[row, 1:])
        press(page, "Approve")
    approved = [kc.name for kc in sample.model("Generated 2 edited").kcs.values() if kc.approved]
    assert approved == [preview.kcs[kcs[row]].name]
