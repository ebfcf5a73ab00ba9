"""`kcdash import` and `kcdash info`."""

import json
import shlex
from pathlib import Path
from typing import Any

import click

from kcdash.cli.common import course_argument, json_option, terminal_progress
from kcdash.course import Course
from kcdash.errors import KcdashError


@click.command("import")
@course_argument
@click.argument("files", metavar="FILE...", nargs=-1, required=True, type=click.Path(path_type=Path))
@click.option("--student", metavar="COLUMN", help="In a plain table of responses: who answered.")
@click.option("--question", metavar="COLUMN", help="Which question was answered.")
@click.option("--correct", metavar="COLUMN", help="Whether the answer was right.")
@click.option("--step", metavar="COLUMN", help="Which part of the question, if it has parts.")
@click.option("--time", metavar="COLUMN", help="When. Without it, the order of the rows counts.")
@click.option("--skill", metavar="COLUMN", help="The question's KC, which makes a human KC model.")
@click.option("--yes", "-y", is_flag=True, help="Take the suggested column wherever none is named.")
def import_(course_path: Path, files: tuple[Path, ...], yes: bool, **named: str | None) -> None:
    """Add files to COURSE, creating it if need be. Each file is recognised by its content."""
    is_new = not course_path.expanduser().exists()
    course = Course(course_path, create=True)
    try:
        _import(course, files, {role: name for role, name in named.items() if name}, yes)
    except BaseException:
        if is_new and not any(course.info().values()):
            course.delete()
        raise
    _print(course.info())


@click.command()
@course_argument
@json_option
def info(course_path: Path, as_json: bool) -> None:
    """Show what COURSE holds."""
    summary = Course(course_path).info()
    if as_json:
        click.echo(json.dumps(summary, indent=2))
    else:
        _print(summary)


def _import(course: Course, files: tuple[Path, ...], columns: dict[str, str], yes: bool) -> None:
    from kcdash.formats.response_table import REQUIRED, ColumnsNeeded

    with terminal_progress() as progress:
        try:
            complete = not yes and all(role in columns for role in REQUIRED)
            report = course.import_files(files, columns=columns if complete else None, progress=progress)
        except ColumnsNeeded as needed:
            chosen = {
                role: name for role, name in needed.suggested.items() if name not in columns.values()
            } | columns
            if missing := [role for role in REQUIRED if role not in chosen]:
                raise KcdashError(f"{needed} Name it with --{missing[0]}.") from None
            if not yes:
                options = " ".join(f"--{role} {shlex.quote(name)}" for role, name in chosen.items())
                raise KcdashError(f"{needed} Add --yes to take these, or change them: {options}") from None
            report = course.import_files(files, columns=chosen, progress=progress)
    for name, kinds in report.files.items():
        click.echo(f"{name}: {', '.join(kinds)}")
    for note in report.notes:
        click.echo(f"Note: {note}")


def _print(summary: dict[str, Any]) -> None:
    for name, number in summary.items():
        if name != "models":
            click.echo(f"{name.replace('_', ' ').capitalize():<14}{number:>12,}")
    for name, kcs in summary["models"].items():
        click.echo(f"KC model {name}: {kcs:,} KC{'' if kcs == 1 else 's'}")


COMMANDS = [import_, info]
