"""`kcdash report`."""

from pathlib import Path

import click

from kcdash.cli.common import FILE, course_argument, terminal_progress


@click.command()
@course_argument
@click.argument("model")
@click.option("-o", "--output", type=FILE, required=True, help="The HTML file to write.")
def report(course_path: Path, model: str, output: Path) -> None:
    """Write a model's report: its verdict, map and KCs, with no student ids."""
    from kcdash import Course

    if output.suffix.lower() not in (".html", ".htm"):
        raise click.BadParameter("a report's name must end in .html.", param_hint="-o")
    with terminal_progress() as progress:
        page = Course(course_path).report(model, progress)
    output.write_text(page, encoding="utf-8")
    click.echo(f"Wrote {output}.")


COMMANDS = [report]
