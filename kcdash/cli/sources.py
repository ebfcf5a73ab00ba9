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
@click.option("--remove", metavar="NAME", help="Take this source out of the course.")
@click.option("--set-aside", metavar="NAME", help="Keep this source, but leave its responses out.")
@click.option("--bring-back", metavar="NAME", help="Use the responses of a source that was set aside.")
@click.option("--move", metavar="NAME TERM", nargs=2, help="Put its responses in that term, or in a new one.")
def sources(
    course_path: Path,
    as_json: bool,
    remove: str | None,
    set_aside: str | None,
    bring_back: str | None,
    move: tuple[str, str] | None,
) -> None:
    """List the files that were imported into COURSE, oldest first, with what each brought."""
    course, lines = Course(course_path), []
    if remove is not None:
        lines += [f"Removed {remove}.", *course.remove_source(remove)]
    for name, aside in ((set_aside, True), (bring_back, False)):
        lines += [] if name is None else course.set_source_aside(name, aside)
    if move:
        lines += course.move_source(*move)
    for line in lines:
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
