"""Choosing a language model on the command line, and asking before anything is sent to it."""

import os
import sys
from collections.abc import Callable
from typing import Any

import click

from kcdash.cli.common import base_url_option, key_variable_option
from kcdash.errors import KcdashError
from kcdash.llm.endpoint import Endpoint

Command = Callable[..., None]


def language_model_options(purpose: str, *, default: str | None = None) -> Callable[[Command], Command]:
    """The options that `chosen_model` and `agreed` read. `purpose` is the help of `--with`."""
    options = [
        click.option(
            "--with", "route", type=click.Choice(["local", "openai"]), default=default, help=purpose
        ),
        click.option(
            "--model", help="The language model. A local one is a name on Hugging Face, or a folder."
        ),
        click.option("--subject", help="What the course is about, in a few words. The course remembers it."),
        base_url_option,
        key_variable_option,
        click.option(
            "--dry-run", is_flag=True, help="Show the cost, or the download and time, and ask nothing."
        ),
        click.option(
            "--yes", is_flag=True, help="Do not ask before starting. Only a terminal is ever asked."
        ),
    ]

    def decorated(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorated


def chosen_model(options: dict[str, Any]) -> Endpoint | str | None:
    """An endpoint, or a local model's name. None stands for the best local one."""
    if options["route"] != "openai" and (options["base_url"] or options["key_variable"]):
        raise click.UsageError("--base-url and --key-variable need --with openai.")
    if not options["route"] and (options["model"] or options["dry_run"]):
        raise click.UsageError("--model and --dry-run need --with openai or --with local.")
    if options["route"] != "openai":
        return options["model"]
    return endpoint_from(options["key_variable"], base_url=options["base_url"], model=options["model"])


def agreed(needs: str, options: dict[str, Any], *, is_free: bool = False) -> bool:
    """Say what a run takes. False for a dry run."""
    click.echo(needs)
    if not (options["dry_run"] or options["yes"] or is_free) and sys.stdin.isatty():
        click.confirm("Start?", abort=True)
    return not options["dry_run"]


def endpoint_from(key_variable: str | None, **settings: Any) -> Endpoint:
    """The endpoint that a command's options describe. Those not given take their defaults."""
    given = {name: value for name, value in settings.items() if value}
    if key_variable:
        if not os.environ.get(key_variable):
            raise KcdashError("The environment variable that --key-variable names is not set.")
        given["key"] = os.environ[key_variable]
    return Endpoint(**given)
