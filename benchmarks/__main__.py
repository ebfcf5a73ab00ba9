"""`python -m benchmarks [--write] [NAME...]` runs benchmarks and prints the tables of docs/benchmarks.md."""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import click

from benchmarks.table import KEPT_COURSES

ROOT = Path(__file__).parents[1]
PAGE = ROOT / "docs" / "benchmarks.md"
# The page marks the place of each benchmark's tables with its module's name.
NAMES = re.findall(r"^<!-- (\w+) -->$", PAGE.read_text(encoding="utf-8"), re.MULTILINE)


@click.command()
@click.argument("names", nargs=-1, type=click.Choice(NAMES))
@click.option("--write", is_flag=True, help="Also put the tables in docs/benchmarks.md.")
def main(names: tuple[str, ...], write: bool) -> None:
    """Run the named benchmarks, or all, each in a process of its own."""
    with tempfile.TemporaryDirectory() as kept:
        env = {KEPT_COURSES: kept, **os.environ, "PYTHONUTF8": "1"}
        for name in names or NAMES:
            command = [sys.executable, "-m", f"benchmarks.{name}"]
            tables = subprocess.check_output(command, cwd=ROOT, encoding="utf-8", env=env)
            click.echo(tables, nl=False)
            if write:
                page = PAGE.read_text(encoding="utf-8")
                old = re.search(rf"(?<=<!-- {name} -->\n).*?(?=^<!-- |\Z)", page, re.DOTALL | re.MULTILINE)
                PAGE.write_text(page[: old.start()] + tables + page[old.end() :], encoding="utf-8")


main()
