"""Importing a very large transaction export, against loading the same file into a bare DuckDB table."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import duckdb

from benchmarks.table import Table, main
from kcdash import Course

TRANSACTIONS = 6_000_000

# 2,000 transactions a student, 8 a problem view, over 3,000 steps. A twelfth are page views without a step.
_SIMULATE = """
    WITH drawn AS (
        SELECT i, i // 2000 AS student, i % 2000 AS turn, (turn // 8 * 2 + student % 90) % 500 AS problem,
            [0, 0, 1, 2, 2, 3, 4, 5][turn % 8 + 1] AS part, problem * 6 + part AS step,
            hash(i) % 1200 AS luck, luck % 12 > 0 AS is_step, luck % 10 = 1 AS is_hint,
            TIMESTAMP '2026-01-12 09:00:00' + to_seconds(student * 61 + turn // 80 * 86400) AS day
        FROM range($rows) AS numbers(i))
    SELECT i + 1 AS "Row", 'All Data' AS "Sample Name", md5(i::TEXT) AS "Transaction Id",
        'Stu_' || md5(student::TEXT) AS "Anon Student Id", md5((i // 80)::TEXT) AS "Session Id",
        day + to_seconds(turn % 80 * 30 + luck % 20) AS "Time", 'UTC' AS "Time Zone",
        if(luck < 20, '.', (luck / 8)::TEXT) AS "Duration (sec)",
        if(is_hint, 'HINT_REQUEST', 'ATTEMPT') AS "Student Response Type",
        if(is_hint, 'HINT_MSG', 'RESULT') AS "Tutor Response Type",
        'A simulated course' AS "Level (Sequence)", 'Unit, number ' || problem // 50 AS "Level (Unit)",
        'Module ' || problem // 10 AS "Level (Module)", 'activity_' || problem AS "Problem Name",
        1 AS "Problem View", day + to_seconds(turn % 80 // 8 * 240) AS "Problem Start Time",
        if(is_step, 'q' || step || '_input UpdateRadioButton', NULL) AS "Step Name",
        if(is_step, 1 + (turn % 8 IN (1, 4))::INTEGER, NULL) AS "Attempt At Step",
        CASE WHEN NOT is_step THEN NULL WHEN is_hint THEN 'HINT' WHEN luck < 400 THEN 'INCORRECT'
            ELSE 'CORRECT' END AS "Outcome",
        'q' || step || '_input' AS "Selection", 'UpdateRadioButton' AS "Action",
        '<material>Choice "' || luck % 4 || '"</material>' AS "Input",
        'Compare the two sides, then try part ' || part || ' again.' AS "Feedback Text",
        'skill_' || step % 150 AS "KC (Skills)", NULL AS "KC Category (Skills)",
        if(step % 4 = 0 AND NOT is_hint, 'skill_' || 150 + step % 30, NULL) AS "KC (Skills) again",
        'Single-KC' AS "KC (Single-KC)", 'KC' || step AS "KC (Unique-step)", 'School' AS "School"
    FROM drawn"""
_BARE_LOAD = """
import duckdb, sys
duckdb.connect(sys.argv[1]).execute(
    "CREATE TABLE log AS FROM read_csv(?, delim='\\t', header=true, quote='', escape='')", [sys.argv[2]]
).close()"""


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    gigabytes: float


def simulate_export(path: Path, rows: int) -> None:
    with duckdb.connect(config={"memory_limit": "2GB"}) as db:
        names = db.sql(_SIMULATE, params={"rows": 0}).columns
        header = "\t".join(name.removesuffix(" again") for name in names) + "\n"
        db.execute(
            f"COPY ({_SIMULATE}) TO $path (DELIMITER '\t', QUOTE '', HEADER false, "
            "PREFIX $header, SUFFIX '\n')",
            {"rows": rows, "path": str(path), "header": header},
        )


def cost(*arguments: object) -> Cost:
    """Of a new Python process, start-up included."""
    start = time.perf_counter()
    child = subprocess.Popen([sys.executable, *map(str, arguments)], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        raise RuntimeError(f"{arguments} failed")
    peak_bytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return Cost(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, peak_bytes / 1e9)


def run() -> Table:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        export, course = folder / "transactions.txt", folder / "course.duckdb"
        # In a child, since a process starts with the peak memory of its parent.
        cost("-c", f"from {__spec__.name} import *; simulate_export(Path({str(export)!r}), TRANSACTIONS)")
        size = export.stat().st_size / 1e9
        bare = cost("-c", _BARE_LOAD, folder / "bare.duckdb", export)
        ours = cost("-m", "kcdash", "import", course, export)
        imported = Course(course)
        responses = imported.info()["responses"]
        imported.close()
    ratio = ours.seconds / bare.seconds
    return Table(
        "Importing a large export",
        f"A simulated export of {TRANSACTIONS:,} transactions ({size:.1f} GB), which rolls up to "
        f"{responses:,} responses. The peer only loads that file into a table of a DuckDB file. "
        "Each runs in a new process.",
        ["Measure", "Bare DuckDB load", "`kcdash import`"],
        [
            ["Time", f"{bare.seconds:.1f} s", f"{ours.seconds:.1f} s ({ratio:.2f} times)"],
            ["Processor time", f"{bare.cpu_seconds:.1f} s", f"{ours.cpu_seconds:.1f} s"],
            ["Peak memory", f"{bare.gigabytes:.2f} GB", f"{ours.gigabytes:.2f} GB"],
        ],
    )


if __name__ == "__main__":
    main(run)
