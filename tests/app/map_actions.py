"""Reading the map of KCs, and drawing on it."""

import numpy as np

from tests.support.browser import settle

LABELS = """texts => texts.map(text =>
    [text.dataset.kc ?? text.dataset.topic, [...text.children].map(line => line.textContent).join(" ")])"""


def map_of(page):
    """Its script loads after the page has settled."""
    svg = page.locator(".map > svg")
    svg.locator("circle").first.wait_for(state="attached")
    return svg


def kcs_shown(page):
    return int(page.locator("strong", has_text="knowledge components").inner_text().split()[0])


def labels(page, selector="[data-kc]"):
    """The names on the map, by id."""
    return {int(key): name for key, name in map_of(page).locator(selector).evaluate_all(LABELS)}


def open_on_map(page):
    (name,) = labels(page, "[text-decoration=underline]").values()
    return name


def dots(page):
    """Where each is, in pixels from the map's corner."""
    centres = "dots => dots.map(dot => [dot.cx.baseVal.value, dot.cy.baseVal.value])"
    return np.array(map_of(page).locator("circle").evaluate_all(centres))


def lasso(page):
    """Draw around the dots on the far left, and give their numbers."""
    across = dots(page)[:, 0]
    ordered = np.sort(across)[5:25]
    edge = ordered[np.diff(ordered).argmax() :][:2].mean()
    page.get_by_role("button", name="Select", exact=True).click()
    box = map_of(page).bounding_box()
    page.mouse.move(box["x"] + 2, box["y"] + 2)
    page.mouse.down()
    for x, y in ((edge, 2), (edge, box["height"] - 2), (2, box["height"] - 2)):
        page.mouse.move(box["x"] + x, box["y"] + y)
    page.mouse.up()
    settle(page)
    return np.flatnonzero(across < edge)
