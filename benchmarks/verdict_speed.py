"""`kcdash compare` with nothing stored, from the start of the process to its end."""

import resource
import shutil
import subprocess
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks import large_course
from benchmarks.table import Table, main, reference_data, seconds
from kcdash import Course

REPEATS = 3
COMMANDS = {"The verdict and its table": [], "With `--json`, which cross-validates two AFMs": ["--json"]}


def run() -> Table:
    table = Table(
        "The first verdict",
        "`kcdash compare` on the human model, a copy with every third item retagged, and the baselines. "
        "Each run is a new process on a course with nothing stored. The large course is simulated, and ten "
        f"times the size of databases. The verdict's time is the best of {REPEATS}.",
        ["Course", "Output", "Time", "CPU time"],
    )
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        files = {
            "databases": reference_data() / "databases/student_step.zip",
            "large": large_course.write(folder)[0],
        }
        for course, file in files.items():
            path = _with_two_models(folder / f"{course}.duckdb", file)
            for output, options in COMMANDS.items():
                took, cpu = min(_compare(path, options) for _ in range(1 if options else REPEATS))
                table.rows.append([course, output, f"{took:.1f} s", f"{cpu:.1f} s"])
    return table


def _with_two_models(path: Path, file: Path) -> Path:
    course = Course(path, create=True)
    course.import_files([file])
    human = course.model(course.models()[0].name)
    items = list(human.tags)[::3]
    donors = np.random.default_rng(0).permutation(items).tolist()
    retagged = {item: human.tags[donor] for item, donor in zip(items, donors, strict=True)}
    course.add_model(replace(human, name="Retagged", origin="generated", tags={**human.tags, **retagged}))
    course.close()
    return path


def _compare(path: Path, options: list[str]) -> tuple[float, float]:
    """Seconds on the clock and on the CPU."""
    command = [sys.executable, "-m", "kcdash", "compare", shutil.copy(path, path.with_stem("copy")), *options]
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    took = seconds(lambda: subprocess.run(command, check=True, capture_output=True))
    return took, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


if __name__ == "__main__":
    main(run)
