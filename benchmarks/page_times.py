"""Pages and clicks, timed in Chromium."""

import re
import statistics
import time
from collections.abc import Callable, Sequence
from pathlib import Path

from playwright.sync_api import Page

from kcdash.ui.shell import PAGES
from tests.support.browser import browser_page, go_to, running_app, settle

LATER_VISITS, REPEATS = 2, 3

# Timed inside the page, from the input event to the first frame after the script and its jobs have ended.
STOPWATCH = """() => { window.waited = new Promise((resolve, reject) => {
    const start = event => {
        for (const kind of ['click', 'keydown']) removeEventListener(kind, start, true);
        let ran = false;
        const state = () => document.querySelector('[data-test-script-state]').dataset.testScriptState;
        const watcher = new MutationObserver(() => { ran ||= state() !== 'notRunning'; });
        watcher.observe(document.body, {subtree: true, attributeFilter: ['data-test-script-state']});
        const check = () => {
            const charts = [...document.querySelectorAll('[data-testid=stPlotlyChart]')];
            const drawn = charts.every(chart => chart.querySelector('.main-svg .trace'));
            const loading = document.querySelector('[data-testid=stSkeleton], [data-testid=stProgress]');
            if (performance.now() - event.timeStamp > 240000) return reject('The page was never drawn');
            if (!ran || state() !== 'notRunning' || !drawn || loading) return setTimeout(check, 10);
            watcher.disconnect();
            const stop = () => resolve((performance.now() - event.timeStamp) / 1000);
            requestAnimationFrame(() => setTimeout(stop));
        };
        check();
    };
    for (const kind of ['click', 'keydown']) addEventListener(kind, start, true);
}) }"""


def clicks(home: Path) -> dict[str, float]:
    """Seconds by action, in a newly started app on the one course in `home`."""
    titles = [entry.title for entry in list(PAGES.values())[1:]]
    with browser_page() as page:
        began = time.perf_counter()
        with running_app(home) as (url, _):
            page.goto(url)
            page.get_by_role("button", name="Open the sample course").wait_for()
            times = {"Launch to home page": time.perf_counter() - began}
            settle(page)
            links = [page.get_by_test_id("stSidebar").get_by_role("link", name=title) for title in titles]
            rounds = [[_timed(page, link.click) for link in links] for _ in range(1 + LATER_VISITS)]
            for title, (first, *later) in zip(titles, zip(*rounds, strict=True), strict=True):
                times[f"{title}: first visit"] = first
                times[f"{title}: later visits"] = statistics.mean(later)
            go_to(page, "Clusters")
            slider = page.get_by_role("slider")
            times["Clusters: move the slider"] = _repeated(page, lambda: slider.press("ArrowRight"))
            go_to(page, "Review")
            _timed(page, page.get_by_role("tab", name="KCs", exact=True).click)
            approve = page.get_by_role("button", name=re.compile("Approved?$"))
            times["Review: approve a KC"] = _repeated(page, approve.click)
    return times


def upload_to_verdict(home: Path, files: Sequence[Path]) -> float:
    with running_app(home) as (url, _), browser_page() as page:
        page.goto(url)
        settle(page)
        began = time.perf_counter()
        page.locator("input[type=file]").set_input_files(files)
        page.locator("button[kind=primary]", has_text="Create course").wait_for()
        settle(page)
        page.get_by_role("button", name="Create course").click()
        page.get_by_role("button", name="See the clusters").click()
        page.get_by_text("recommended.").wait_for()
        page.get_by_role("button", name="Save model").click()
        page.get_by_role("button", name="Undo").wait_for()
        page.get_by_test_id("stSidebar").get_by_role("link", name="Compare").click()
        page.locator("h3", has_text="Generated").wait_for()
        return time.perf_counter() - began


def _repeated(page: Page, act: Callable[[], None]) -> float:
    _timed(page, act)
    return statistics.median(_timed(page, act) for _ in range(REPEATS))


def _timed(page: Page, act: Callable[[], None]) -> float:
    page.evaluate(STOPWATCH)
    act()
    took = page.evaluate("window.waited")
    settle(page)
    if page.get_by_test_id("stException").count():
        raise RuntimeError(f"{page.url} failed, so its time means nothing.")
    return took
