"""`kcdash export`."""

from pathlib import Path

import click

from kcdash.cli.common import FILE, course_argument, terminal_progress
from kcdash.course import Course
from kcdash.exporting.formats import FORMATS


@click.command()
@course_argument
@click.argument("model")
@click.option(
    "--format", "file_format", type=click.Choice(list(FORMATS)), default="kc-model", show_default=True
)
@click.option("--output", "-o", type=FILE, required=True, help="The file to write.")
@click.option("--inherit-from", metavar="MODEL", help="Give items without a KC those of this model.")
def export(course_path: Path, model: str, file_format: str, output: Path, inherit_from: str | None) -> None:
    """Write the KC model MODEL of COURSE to a file."""
    with terminal_progress() as progress:
        report = Course(course_path).exports.write(
            model, file_format, output, inherit_from=inherit_from, progress=progress
        )
    click.echo(f"Wrote {output}. {report.summary}")
    for note in report.notes:
        click.echo(f"Note: {note}")


COMMANDS = [export]
