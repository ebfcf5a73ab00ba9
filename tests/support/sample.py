"""The sample course, clustered once and copied for each test that wants it."""

import shutil
from pathlib import Path

import pytest
from filelock import FileLock

from kcdash import Course
from kcdash.locations import SAMPLE_FOLDER


def cluster_sample(path):
    course = Course(path, create=True)
    course.import_files(sorted(SAMPLE_FOLDER.iterdir()))
    for recording in course.content.recordings():
        course.content.correct_transcript(recording, "A student speaks.")  # spares most tests Whisper
    course.clusters.generate("auto", "Generated")
    course.clusters.score_ks()
    course.prepare_kcs()
    course.lay_out_map()
    course.close()
    return course.path


@pytest.fixture(scope="session")
def clustered_sample(shared_folder, tmp_path_factory):
    """This worker's copy. The first worker to need one builds it for all."""
    built = shared_folder / "course.duckdb"
    with FileLock(shared_folder / "sample.lock"):
        if not built.exists():
            shutil.copy(cluster_sample(tmp_path_factory.mktemp("build") / built.name), built)
    return Path(shutil.copy(built, tmp_path_factory.mktemp("sample")))


@pytest.fixture
def sample(clustered_sample, tmp_path):
    """The sample with a model named Generated. It is the course that a page under test opens."""
    (tmp_path / "home").mkdir(exist_ok=True)
    course = Course(shutil.copy(clustered_sample, tmp_path / "home"))
    yield course
    course.close()
