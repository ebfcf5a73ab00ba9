import os
import subprocess
import sys


def test_output_piped_under_windows_1252_escapes_what_it_cannot_write(course, tmp_path):
    answers = "Anon Student Id\tProblem Name\tStep Name\tFirst Attempt\nann\tx ≥ 平均 é\tsolve\tcorrect\n"
    (tmp_path / "steps.txt").write_text(answers, encoding="utf-8")
    course.import_files([tmp_path / "steps.txt"])
    course.close()
    output = subprocess.check_output(
        [sys.executable, "-m", "kcdash", "unmatched", course.path],
        env={**os.environ, "PYTHONIOENCODING": "cp1252"},
    )
    assert r"x \u2265 \u5e73\u5747 é" in output.decode("cp1252")
