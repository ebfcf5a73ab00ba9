"""`kcdash tag`."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from kcdash.cli.common import FILE, base_url_option, course_argument, key_variable_option, terminal_progress
from kcdash.cli.extract import endpoint_from
from kcdash.course import Course
from kcdash.words import count, shorten

if TYPE_CHECKING:
    from kcdash.drafting.objectives.checking import Checking
    from kcdash.drafting.objectives.choosing import Choosing


@click.command()
@course_argument
@click.argument("objectives_file", type=FILE, required=False)
@click.option("--name", default="Objectives", help="The model to make, or to bring up to date.")
@click.option("--encoding", metavar="NAME", help="The file's text encoding, if kcdash cannot tell.")
@click.option("--ask", is_flag=True, help="Check the least certain tags here, one at a time.")
@click.option("--draft", is_flag=True, help="Add KCs for the questions that seem to fit no objective.")
@click.option("--with", "route", type=click.Choice(["openai"]), help="Have a language model choose as well.")
@click.option("--model", help="The language model.")
@base_url_option
@key_variable_option
@click.option("--dry-run", is_flag=True, help="Show the language model's cost, and send it nothing.")
@click.option("--yes", is_flag=True, help="Do not ask before sending. Only a terminal is ever asked.")
def tag(
    course_path: Path,
    objectives_file: Path | None,
    name: str,
    encoding: str | None,
    ask: bool,
    draft: bool,
    route: str | None,
    model: str | None,
    base_url: str | None,
    key_variable: str | None,
    dry_run: bool,
    yes: bool,
) -> None:
    """Tag every question with one of your objectives. Without a file, tag the named model's new questions."""
    if not route and (model or base_url or key_variable or dry_run):
        raise click.UsageError("--model, --base-url, --key-variable and --dry-run need --with openai.")
    endpoint = endpoint_from(key_variable, base_url=base_url, model=model) if route else None
    objectives = Course(course_path).objectives
    with terminal_progress() as progress:
        if objectives_file:
            saved = objectives.tag(objectives.read(objectives_file, encoding=encoding), name, progress)
        else:
            saved = objectives.check(name).propose(progress)
    if endpoint:
        _choose(objectives.check(saved.name).choosing(endpoint), dry_run=dry_run, yes=yes)
    checking = objectives.check(saved.name)
    if ask:
        _ask(checking)
    if draft:
        with terminal_progress() as progress:
            drafts = checking.drafts(progress)
        checking.add(*drafts)
        for one in drafts:
            click.echo(f"Added “{one.name}” for {count(len(one.questions), 'question')}.")
    _report(checking)


def _choose(choosing: Choosing, *, dry_run: bool, yes: bool) -> None:
    click.echo(choosing.sentence())
    if dry_run:
        return
    if choosing.to_send() and not yes and sys.stdin.isatty():
        click.confirm("Start?", abort=True)
    with terminal_progress() as progress:
        choosing.run(progress)
    if failed := choosing.to_send():
        click.echo(f"No usable reply for {count(len(failed), 'question')}. Run this again to retry.")


def _ask(checking: Checking) -> None:
    while queue := checking.queue():
        question, title, choices, _ = queue[0]
        click.echo(f"\n{title or question}")
        for number, kc in enumerate(choices, 1):
            click.echo(f"  {number}. {checking.model.kcs[kc].name}")
        options = {kc.name: [kc_id] for kc_id, kc in checking.model.kcs.items()}
        options |= {"0": [], **{str(number): [kc] for number, kc in enumerate(choices, 1)}}
        reply = click.prompt("A number or a KC's name; 0 for none; Enter to stop", "", show_default=False)
        if not reply:
            return
        if reply in options:
            checking.answer(question, options[reply])
        else:
            click.echo("That is none of the choices, and no KC's name.")


def _report(checking: Checking) -> None:
    model, counts, coverage = checking.model, checking.counts(), checking.coverage()
    click.echo(
        f"Saved “{model.name}”: {count(len(model.kcs), 'KC')}, on {count(len(model.tags), 'item')}. "
        f"Still to check, on the Objectives page or with --ask: {count(counts['unchecked'], 'question')}."
    )
    for gap, heading in (("none", "No question so far"), ("too few", "Too few questions so far")):
        if names := coverage.kc[coverage.gap == gap].tolist():
            click.echo("\n  ".join([f"{heading}:", *(shorten(name, 100) for name in names)]))
    if misfits := checking.misfits():
        click.echo(f"{count(len(misfits), 'question')} may fit no objective. --draft adds KCs for them.")


COMMANDS = [tag]
