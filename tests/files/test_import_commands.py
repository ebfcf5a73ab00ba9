"""What `kcdash import` and `kcdash run` ask and show."""

import pytest
from click.testing import CliRunner

from kcdash import Course
from kcdash.cli import kcdash
from tests.support.datashop import student_steps
from tests.support.wordy_course import SUBJECTS

EITHER = b"Name,Problem,Question,Mark\nAnn,p1,1,1\nAnn,p1,2,0\n"


@pytest.fixture
def importing(tmp_path):
    def importing(data, *options):
        """The output, or else the error's message."""
        (tmp_path / "t.csv").write_bytes(data)
        arguments = ["import", str(tmp_path / "c.duckdb"), str(tmp_path / "t.csv"), *options]
        result = CliRunner().invoke(kcdash, arguments)
        return f"Error: {result.exception}" if result.exit_code else result.output

    return importing


def test_the_columns_used_are_always_printed(importing):
    data = b"who,what,ok,timestamp,skill\nann,p,1,1767225600,a\n"
    named = "--student who --question what --correct ok"
    assert f"t.csv: {named} --time timestamp --skill skill\n" in importing(data, *named.split())
    assert f"t.csv: {named} (no time" in importing(data, *named.split(), "--time=", "--skill=")


def test_either_kind_of_table_is_asked_about_even_with_yes(importing):
    message = importing(EITHER, "--yes")
    assert message.startswith("Error") and "--as-questions" in message
    assert "t.csv: response table" in importing(EITHER, *message.rpartition(": ")[2].split())
    assert "t.csv: question content" in importing(EITHER, "--as-questions")


def test_an_unclear_encoding_is_offered_with_previews(importing):
    data = "user,item,correct\n王芳,p,1\n李娜,p,0\n".encode("gbk")
    (line,) = [line for line in importing(data, "--yes").splitlines() if "王芳 | 李娜" in line]
    assert "t.csv: response table" in importing(data, "--yes", *line.split()[:2])


def test_a_foreign_file_needs_replace(importing, tmp_path):
    importing(student_steps(tmp_path / "a", [("ann", "p", "correct", "a")]).read_bytes())
    foreign = student_steps(tmp_path / "b", [("bo", "x", "hint", "c"), ("cy", "x", "hint", "c")]).read_bytes()
    message = importing(foreign)
    assert "1 response of 1 student" in message and "--replace" in message
    importing(foreign, "--replace")
    assert Course(tmp_path / "c.duckdb").info()["students"] == 2


def test_run_takes_a_plain_table_and_shows_what_its_steps_would(build, tmp_path):
    build.add(SUBJECTS * 3)
    rows = [f"s{student},q{item},{(student * item) % 3 > 0}\n" for student in range(20) for item in range(18)]
    (tmp_path / "answers.csv").write_text("user,item,correct\n" + "".join(rows))
    files = [str(tmp_path / name) for name in ("answers.csv", "questions.csv", "raw.jsonl")]
    course, runner = str(tmp_path / "out" / "course.duckdb"), CliRunner()
    output = runner.invoke(
        kcdash, ["run", *files, "-o", str(tmp_path / "out"), "--yes"], catch_exceptions=False
    ).output
    assert "a guess" in output
    export = ["export", course, "Generated", "-o", str(tmp_path / "out" / "kc_model.txt")]
    for step in (["extract", course], ["cluster", course], ["compare", course], export):
        assert runner.invoke(kcdash, step, catch_exceptions=False).output in output


def test_a_course_in_the_apps_folder_goes_by_its_name(course, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / course.name).mkdir()
    assert CliRunner().invoke(kcdash, ["info", course.name.upper()]).output.startswith("Students")
    assert CliRunner().invoke(kcdash, ["info", "another"]).exit_code != 0
