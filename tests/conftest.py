import gc
import os
import shutil
import sys
from pathlib import Path

import pytest
from hypothesis import settings
from joblib import Memory

from kcdash import Course
from kcdash.content.ocr import PictureReader
from kcdash.drafting import layouts

pytest_plugins = ["tests.support.app", "tests.support.sample", "tests.support.wordy_course"]

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("quick")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """A worker takes tests that need the same slow things: the app, or one folder's imports and models."""
    for item in items:
        if "browser" not in item.fixturenames:
            group = item.path.parent.name
        else:
            group = "shared-app" if "served_app" in item.fixturenames else "own-app"
        item.add_marker(pytest.mark.xdist_group(group))
    items.sort(key=lambda item: "browser" not in item.fixturenames)  # the longest groups start first


def pytest_collection_finish():
    gc.freeze()  # or every full collection would walk all the imported libraries


@pytest.fixture(scope="session")
def shared_folder(tmp_path_factory, worker_id):
    """A folder that all workers of this run see."""
    own = tmp_path_factory.getbasetemp()
    return own if worker_id == "master" else own.parent


@pytest.fixture(autouse=True)
def sample_pictures_read_once(request, shared_folder, monkeypatch):
    if "sample" in request.fixturenames:
        remembered = Memory(shared_folder, verbose=0).cache(PictureReader.read, ignore=["self"])
        monkeypatch.setattr(PictureReader, "read", lambda reader, data: remembered(reader, data))


@pytest.fixture(autouse=True)
def quick_maps(monkeypatch):
    """UMAP takes seconds for each map. The sample, UMAP's own tests and the whole loop still run it."""
    monkeypatch.setattr(layouts, "umap_layout", lambda vectors, _: layouts.pca_layout(vectors))


@pytest.fixture(autouse=True)
def private_home(tmp_path, monkeypatch):
    """Keep tests away from the user's own courses and API key."""
    monkeypatch.setenv("KCDASH_HOME", str(tmp_path / "home"))
    for name in ("OPENAI_API_KEY", "OPENAI_BASE_URL"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture(autouse=True)
def main_module_restored(monkeypatch):
    """Streamlit leaves a page's script as `__main__`, which a process spawned later would run."""
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])


@pytest.fixture(scope="session")
def reference():
    """The folder of real courses, which may not be redistributed."""
    folder = os.environ.get("KCDASH_REFERENCE_DATA")
    if not folder:
        pytest.skip("KCDASH_REFERENCE_DATA is not set")
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def empty_course_file(tmp_path_factory):
    empty = Course(tmp_path_factory.mktemp("empty") / "course.duckdb", create=True)
    empty.close()
    return empty.path


@pytest.fixture
def course(empty_course_file, tmp_path):
    """An empty course, which is also the one that a page under test opens."""
    (tmp_path / "home").mkdir(exist_ok=True)
    empty = Course(shutil.copy(empty_course_file, tmp_path / "home"))
    yield empty
    empty.close()
