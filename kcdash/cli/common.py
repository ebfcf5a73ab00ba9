"""What the commands share."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from kcdash.progress import Progress, silent

FILE = click.Path(dir_okay=False, path_type=Path)
course_argument = click.argument("course_path", metavar="COURSE", type=FILE)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
base_url_option = click.option("--base-url", help="The endpoint. Default: OPENAI_BASE_URL, else OpenAI.")
key_variable_option = click.option(
    "--key-variable", metavar="NAME", help="The environment variable with this endpoint's key."
)


@contextmanager
def terminal_progress() -> Iterator[Progress]:
    """A progress line on standard error, when a person is watching it."""
    if not sys.stderr.isatty():
        yield silent
        return
    try:
        yield lambda done, activity: click.echo(f"\r\x1b[K{done:4.0%} {activity}", nl=False, err=True)
    finally:
        click.echo("\r\x1b[K", nl=False, err=True)
