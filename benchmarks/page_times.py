"""Pages and clicks, timed in Chromium."""

import re
import statistics
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from pathlib import Path

from playwright.sync_api import Locator, Page

from benchmarks import model_labelled
from benchmarks.table import Times
from kcdash import Course
from kcdash.ui.shell import PAGES
from tests.support.browser import QUIET_MS, browser_page, go_to, running_app, settle

REPEATS = 3
PICKING_SECONDS = 8

# Timed inside the page, from the input event to the first frame after the script and its jobs have ended.
# Given words, it stops as soon as they and the map show, though a job may go on.
STOPWATCH = """words => { window.waited = new Promise((resolve, reject) => {
    const all = selector => [...document.querySelectorAll(selector)];
    const isDone = () => {
        if (all('[data-testid=stSkeleton]').length) return false;
        const charts = all('[data-testid=stPlotlyChart]');
        if (!charts.every(one => one.querySelector('.main-svg .trace'))) return false;
        const hasMap = all('.st-key-map *').some(one => one.shadowRoot?.querySelector('[data-region]'));
        if (words) return hasMap && document.body.textContent.includes(words);
        return (hasMap || !all('.st-key-map').length) && !all('[data-testid=stProgress]').length;
    };
    const start = event => {
        for (const kind of ['click', 'keydown']) removeEventListener(kind, start, true);
        let ran = false;
        const state = () => document.querySelector('[data-test-script-state]').dataset.testScriptState;
        const watcher = new MutationObserver(() => { ran ||= state() !== 'notRunning'; });
        watcher.observe(document.body, {subtree: true, attributeFilter: ['data-test-script-state']});
        const check = () => {
            if (performance.now() - event.timeStamp > 120000) return reject('The page was never drawn');
            if (!ran || state() !== 'notRunning' || !isDone()) return setTimeout(check, 10);
            watcher.disconnect();
            const stop = () => resolve((performance.now() - event.timeStamp) / 1000);
            requestAnimationFrame(() => setTimeout(stop));
        };
        check();
    };
    for (const kind of ['click', 'keydown']) addEventListener(kind, start, true);
}) }"""


def clicks(home: Path, reply: str = "") -> Times:
    """Seconds by action, in a newly started app on the one course in `home`. Any reply is pasted last."""
    titles = [entry.title for entry in list(PAGES.values())[1:]]
    with browser_page() as page:
        began = time.perf_counter()
        with running_app(home) as (url, _):
            page.goto(url)
            page.get_by_role("button", name="Open the sample course").wait_for()
            times = {"Launch to home page": time.perf_counter() - began}
            settle(page)
            rounds = [[_timed(page, _link(page, title).click) for title in titles] for _ in range(2)]
            for title, first, second in zip(titles, *rounds, strict=True):
                times |= {f"{title}: first visit": first, f"{title}: second visit": second}
            go_to(page, "KCs")
            slider = page.get_by_role("slider")
            times["KCs: move the slider"] = _repeated(page, lambda: slider.press("ArrowRight"))
            if reply:
                times["KCs: paste a reply"] = _paste(page, reply)
            approve = page.get_by_role("button", name="Approve", exact=True)
            times["KCs: approve a KC"] = _repeated(page, approve.click)
    return times


def add_files(home: Path, files: Sequence[Path]) -> list[Times]:
    """Seconds for each file's import in turn, on the Data page of the one course in `home`."""
    with running_app(home) as (url, _), browser_page() as page:
        page.goto(url)
        settle(page)
        go_to(page, "Data")
        times = []
        for file in files:
            page.locator("input[type=file]").first.set_input_files(file)
            settle(page)
            began = time.perf_counter()
            page.get_by_role("button", name="Import", exact=True).click()
            page.get_by_test_id("stAlertContentSuccess").get_by_text(file.stem).wait_for()
            added = time.perf_counter() - began
            settle(page)
            page.get_by_role("button", name="Use this reply").wait_for()
            times.append({"Added": added, "With the prompt": time.perf_counter() - began - QUIET_MS / 1000})
    return times


def from_upload(home: Path, files: Sequence[Path], env: Mapping[str, str]) -> Times:
    """Seconds from the upload to each result, in a newly started app, clicking on as soon as it allows."""
    with running_app(home, env=env) as (url, _), browser_page() as page:
        page.goto(url)
        settle(page)
        page.get_by_role("textbox", name="Course name").fill(files[0].parent.name)
        time.sleep(PICKING_SECONDS)
        began, times = time.perf_counter(), {}
        page.locator("input[type=file]").set_input_files(files)
        page.locator("button[kind=primary]", has_text="Create course").wait_for()
        settle(page)
        page.get_by_role("button", name="Create course").click()
        page.locator("h1", has_text=re.compile("^(Data|KCs)")).wait_for()
        if page.locator("h1", has_text="Data").count():  # where an import with a note to read ends
            _link(page, "KCs").click()
        region = page.locator("[data-region]").first
        region.wait_for()
        times["Upload to KCs on a sketch of the map"] = time.perf_counter() - began
        _link(page, "Compare").click()
        page.get_by_text("See what to change in the course").wait_for()
        times["On to the verdict"] = time.perf_counter() - began
        _link(page, "KCs").click()
        region.wait_for()
        settle(page)
        times["Back to the UMAP map"] = time.perf_counter() - began - QUIET_MS / 1000
        _check(page)
        with closing(Course(next(home.glob("*.duckdb")))) as course:
            if not course.atlas().is_umap:
                raise RuntimeError("The map was still a sketch, so its time means nothing.")
            reply = model_labelled.reply(course)
        times["Then a paste, by itself"] = _paste(page, reply)
    return times


def _link(page: Page, title: str) -> Locator:
    return page.get_by_test_id("stSidebar").get_by_role("link", name=title)


def _paste(page: Page, reply: str) -> float:
    skills = len(re.findall(r"^S\d", reply, re.MULTILINE))
    page.get_by_role("textbox", name="The chatbot's reply").fill(reply)
    button = page.get_by_role("button", name="Use this reply")
    took = _timed(page, button.click, words=f"Took {skills} skills")
    if button.count():
        raise RuntimeError("Only a part of the reply was taken, so its time means nothing.")
    return took


def _repeated(page: Page, act: Callable[[], None]) -> float:
    return statistics.median(_timed(page, act) for _ in range(REPEATS))


def _timed(page: Page, act: Callable[[], None], words: str = "") -> float:
    page.evaluate(STOPWATCH, words)
    act()
    took = page.evaluate("window.waited")
    settle(page)
    _check(page)
    return took


def _check(page: Page) -> None:
    if page.locator("[data-testid=stException], [data-testid=stAlertContentError]").count():
        raise RuntimeError(f"{page.url} failed, so its time means nothing.")
