"""`python -m benchmarks [--write] [NAME...]` runs benchmarks and prints the tables of docs/benchmarks.md."""

import os
import re
import subprocess
import sys
from pathlib import Path

import click

NAMES = (
    "transfer",
    "verdict_speed",
    "cluster_quality",
    "local_names",
    "objectives",
    "insights",
    "suspects",
    "term_changes",
    "verdicts",
    "tracing",
    "afm_speed",
    "drafting_speed",
    "sweep_speed",
    "import_speed",
    "quiz_import_speed",
    "extraction_speed",
    "app_speed",
    "faults",
)
ROOT = Path(__file__).parents[1]
PAGE = ROOT / "docs" / "benchmarks.md"


@click.command()
@click.argument("names", nargs=-1, type=click.Choice(NAMES))
@click.option("--write", is_flag=True, help="Also put the tables in docs/benchmarks.md.")
def main(names: tuple[str, ...], write: bool) -> None:
    """Run the named benchmarks, or all, each in a process of its own."""
    for name in names or NAMES:
        command = [sys.executable, "-m", f"benchmarks.{name}"]
        tables = subprocess.check_output(
            command, cwd=ROOT, encoding="utf-8", env={**os.environ, "PYTHONUTF8": "1"}
        )
        click.echo(tables, nl=False)
        if write:
            page = PAGE.read_text(encoding="utf-8")
            old = re.search(rf"(?<=<!-- {name} -->\n).*?(?=^<!-- |\Z)", page, re.DOTALL | re.MULTILINE)
            PAGE.write_text(page[: old.start()] + tables + page[old.end() :], encoding="utf-8")


main()
