"""Clicking in Streamlit's grids, which are drawn on a canvas."""

from urllib.parse import urlsplit

HEADER = 35  # pixels
ROWS = {"/kcs": 30, "/questions": 61, "/insights": 35}


def grid(page):
    return page.get_by_test_id("stDataFrame").first


def click_row(page, row, x):
    height = ROWS[urlsplit(page.url).path]
    position = {"x": x, "y": HEADER + height * (row + 0.5)}
    grid(page).hover(position=position)
    grid(page).click(position=position, delay=30)


def tick(page, rows):
    """One after another, without waiting for the page."""
    for row in rows:
        click_row(page, row, x=16)
    page.evaluate("new Promise(done => setTimeout(done, 250))")  # the grid holds a tick back for 150 ms


def kc_rows(page):
    """The names in the list of KCs, as far as they are in view."""
    grid(page).scroll_into_view_if_needed()
    page.wait_for_timeout(250)  # the grid is slow to describe its canvas
    return grid(page).locator("tbody tr td:first-child").all_text_contents()


def click_kc(page, name):
    click_row(page, kc_rows(page).index(name), x=200)
