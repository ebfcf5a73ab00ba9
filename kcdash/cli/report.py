"""`kcdash report`."""

from pathlib import Path

import click

from kcdash.cli.common import FILE, course_argument, terminal_progress
from kcdash.output import replacing


@click.command()
@course_argument
@click.argument("model")
@click.option("-o", "--output", type=FILE, required=True, help="The HTML file to write.")
def report(course_path: Path, model: str, output: Path) -> None:
    """Write a model's report: its verdict, map and KCs, with no student ids."""
    from kcdash import Course

    with terminal_progress() as progress, replacing(output) as draft:
        draft.write_text(Course(course_path).report(model, progress), encoding="utf-8")
    click.echo(f"Wrote {output}.")


COMMANDS = [report]
