"""Fifty kills in the middle of work."""

import tempfile
from pathlib import Path

import numpy as np

from benchmarks.table import Table, main
from tests.support.faults import kill_and_resume

KILLS = {"import": 20, "extraction": 5, "clustering": 5, "edit": 20}


def run() -> Table:
    table = Table(
        "Killed in mid-work",
        "A process working on the sample course is killed at moments spread over the work. Each time, the "
        "course must open, hold all the work reported as finished and none that is half done, and reach the "
        "undisturbed result when the work is run again. Any failure stops the benchmark.",
        ["Work", "Kills", "Of those, before the work had finished"],
    )
    with tempfile.TemporaryDirectory() as folder:
        for stage, kills in KILLS.items():
            table.rows.append(
                [stage, kills, kill_and_resume(stage, np.linspace(0.1, 1, kills), Path(folder))]
            )
    return table


if __name__ == "__main__":
    main(run)
