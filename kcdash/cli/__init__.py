"""The `kcdash` command. Commands import what they need when they run, so `--help` is instant."""

import atexit
import gc
import io
import os
import sys
from typing import cast

import click

from kcdash.cli import (
    chatbot,
    cluster,
    compare,
    content,
    data,
    export,
    extract,
    insights,
    naming,
    run,
    sources,
    tag,
    update,
)
from kcdash.errors import explain


@click.group(invoke_without_command=True)
@click.option("--port", type=click.IntRange(1, 65535), help="For the app. Default: the first free from 8501.")
@click.option("--no-browser", is_flag=True, help="Serve the app without opening a browser.")
@click.version_option(package_name="kcdash")
@click.pass_context
def kcdash(context: click.Context, port: int | None, no_browser: bool) -> None:
    """Draft, review and score KC models for a DataShop course. With no command, open the app."""
    if context.invoked_subcommand is None:
        from kcdash.ui.launcher import launch

        launch(port=port, open_browser=not no_browser)


for module in (
    data,
    sources,
    content,
    extract,
    chatbot,
    cluster,
    naming,
    tag,
    update,
    compare,
    insights,
    export,
    run,
):
    for command in module.COMMANDS:
        kcdash.add_command(command)


def main() -> None:
    # Libraries make millions of lasting objects as they load, which each collection would walk again.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    # On Windows a pipe has a code page, which lacks most characters.
    cast(io.TextIOWrapper, sys.stdout).reconfigure(errors="backslashreplace")
    try:
        kcdash(prog_name="kcdash")
    except Exception as error:
        if os.environ.get("KCDASH_DEBUG"):
            raise
        click.echo(f"Error: {explain(error)}", err=True)
        sys.exit(1)
