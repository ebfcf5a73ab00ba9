"""What the commands share."""

import math
import shutil
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from kcdash.locations import courses_folder
from kcdash.progress import Progress, Waiting

SECONDS_BETWEEN_NOTES = 30
FILE = click.Path(dir_okay=False, path_type=Path)


def _course_path(context: click.Context, parameter: click.Parameter, given: Path) -> Path:
    """A file that exists comes first, then the app's course of that name. Any other path is left as it is."""
    if not given.expanduser().is_file() and given.name == str(given):
        for path in courses_folder().glob("*.duckdb"):
            if path.stem.casefold() == given.name.casefold():
                return path
    return FILE.convert(given, parameter, context)


course_argument = click.argument(
    "course_path", metavar="COURSE", type=click.Path(path_type=Path), callback=_course_path
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
base_url_option = click.option("--base-url", help="The endpoint. Default: OPENAI_BASE_URL, else OpenAI.")
key_variable_option = click.option(
    "--key-variable", metavar="NAME", help="The environment variable with this endpoint's key."
)


@contextmanager
def terminal_progress() -> Iterator[Progress]:
    """A progress line on standard error, when a person is watching it. A log gets only the hold-ups."""
    if not sys.stderr.isatty():
        yield _noting_waits()
        return
    try:
        yield _redraw_line
    finally:
        click.echo("\r\x1b[K", nl=False, err=True)


def _redraw_line(done: float, activity: str) -> None:
    # A line that wraps could not be drawn over.
    line = f"{done:4.0%} {activity}"[: shutil.get_terminal_size().columns - 1]
    click.echo(f"\r\x1b[K{line}", nl=False, err=True)


def _noting_waits() -> Progress:
    noted_at = -math.inf

    def note(done: float, activity: str) -> None:
        nonlocal noted_at
        if isinstance(activity, Waiting) and time.monotonic() - noted_at >= SECONDS_BETWEEN_NOTES:
            noted_at = time.monotonic()
            click.echo(activity, err=True)

    return note
