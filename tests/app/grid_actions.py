"""Clicking and typing in Streamlit's grids, which are drawn on a canvas."""

from tests.support.browser import settle

ROW = 35  # pixels
KC_COLUMNS = {"tick": 45, "open": 60, "topic": 130, "name": 220, "description": 150}
KC_COLUMNS |= {"questions": 78, "wrong": 58, "evidence": 125, "approved": 90}


def grid(page):
    return page.get_by_test_id("stDataFrame").first


def click_cell(page, row, x):
    position = {"x": x, "y": ROW * (row + 1.5)}
    grid(page).hover(position=position)
    grid(page).click(position=position, delay=30)


def click_kc(page, row, column):
    widths, at = list(KC_COLUMNS.values()), list(KC_COLUMNS).index(column)
    spare = max(grid(page).bounding_box()["width"] - sum(widths), 0) / len(widths)
    click_cell(page, row, sum(widths[:at]) + widths[at] / 2 + spare * (at + 0.5))


def type_in_kc(page, row, column, text):
    click_kc(page, row, column)
    cell = f"#glide-cell-{list(KC_COLUMNS).index(column)}-{row}[aria-selected=true]"
    grid(page).locator(cell).wait_for(state="attached")
    page.keyboard.press(text[0])
    box = page.locator(".gdg-input")
    box.fill(text)
    box.press("Enter")
    box.wait_for(state="detached")
    settle(page)


def kc_names(page):
    """Those of the rows in view."""
    rows = grid(page).locator("tbody tr")
    rows.first.wait_for(state="attached")
    return [row.locator("td").all_text_contents()[list(KC_COLUMNS).index("name")] for row in rows.all()]
