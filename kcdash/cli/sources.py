"""`kcdash sources`."""

import json
from dataclasses import asdict
from pathlib import Path

import click

from kcdash.cli.common import course_argument, json_option
from kcdash.course import Course


@click.command()
@course_argument
@json_option
@click.option("--remove", metavar="NAME", help="Take this source out, and restore what it replaced.")
def sources(course_path: Path, as_json: bool, remove: str | None) -> None:
    """List the files that were imported into COURSE, oldest first, with what each brought."""
    course = Course(course_path)
    if remove is not None:
        for line in [f"Removed {remove}.", *course.remove_source(remove)]:
            click.echo(line, err=as_json)
    listed = course.sources()
    if as_json:
        records = [asdict(source) for source in listed]
        click.echo(json.dumps(records, indent=2, default=lambda time: time.isoformat(timespec="seconds")))
        return
    if not listed:
        click.echo("This course has no sources.")
    for source in listed:
        when = f" ({source.imported_at:%Y-%m-%d %H:%M})" if source.imported_at else ""
        click.echo(f"{source.name}{when}: {source.brought}")


COMMANDS = [sources]
