"""`kcdash read-pictures`."""

from pathlib import Path

import click

from kcdash.cli.common import course_argument, terminal_progress
from kcdash.course import Course


@click.command("read-pictures")
@course_argument
def read_pictures(course_path: Path) -> None:
    """Read the text in the questions' pictures on this machine."""
    pictures = Course(course_path).pictures
    with terminal_progress() as progress:
        done = pictures.read(progress)
    texts = pictures.texts().values()
    click.echo(f"Pictures read: {done:,} now, {len(texts):,} in all, {sum(map(bool, texts)):,} with words.")


COMMANDS = [read_pictures]
