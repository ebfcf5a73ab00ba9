import json
import subprocess
import sys

import pytest
from click.testing import CliRunner
from streamlit import config

from kcdash.cli import kcdash
from tests.support.datashop import student_steps
from tests.support.pages import opened, press, settled

ANSWERS = b"learner,item,score\nann,p,1\nann,q,0\n"


@pytest.fixture
def steps(tmp_path):
    return student_steps(tmp_path / "steps.txt", [("ann", "p", "correct", "a"), ("ann", "q", "hint", "b")])


def command(*arguments):
    return CliRunner().invoke(kcdash, list(map(str, arguments)))


def upload(course, name, data):
    app = opened("data")
    app.file_uploader[0].upload(name, data).run()
    return press(app, course, "Import")


def test_import_info_and_export(tmp_path, steps):
    path, out = tmp_path / "new.duckdb", tmp_path / "out.txt"
    assert "steps.txt: student-step export" in command("import", path, steps).output
    assert json.loads(command("info", path, "--json").output)["models"] == {"Skills": 2}
    assert (
        "2 of 2 steps tagged" in command("export", path, "Skills", "--format", "kc-model", "-o", out).output
    )
    assert out.read_text().startswith("Step ID\t")


def test_a_plain_table_needs_its_columns_and_a_failure_leaves_no_course(tmp_path):
    path, table = tmp_path / "new.duckdb", tmp_path / "answers.csv"
    table.write_bytes(ANSWERS)
    assert "--student learner --question item --correct score" in str(
        command("import", path, table).exception
    )
    assert list(tmp_path.iterdir()) == [table]
    assert command("import", path, table, "--yes").exit_code == 0
    swapped = ("--student", "item", "--question", "learner", "--correct", "score")
    assert command("import", path, table, *swapped, "--replace").exit_code == 0
    assert json.loads(command("info", path, "--json").output)["students"] == 2


def test_info_loads_no_array_library(course):
    course.close()
    script = (
        "import sys, kcdash; kcdash.Course(sys.argv[1]).info(); print({'numpy', 'pandas'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script, course.path], text=True).strip() == "set()"


def test_the_data_page_shows_what_an_upload_held(course, steps):
    app = upload(course, "steps.txt", steps.read_bytes())
    assert "student-step export" in app.success[0].value
    assert any("2 answers from 1 student" in text.value for text in app.markdown)


def test_the_data_page_names_the_cause_of_a_failure(course):
    assert "is empty" in upload(course, "steps.txt", b"\n").error[0].value


def test_the_data_page_has_columns_confirmed(course):
    app = upload(course, "answers.csv", ANSWERS)
    chosen = [box.value for box in app.selectbox if box.key.startswith("long")]
    assert chosen[:3] == ["learner", "item", "score"] and not any(chosen[3:])
    assert course.info()["responses"] == 0
    press(app, course, "Import with these columns")
    assert course.info()["responses"] == 2


@pytest.mark.parametrize(("address", "offered"), [("127.0.0.1", True), ("0.0.0.0", False), (None, False)])
def test_a_local_path_is_offered_only_on_loopback(course, steps, address, offered):
    before = config.get_option("server.address")
    config.set_option("server.address", address)
    try:
        app = opened("data")
        assert bool(app.text_input) == offered
        if offered:
            app.text_input[0].set_value(f'"{steps}"')
            press(app, course, "Import from this path")
            assert course.info()["responses"] == 2
    finally:
        config.set_option("server.address", before)


def test_the_export_page_offers_a_checked_file_or_says_why_not(course, steps):
    assert "nothing to export" in opened("export").info[0].value
    course.import_files([steps])
    app = opened("export", course)
    assert "2 of 2 steps tagged" in app.success[0].value
    assert "a guess" in app.warning[0].value
    assert app.get("download_button")
    app = settled(app.radio[0].set_value("transactions").run(), course)
    assert "no times" in app.info[0].value
    assert not app.get("download_button")
