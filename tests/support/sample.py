"""The sample course, clustered once and copied for each test that wants it."""

import shutil

import pytest

from kcdash import Course
from kcdash.locations import SAMPLE_FOLDER


@pytest.fixture(scope="session")
def clustered_sample(tmp_path_factory):
    course = Course(tmp_path_factory.mktemp("sample") / "course.duckdb", create=True)
    course.import_files(sorted(SAMPLE_FOLDER.iterdir()))
    for recording in course.content.recordings():
        course.content.correct_transcript(recording, "A student speaks.")  # spares most tests Whisper
    course.clusters.generate("auto", "Generated")
    course.clusters.score_ks()
    course.lay_out_map()
    course.close()
    return course.path


@pytest.fixture
def sample(clustered_sample, tmp_path):
    """The sample with a model named Generated. It is the course that a page under test opens."""
    (tmp_path / "home").mkdir(exist_ok=True)
    course = Course(shutil.copy(clustered_sample, tmp_path / "home"))
    yield course
    course.close()
