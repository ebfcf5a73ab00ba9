"""`kcdash update`."""

import sys
from pathlib import Path

import click

from kcdash.cli.common import FILE, course_argument
from kcdash.course import Course
from kcdash.words import shorten


@click.command()
@course_argument
@click.argument("model")
@click.argument("table", type=FILE)
@click.option("--encoding", metavar="NAME", help="The file's text encoding, if kcdash cannot tell.")
@click.option("--dry-run", is_flag=True, help="Show the changes, and stop.")
@click.option("--yes", is_flag=True, help="Do not ask before applying them. Only a terminal is ever asked.")
def update(
    course_path: Path, model: str, table: Path, encoding: str | None, dry_run: bool, yes: bool
) -> None:
    """Take a model's table export back into it, after editing in a spreadsheet, as one edit."""
    edited = Course(course_path).edited_table(model, table, encoding=encoding)
    for kind, kc, detail, *_ in edited.changes:
        click.echo(f"{kind}\t{kc}\t{shorten(detail, 120)}".rstrip())
    for line in (*edited.notes, f"In all: {edited.summary}."):
        click.echo(line)
    if dry_run or not edited.changes:
        return
    if not yes and sys.stdin.isatty():
        click.confirm("Apply?", abort=True)
    click.echo(f"Saved in “{edited.apply().name}”.")


COMMANDS = [update]
