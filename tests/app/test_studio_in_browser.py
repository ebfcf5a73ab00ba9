import csv
import re

import numpy as np
import pytest

from kcdash.ui.widgets.standing import sentence
from tests.app.grid_actions import kc_names
from tests.app.map_actions import DOTS_ON_SCREEN, click_a_dot, lasso_two_clusters
from tests.support.browser import choose, export, go_to, press, running_app, settle

pytestmark = pytest.mark.browser


def shows_the_score_of(page, studio):
    line = sentence(studio.effect(), shaped=studio.model.shaped)
    return re.sub(r":\w+\[\*\*|\*\*]", "", line) in page.get_by_test_id("stMain").inner_text()


def holders(model):
    return {raw_kc: kc_id for kc_id, kc in model.kcs.items() for raw_kc in kc.raw_kcs}


def test_lasso_merge_undo_restart_export(sample, page, tmp_path):
    first, atlas = sample.model("Generated"), sample.atlas()
    kcs = atlas.kc_of_points(first)
    with running_app(sample.path.parent) as (url, _):
        page.goto(f"{url}/clusters")
        settle(page)
        rows = lasso_two_clusters(page, kcs)
        target = next(kc for kc in kcs.tolist() if kc not in [*kcs[rows], -1])
        choose(page, "Move these raw KCs to", first.kcs[target].name)
        press(page, "Move")
        moved = sample.model("Generated edited")
        assert holders(moved) == holders(first) | dict.fromkeys(atlas.points.raw_kc.iloc[rows], target)
        assert shows_the_score_of(page, sample.studio(moved.name))

        go_to(page, "Review")
        page.get_by_role("tab", name="KCs", exact=True).click()
        settle(page)
        opened = page.locator("h3").last.inner_text()
        names = sorted(kc.name for kc in moved.kcs.values() if kc.name != opened)
        page.get_by_test_id("stPopoverButton").filter(has_text="Merge").click()
        choose(page, "KC to take in", names[-1])
        press(page, "Merge KCs")
        assert len(sample.model(moved.name).kcs) == len(moved.kcs) - 1
        assert shows_the_score_of(page, sample.studio(moved.name))
        press(page, "Undo")
        assert shows_the_score_of(page, sample.studio(moved.name))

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
        shown = kc_names(page)
        with export(page, "Table of items and KCs", tmp_path / "kcs.csv").open(encoding="utf-8-sig") as file:
            exported = [row["KC"] for row in csv.DictReader(file)]
    assert len(shown) >= 10
    assert {*shown} <= {*exported}
    assert sorted(exported) == sorted(name for labels in moved.labels().values() for name in labels)


def test_a_click_opens_a_kc_and_an_edit_saves_the_preview(app, page):
    sample = app.add_sample()
    app.open(page, "clusters", sample)
    before = sorted(page.evaluate(DOTS_ON_SCREEN))
    page.get_by_role("slider").press("ArrowLeft")
    settle(page)
    dots = np.array(sorted(page.evaluate(DOTS_ON_SCREEN)))
    assert dots == pytest.approx(np.array(before), abs=4)

    preview = sample.clusters.model_at(len(sample.model("Generated").kcs) - 1)
    kcs = sample.atlas().kc_of_points(preview)
    row = click_a_dot(page, kcs >= 0)
    press(page, "Approve")
    approved = [kc.name for kc in sample.model("Generated 2 edited").kcs.values() if kc.approved]
    assert approved == [preview.kcs[kcs[row]].name]
