import os
import subprocess
import sys
from functools import partial

import pytest

from kcdash import Course
from kcdash.locations import SAMPLE_FOLDER
from tests.support.faults import FILES, WITHOUT_RAW_KCS, kill_and_resume
from tests.support.network import Offline


def kcdash(*arguments, env=None, **options):
    command = [sys.executable, "-m", "kcdash", *map(str, arguments)]
    return subprocess.run(
        command, env={**os.environ, **(env or {})}, capture_output=True, text=True, **options
    )


@pytest.mark.parametrize("stage", ["import", "edit"])
def test_a_kill_loses_no_finished_work(stage, tmp_path):
    kill_and_resume(stage, [0.4, 0.9], tmp_path)


def test_a_full_disk_gets_a_message_and_leaves_the_course_as_it_was(course):
    resource = pytest.importorskip("resource")
    course.import_files([SAMPLE_FOLDER / "kc_model.txt"])
    before = course.info()
    course.close()
    limit = partial(resource.setrlimit, resource.RLIMIT_FSIZE, (300_000, 300_000))
    result = kcdash("import", course.path, *FILES, preexec_fn=limit)
    assert result.returncode == 1 and "disk is full" in result.stderr and "Traceback" not in result.stderr
    assert Course(course.path).info() == before


def test_offline_without_the_model_there_is_a_message(course, tmp_path):
    course.import_files(WITHOUT_RAW_KCS)
    offline = Offline(tmp_path)
    result = kcdash(
        "cluster", course.path, env={**offline.env, "HF_HOME": str(tmp_path / "empty"), "HF_HUB_OFFLINE": "1"}
    )
    assert result.returncode == 1 and "could not be downloaded" in result.stderr
    assert len(result.stderr.splitlines()) == 1
