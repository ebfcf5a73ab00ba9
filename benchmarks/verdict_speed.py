"""The first verdict on a course, against the last release."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.table import Table, main, reference_data

RELEASE = "872f209"
REPEATS = 3
ROOT = Path(__file__).parents[1]
IMPORT = "import sys, kcdash; kcdash.Course(sys.argv[1], create=True).import_files(sys.argv[2:])"
VERDICT = """
import json, shutil, sys, time
import numpy, pandas, kcdash
for copy in ("cold", "loaded"):
    course = kcdash.Course(shutil.copy(sys.argv[1], f"{sys.argv[1]}.{copy}"))
    start = time.perf_counter()
    course.scores.verdict(sys.argv[2], **json.loads(sys.argv[3]))
    print(time.perf_counter() - start)
"""


def run() -> Table:
    table = Table(
        "The first verdict",
        "One model against its rival and the three baselines, with nothing stored. The page shows the "
        "verdict first, and adds the second opinion when it arrives. "
        "A new process must first load the compiled code. A second copy of the course in that process finds "
        f"it loaded. The best of {REPEATS}, beside release 0.1.0 taken from this repository's history.",
        ["Course, model", "Process", "0.1.0", "Verdict", "Ratio", "With the second opinion"],
    )
    with tempfile.TemporaryDirectory() as folder:
        archive = subprocess.check_output(["git", "archive", RELEASE, "kcdash"], cwd=ROOT)
        subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
        for course, model in (("statics", "GPT-4o"), ("statics", "F2011"), ("databases", "Instructors")):
            times = [
                _seconds(Path(folder), course, model),
                _seconds(ROOT, course, model, second_opinion=False),
                _seconds(ROOT, course, model),
            ]
            for process, then, now, whole in zip(("New", "Code loaded"), *times, strict=True):
                if course == "statics":
                    table.expect(
                        now <= then / 2,
                        what=f"the ratio for {model} ({process.lower()})",
                        found=f"{now / then:.2f}",
                        target="at most 0.5",
                    )
                table.rows.append(
                    [
                        f"{course}, {model}",
                        process,
                        f"{then:.2f} s",
                        f"{now:.2f} s",
                        f"{now / then:.2f}",
                        f"{whole:.2f} s",
                    ]
                )
    return table


def _seconds(code: Path, course: str, model: str, **options: bool) -> list[float]:
    """In a new process, and with the compiled code loaded."""

    def python(*arguments: object) -> str:
        command = [sys.executable, "-c", *map(str, arguments)]
        return subprocess.check_output(
            command, cwd=code, env={**os.environ, "PYTHONPATH": str(code)}, text=True
        )

    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "course.duckdb")
        python(IMPORT, path, reference_data() / course / "student_step.zip")
        python(VERDICT, path, model, json.dumps(options))  # compiles, if nothing has yet
        runs = [map(float, python(VERDICT, path, model, json.dumps(options)).split()) for _ in range(REPEATS)]
        return [min(times) for times in zip(*runs, strict=True)]


if __name__ == "__main__":
    main(run)
