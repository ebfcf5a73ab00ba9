"""Clicking and lassoing on the map, with the mouse."""

import numpy as np

from tests.support.browser import settle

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
    page.get_by_text("Lasso", exact=True).click()
    settle(page)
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


def click_a_dot(page, wanted):
    """Click the loneliest dot of those whose row is true in `wanted`. Returns its row."""
    dots = np.array(sorted(page.evaluate(DOTS_ON_SCREEN)))
    gaps = np.sort(np.linalg.norm(dots[:, None, 1:] - dots[:, 1:], axis=2))[:, 1]
    row = np.where(wanted, gaps, 0).argmax()
    page.mouse.move(*dots[row, 1:], steps=3)
    page.locator(".hovertext").wait_for()
    page.mouse.click(*dots[row, 1:])
    return row
