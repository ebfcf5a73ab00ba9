import os
from pathlib import Path

import pytest
from hypothesis import settings

from kcdash import Course

pytest_plugins = ["tests.support.app", "tests.support.sample", "tests.support.wordy_course"]

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("quick")


@pytest.fixture(autouse=True)
def private_home(tmp_path, monkeypatch):
    """Keep tests away from the user's own courses and API key."""
    monkeypatch.setenv("KCDASH_HOME", str(tmp_path / "home"))
    for name in ("OPENAI_API_KEY", "OPENAI_BASE_URL"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture(scope="session")
def reference():
    """The folder of real courses, which may not be redistributed."""
    folder = os.environ.get("KCDASH_REFERENCE_DATA")
    if not folder:
        pytest.skip("KCDASH_REFERENCE_DATA is not set")
    return Path(folder).resolve()


@pytest.fixture
def course(tmp_path):
    """An empty course, which is also the one that a page under test opens."""
    empty = Course(tmp_path / "home" / "course.duckdb", create=True)
    yield empty
    empty.close()
