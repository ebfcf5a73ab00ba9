import gzip
import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import duckdb
import pytest

from kcdash import Course, KcdashError
from kcdash.store import media, migrations, opening, settings
from tests.support.sources import export, visible

FORMAT_1 = Path(__file__).parents[1] / "release" / "courses" / "format_1.duckdb.gz"
# Permissions do not bind root, so root loads the code and then becomes nobody.
AS_A_READER = """
import json, os, sys
from kcdash import Course, KcdashError
from kcdash.store import migrations, settings, summary
migrations.SCHEMA_FOLDER = migrations.Path(sys.argv[2])
if hasattr(os, "getuid") and os.getuid() == 0:
    os.setuid(65534)
assert not os.access(sys.argv[1], os.W_OK) or not os.access(os.path.dirname(sys.argv[1]), os.W_OK)
course = Course(sys.argv[1])
try:
    settings.save(course.store, "a", 1)
except KcdashError as error:
    print(json.dumps([course.info(), settings.load(course.store, "pseudonym_key"), str(error)]))
"""


def format_1(path):
    path.write_bytes(gzip.decompress(FORMAT_1.read_bytes()))
    return path


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX permissions")
@pytest.mark.parametrize(("old", "file_mode"), [(False, 0o444), (True, 0o444), (False, 0o666)])
def test_a_read_only_course_opens_and_stays_as_it_is(tmp_path, old, file_mode):
    format_1(writable := tmp_path / "course.duckdb")
    if not old:
        Course(writable).close()
    with tempfile.TemporaryDirectory() as folder:  # pytest's own folders are closed to other users
        path = Path(shutil.copy(writable, folder))
        schema = shutil.copytree(migrations.SCHEMA_FOLDER, Path(folder, "schema"))
        before = path.read_bytes()
        path.chmod(file_mode)
        path.parent.chmod(0o555)
        printed = subprocess.check_output([sys.executable, "-c", AS_A_READER, path, schema])
        assert path.read_bytes() == before
    info, key, refusal = json.loads(printed)
    assert info == Course(writable).info()
    assert key == settings.load(Course(writable).store, "pseudonym_key") is not None
    assert "cannot be written to" in refusal


def test_more_media_than_fits_in_memory_is_stored(tmp_path, monkeypatch):
    monkeypatch.setitem(opening.CONFIG, "memory_limit", "60MB")
    monkeypatch.setattr(media, "PIECE_BYTES", 2**13)  # smaller along with the limit
    monkeypatch.chdir(tmp_path)
    course = Course(tmp_path / "course.duckdb", create=True)
    files = {f"{number:03}": os.urandom(2**20 + number) for number in range(80)}
    media.add(course.store, files)
    course.close()
    assert course.content.media("079") == files["079"]
    assert course.store.rows("SELECT current_setting('temp_directory')") == [(f"{course.path}.tmp",)]


@pytest.mark.parametrize(
    ("error", "cause"),
    [
        (
            duckdb.IOException(
                'IO Error: Cannot open file "c.duckdb": Der Prozess kann nicht auf die Datei zugreifen.\n\n'
                "File is already open in \nC:\\Python\\python.exe (PID 4242)"
            ),
            "Another program is using",
        ),
        (duckdb.IOException("IO Error: Could not read from file: Network is down"), "could not be read"),
        (duckdb.OutOfMemoryException("Out of Memory Error: failed to pin block"), "too much memory"),
    ],
)
def test_only_damage_is_called_damage(course, monkeypatch, error, cause):
    def refuse(*arguments, **options):
        raise error

    course.close()
    monkeypatch.setattr(opening, "WAIT_SECONDS", 0)
    monkeypatch.setattr(duckdb, "connect", refuse)
    with pytest.raises(KcdashError, match=cause) as raised:
        course.info()
    assert "damaged" not in str(raised.value)


def test_what_a_format_1_course_holds_becomes_its_sources(tmp_path):
    course = Course(format_1(tmp_path / "old.duckdb"))
    assert {source.name: source.brought for source in course.sources()} == {
        "Earlier exports": "462 responses of 20 students; 24 items; KC model Topics",
        "Earlier questions": "24 questions",
        "Earlier raw KCs": "raw KCs for 125 questions",
    }
    before = visible(course)
    course.import_files([export(tmp_path / "other.txt", [("Loops", "for", "a")])], replace=True)
    course.remove_source("other.txt")
    assert visible(course) == before

    course.remove_source("Earlier questions")
    after = visible(course)
    assert (after["questions"], after["media"]) == ({}, [])
    assert [after[part] for part in ("responses", "models")] == [before["responses"], before["models"]]
