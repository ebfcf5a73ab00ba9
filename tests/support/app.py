"""One running app and one browser profile for all tests. Each test brings its own course and tab."""

import os
import shutil
import sys
from itertools import count
from pathlib import Path
from urllib.parse import urlencode

import pytest
from playwright.sync_api import sync_playwright

from kcdash import Course
from tests.support.browser import CHROMIUM, QUIET_FLAGS, TIMEOUT_MS, WATCH_REPLIES, running_app, settle

# These spare work: the headless shell has no windows to draw, tabs in one process share their compiled
# scripts, and without transitions a page is laid out once and not on every frame.
BROWSER = os.environ.get("KCDASH_CHROMIUM") or shutil.which("chromium-headless-shell") or CHROMIUM
LEAN_FLAGS = ["--disable-gpu", "--renderer-process-limit=1", "--disable-site-isolation-trials"]
NO_MOTION = """{
    const sheet = new CSSStyleSheet();
    sheet.replaceSync(`*, ::before, ::after {
        animation-duration: 0s !important; animation-iteration-count: 1 !important;
        transition-duration: 0s !important;
    }`);
    document.adoptedStyleSheets.push(sheet);
}"""
NUMBERS = count(1)


class App:
    def __init__(self, url, home, sample):
        self.url, self.home, self._sample = url, home, sample

    def add(self, course, name=None):
        """A copy of this course in the app's folder."""
        course.close()
        name = name or f"Course {next(NUMBERS):03}"
        return Course(shutil.copy(course.path, self.home / f"{name}.duckdb"))

    def add_sample(self, name=None):
        return self.add(Course(self._sample), name)

    def open(self, page, path, course, *, wait=settle, **address):
        page.goto(f"{self.url}/{path}?{urlencode({'course': course.name, **address})}")
        wait(page)
        return page


@pytest.fixture(scope="session")
def served_app(tmp_path_factory):
    home = tmp_path_factory.mktemp("home")
    command = sys.executable, str(Path(__file__).parents[1] / "app" / "serve_with_held_jobs.py")
    with running_app(home, command, env={"OPENAI_API_KEY": "", "OPENAI_BASE_URL": ""}) as (url, _):
        yield url, home


@pytest.fixture
def app(served_app, clustered_sample):
    """The app with no courses. It remembers jobs by a course's name, so no two tests may share one."""
    yield App(*served_app, clustered_sample)
    _, home = served_app
    for file in home.iterdir():
        if file.is_file():
            file.unlink(missing_ok=True)


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    if not BROWSER:
        pytest.skip("Chromium is not on PATH, and KCDASH_CHROMIUM is not set")
    with sync_playwright() as playwright:
        context = playwright.chromium.launch_persistent_context(
            tmp_path_factory.getbasetemp() / "browser-profile",
            executable_path=BROWSER,
            args=[*QUIET_FLAGS, *LEAN_FLAGS],
            viewport={"width": 1366, "height": 1200},
            color_scheme="light",
        )
        context.set_default_timeout(TIMEOUT_MS)
        context.add_init_script(NO_MOTION)
        context.add_init_script(WATCH_REPLIES)
        yield context
        context.close()


@pytest.fixture
def page(browser):
    yield browser.new_page()
    for tab in browser.pages[1:]:  # the first keeps the process alive
        tab.close()
