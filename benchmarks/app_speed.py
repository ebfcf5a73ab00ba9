"""How long an instructor waits: commands, API calls, pages and clicks, on three sizes of course."""

import re
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks import large_course
from benchmarks.table import Table, against, main, reference_data, seconds
from kcdash import Course
from kcdash.locations import SAMPLE_FOLDER
from kcdash.ui.shell import PAGES
from tests.support.browser import browser_page, go_to, running_app, settle

SIZES = ("sample", "databases", "ten times")
CLICK_TARGETS = {"databases": 0.5, "ten times": 1}
REPEATS = 3

# Timed inside the page, from the input event to the first frame after the script has ended and drawn.
STOPWATCH = """() => { window.waited = new Promise(resolve => {
    const start = event => {
        for (const kind of ['click', 'keydown']) removeEventListener(kind, start, true);
        let ran = false;
        const state = () => document.querySelector('[data-test-script-state]').dataset.testScriptState;
        const watcher = new MutationObserver(() => { ran ||= state() !== 'notRunning'; });
        watcher.observe(document.body, {subtree: true, attributeFilter: ['data-test-script-state']});
        const check = () => {
            const charts = [...document.querySelectorAll('[data-testid=stPlotlyChart]')];
            const drawn = charts.every(chart => chart.querySelector('.main-svg .trace'));
            const loading = document.querySelector('[data-testid=stSkeleton]');
            if (!ran || state() !== 'notRunning' || !drawn || loading) return setTimeout(check, 10);
            watcher.disconnect();
            const stop = () => resolve((performance.now() - event.timeStamp) / 1000);
            requestAnimationFrame(() => setTimeout(stop));
        };
        check();
    };
    for (const kind of ['click', 'keydown']) addEventListener(kind, start, true);
}) }"""


def run() -> list[Table]:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        files = [
            sorted(SAMPLE_FOLDER.iterdir()),
            sorted((reference_data() / "databases").iterdir()),
            large_course.write(folder),
        ]
        paths = [folder / size / "course.duckdb" for size in SIZES]
        commands = [_commands(path, inputs) for path, inputs in zip(paths, files, strict=True)]
        calls = [_calls(path) for path in paths]
        clicks = [_clicks(path) for path in paths]
        first_verdict = _upload_to_verdict(folder / "upload", files[1])
    quick = {"kcdash --help": 0.5, "kcdash info": 0.5}
    page_targets = {"Launch to home page": 3, "Clusters: move the slider": 0.5}
    whole = f"{first_verdict:.1f} s ({against('30 s', first_verdict <= 30)})"
    pages = _table(
        "Pages",
        f"In Chromium without a GPU, sharing the machine with the server: the median of {REPEATS}, from "
        "the click until the page is drawn, after one earlier visit. Upload to verdict is timed once, in a "
        "newly started app, clicking on as soon as each page allows and saving the recommended model.",
        clicks,
        lambda name, size: page_targets.get(name, CLICK_TARGETS.get(size)),
    )
    pages.rows.append(["Upload to verdict", "", whole, ""])
    sizes = (
        f"`ten times` is a generated course with {large_course.RESPONSES:,} simulated responses, "
        f"{large_course.QUESTIONS:,} made-up questions and {large_course.RAW_KCS:,} raw KCs."
    )
    return [
        pages,
        _table(
            "Commands",
            f"Each is a new process, with the models downloaded and nothing stored. {sizes}",
            commands,
            lambda name, _: quick.get(name),
        ),
        _table("API calls", "On the courses that the commands left, in one process.", calls, lambda *_: None),
    ]


def _table(title, method, columns, target_of):
    def cell(name, size, took):
        target = target_of(name, size)
        return f"{took:.2f} s" + (f" ({against(f'{target} s', took <= target)})" if target else "")

    rows = [
        [name, *(cell(name, size, column[name]) for size, column in zip(SIZES, columns, strict=True))]
        for name in columns[0]
    ]
    return Table(title, method, ["", *SIZES], rows)


def _commands(path, files):
    arguments = {
        "--help": [],
        "import": [path, *files],
        "info": [path],
        "cluster": [path],
        "compare": [path],
        "export": [path, "Generated", "--format", "student-step", "-o", path.with_name("export.txt")],
        "report": [path, "Generated", "-o", path.with_name("report.html")],
        "extract": [path.with_name("bare.duckdb")],
    }

    def call(name, rest):
        subprocess.run([sys.executable, "-m", "kcdash", name, *rest], check=True, stdout=subprocess.DEVNULL)

    call("import", [*arguments["extract"], *(file for file in files if file.suffix != ".jsonl")])
    times = {f"kcdash {name}": seconds(lambda name=name: call(name, arguments[name])) for name in arguments}
    arguments["extract"][0].unlink()
    return times


def _calls(path):
    from kcdash.curation import edits

    course = Course(path)
    studio = course.studio("Generated")
    calls = {
        "items()": course.items,
        "clusters.score_ks()": course.clusters.score_ks,
        "clusters.model_at(k)": lambda: course.clusters.model_at(37),
        "studio.effect(), the first": studio.effect,
        "studio.apply(Merge)": lambda: studio.apply(edits.Merge(tuple(studio.model.kcs)[-2:])),
        "studio.effect(), after it": studio.effect,
        "review.queue()": course.review("Generated").queue,
        "review.suggestions()": course.review("Generated").suggestions,
    }
    times = {f"`{name}`": seconds(call) for name, call in calls.items()}
    studio.delete()
    course.close()
    return times


def _clicks(path):
    def timed(act):
        page.evaluate(STOPWATCH)
        act()
        took = page.evaluate("window.waited")
        settle(page)
        return took

    times = {}
    with browser_page() as page:
        began = time.perf_counter()
        with running_app(path.parent) as (url, _):
            page.goto(url)
            page.get_by_role("button", name="Open the sample course").wait_for()
            times["Launch to home page"] = [time.perf_counter() - began]
            titles = [entry.title for entry in list(PAGES.values())[1:]]
            for title in titles:
                go_to(page, title)
            for title in titles * REPEATS:
                link = page.get_by_test_id("stSidebar").get_by_role("link", name=title)
                times.setdefault(f"Switch to {title}", []).append(timed(link.click))
            go_to(page, "Clusters")
            moves = [
                timed(lambda: page.get_by_role("slider").press("ArrowRight")) for _ in range(REPEATS + 1)
            ]
            times["Clusters: move the slider"] = moves[1:]
            go_to(page, "Review")
            timed(page.get_by_role("tab", name="KCs", exact=True).click)
            approve = page.get_by_role("button", name=re.compile("Approved?$"))
            times["Review: approve a KC"] = [timed(approve.click) for _ in range(REPEATS + 1)][1:]
    return {name: statistics.median(values) for name, values in times.items()}


def _upload_to_verdict(home, files):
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


if __name__ == "__main__":
    main(run)
