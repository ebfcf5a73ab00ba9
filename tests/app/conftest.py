import shutil
import sys
from itertools import count
from pathlib import Path
from urllib.parse import urlencode

import pytest

from kcdash import Course
from tests.support.browser import CHROMIUM, browser_page, running_app, settle


class App:
    """One running app for many tests, each of which brings courses of its own."""

    def __init__(self, url, home, sample):
        self.url, self.home, self._sample, self._numbers = url, home, sample, count(1)

    def add_sample(self, name=None):
        name = name or f"Course {next(self._numbers):03}"
        return Course(shutil.copy(self._sample, self.home / f"{name}.duckdb"))

    def open(self, page, path, course, *, wait=settle, **address):
        page.goto(f"{self.url}/{path}?{urlencode({'course': course.name, **address})}")
        wait(page)
        return page


@pytest.fixture(scope="session")
def app(clustered_sample, tmp_path_factory):
    home = tmp_path_factory.mktemp("home")
    command = sys.executable, str(Path(__file__).with_name("serve_with_held_jobs.py"))
    with running_app(home, command, env={"OPENAI_API_KEY": "", "OPENAI_BASE_URL": ""}) as (url, _):
        yield App(url, home, clustered_sample)


@pytest.fixture(scope="module")
def browser():
    if not CHROMIUM:
        pytest.skip("Chromium is not on PATH, and KCDASH_CHROMIUM is not set")
    with browser_page(height=1200) as first:
        yield first.context


@pytest.fixture
def page(browser):
    yield browser.new_page()
    for tab in browser.pages:
        tab.close()
