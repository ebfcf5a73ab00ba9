import subprocess
import sys
import threading

import duckdb
import pytest

from kcdash import Course, KcdashError, library
from kcdash.store import migrations, opening, settings


def python(code, *arguments):
    return subprocess.Popen(
        [sys.executable, "-c", code, *map(str, arguments)], stdout=subprocess.PIPE, text=True
    )


def test_a_failed_transaction_leaves_nothing(course):
    settings.save(course.store, "a", 1)
    with pytest.raises(ZeroDivisionError), course.store.write():
        settings.save(course.store, "a", 2)
        assert settings.load(course.store, "a") == 2
        settings.save(course.store, "b", 1 / 0)
    assert settings.load(course.store, "a") == 1


def test_processes_and_threads_take_turns_and_lose_no_write(course):
    add = (
        "import sys, kcdash\nfrom kcdash.store import settings\nstore = kcdash.Course(sys.argv[1]).store\n"
        "for _ in range(20):\n with store.write():\n"
        "  settings.save(store, 'n', settings.load(store, 'n', 0) + 1)"
    )

    def add_here():
        for _ in range(20):
            with course.store.write():
                settings.save(course.store, "n", settings.load(course.store, "n", 0) + 1)

    others, threads = (
        [python(add, course.path) for _ in range(2)],
        [threading.Thread(target=add_here) for _ in range(2)],
    )
    for thread in threads:
        thread.start()
    assert [other.wait() for other in others] == [0, 0]
    for thread in threads:
        thread.join()
    assert settings.load(course.store, "n") == 80


def test_a_course_held_by_another_program_gets_a_plain_message(course, monkeypatch):
    course.close()
    holder = python(
        "import duckdb, sys, time; db = duckdb.connect(sys.argv[1]); print(flush=True); time.sleep(60)",
        course.path,
    )
    try:
        holder.stdout.readline()
        monkeypatch.setattr(opening, "WAIT_SECONDS", 0.1)
        with pytest.raises(KcdashError, match="Another program is using"):
            course.info()
    finally:
        holder.kill()


def test_a_newer_course_is_refused_and_left_as_it_is(course):
    with course.store.write() as db:
        db.execute("UPDATE kcdash_format SET version = version + 1")
    course.close()
    before = course.path.read_bytes()
    with pytest.raises(KcdashError, match="newer kcdash"):
        Course(course.path)
    assert course.path.read_bytes() == before


def test_a_migration_is_all_or_nothing(course, tmp_path, monkeypatch):
    settings.save(course.store, "kept", True)
    course.close()
    step = tmp_path / "schema" / f"v{migrations.FORMAT_VERSION + 1}"
    step.mkdir(parents=True)
    monkeypatch.setattr(migrations, "SCHEMA_FOLDER", step.parent)
    monkeypatch.setattr(migrations, "FORMAT_VERSION", migrations.FORMAT_VERSION + 1)
    (step / "change.sql").write_text("DELETE FROM settings; SELECT nonsense")
    with pytest.raises(KcdashError):
        Course(course.path)
    (step / "change.sql").write_text("CREATE TABLE added AS SELECT name FROM settings")
    assert Course(course.path).store.rows("FROM added") == [("kept",)]


@pytest.mark.parametrize(
    "damage",
    [lambda data: b"a,b\n1,2\n", lambda data: data[:20_000], lambda data: data[:12_288] + bytes(len(data))],
)
def test_a_damaged_course_gets_a_plain_message_and_can_be_deleted(course, damage):
    course.close()
    course.path.write_bytes(damage(course.path.read_bytes()))
    with pytest.raises(KcdashError, match="damaged"):
        Course(course.path).info()
    library.delete(course.path)
    assert library.course_paths() == []


def test_somebody_elses_database_is_not_touched(tmp_path):
    with duckdb.connect(tmp_path / "other.duckdb") as db:
        db.execute("CREATE TABLE grades (mark INTEGER)")
    with pytest.raises(KcdashError, match="not a kcdash course"):
        Course(tmp_path / "other.duckdb", create=True)


def test_a_missing_course_is_not_created(tmp_path):
    with pytest.raises(KcdashError, match="no course at"):
        Course(tmp_path / "typo.duckdb")
    assert not (tmp_path / "typo.duckdb").exists()


def test_a_course_name_cannot_leave_the_folder_or_replace_another(tmp_path):
    names = ["../../x", "Stats: 1/2", "stats  1 2", "it's [a] $HOME; -- %"]
    made = [library.create(name) for name in names]
    assert [course.name for course in made] == ["x", "Stats 1 2", "stats 1 2 2", "it's [a] $HOME; -- %"]
    assert {course.path.parent for course in made} == {tmp_path / "home"}
    with pytest.raises(KcdashError, match="Give the course a name"):
        library.create("..")
