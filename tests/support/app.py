"""One running app and one browser profile for all tests. Each test brings its own course and tab."""

import shutil
import sys
from itertools import count
from pathlib import Path
from urllib.parse import urlencode

import pytest
from playwright.sync_api import sync_playwright

from kcdash import Course
from tests.support.browser import CHROMIUM, QUIET_FLAGS, TIMEOUT_MS, running_app, settle

# Together these cut the work of loading a page to a quarter. The headless shell has no windows to draw,
# tabs in one process share their compiled scripts, and a transition lays out the charts on every frame.
HEADLESS_SHELL = shutil.which("chromium-headless-shell")
LEAN_FLAGS = ["--disable-gpu", "--renderer-process-limit=1", "--disable-site-isolation-trials"]
NO_MOTION = """{
    const sheet = new CSSStyleSheet();
    sheet.replaceSync(`*, ::before, ::after {
        animation-duration: 0s !important; animation-iteration-count: 1 !important;
        transition-duration: 0s !important;
    }`);
    document.adoptedStyleSheets.push(sheet);
}"""


class App:
    def __init__(self, url, home, sample):
        self.url, self.home, self._sample, self._numbers = url, home, sample, count(1)

    def add(self, course, name=None):
        """A copy of this course in the app's folder."""
        course.close()
        name = name or f"Course {next(self._numbers):03}"
        return Course(shutil.copy(course.path, self.home / f"{name}.duckdb"))

    def add_sample(self, name=None):
        return self.add(Course(self._sample), name)

    def open(self, page, path, course, *, wait=settle, **address):
        page.goto(f"{self.url}/{path}?{urlencode({'course': course.name, **address})}")
        wait(page)
        return page


@pytest.fixture(scope="session")
def app(clustered_sample, tmp_path_factory):
    home = tmp_path_factory.mktemp("home")
    command = sys.executable, str(Path(__file__).parents[1] / "app" / "serve_with_held_jobs.py")
    with running_app(home, command, env={"OPENAI_API_KEY": "", "OPENAI_BASE_URL": ""}) as (url, _):
        yield App(url, home, clustered_sample)


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    if not (HEADLESS_SHELL or CHROMIUM):
        pytest.skip("Chromium is not on PATH, and KCDASH_CHROMIUM is not set")
    with sync_playwright() as playwright:
        context = playwright.chromium.launch_persistent_context(
            tmp_path_factory.getbasetemp() / "browser-profile",
            executable_path=HEADLESS_SHELL or CHROMIUM,
            args=[*QUIET_FLAGS, *LEAN_FLAGS],
            viewport={"width": 1366, "height": 1200},
            color_scheme="light",
        )
        context.set_default_timeout(TIMEOUT_MS)
        context.add_init_script(NO_MOTION)
        yield context
        context.close()


@pytest.fixture
def page(browser):
    yield browser.new_page()
    for tab in browser.pages[1:]:  # the first keeps the process alive
        tab.close()
