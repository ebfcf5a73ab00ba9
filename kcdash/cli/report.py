"""`kcdash report` and `kcdash paper`."""

from pathlib import Path

import click

from kcdash.cli.common import FILE, course_argument, terminal_progress
from kcdash.cli.compare import rival_option
from kcdash.output import replacing


@click.command()
@course_argument
@click.argument("model")
@click.option("-o", "--output", type=FILE, required=True, help="The HTML file to write.")
@rival_option
def report(course_path: Path, model: str, output: Path, rival: str | None) -> None:
    """Write a model's report: its verdict, changes, map and KCs, with no student ids."""
    from kcdash import Course

    with terminal_progress() as progress, replacing(output) as draft:
        draft.write_text(Course(course_path).report(model, progress, rival=rival), encoding="utf-8")
    click.echo(f"Wrote {output}.")


@click.command()
@course_argument
@click.argument("model")
@click.option("-o", "--output", type=FILE, required=True, help="The zip file to write.")
@rival_option
def paper(course_path: Path, model: str, output: Path, rival: str | None) -> None:
    """Write the tables and figures of Moon et al. (EDM 2025) for this course, each as CSV and SVG."""
    from kcdash import Course

    with terminal_progress() as progress, replacing(output) as draft:
        results = Course(course_path).paper_results(model, rival, progress)
        draft.write_bytes(results.archive())
    click.echo("\n".join([*(one.title for one in results.results), *results.notes, f"Wrote {output}."]))


COMMANDS = [report, paper]
