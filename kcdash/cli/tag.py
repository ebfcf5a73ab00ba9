"""`kcdash tag`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from kcdash.cli.common import FILE, course_argument, terminal_progress
from kcdash.cli.language_models import agreed, chosen_model, language_model_options
from kcdash.course import Course
from kcdash.words import count, shorten

if TYPE_CHECKING:
    from kcdash.drafting.objectives.checking import Checking


@click.command()
@course_argument
@click.argument("objectives_file", type=FILE, required=False)
@click.option("--name", default="Objectives", help="The model to make, or to bring up to date.")
@click.option("--encoding", metavar="NAME", help="The file's text encoding, if kcdash cannot tell.")
@click.option("--ask", is_flag=True, help="Check the least certain tags here, one at a time.")
@click.option("--draft", is_flag=True, help="Add KCs for the questions that seem to fit no objective.")
@language_model_options("Have a language model tag the questions, which is far more often right.")
def tag(
    course_path: Path,
    objectives_file: Path | None,
    name: str,
    encoding: str | None,
    ask: bool,
    draft: bool,
    **options: Any,
) -> None:
    """Tag every question with one of your objectives. Without a file, tag the named model's new questions."""
    by, course = chosen_model(options), Course(course_path)
    objectives = course.objectives
    with terminal_progress() as progress:
        if objectives_file:
            name = objectives.tag(objectives.read(objectives_file, encoding=encoding), name, progress).name
        elif not options["route"]:
            name = objectives.check(name).propose(progress).name
    if options["route"]:
        tagging = course.tagging(name)
        if options["subject"] is not None:
            tagging.set_subject(options["subject"])
        if agreed(tagging.needs(by), options, is_free=not tagging.status().waiting):
            with terminal_progress() as progress:
                tagging.ask(by, progress)
            if left := tagging.status().waiting:
                click.echo(f"No usable reply for {count(left, 'question')}. Run this again to retry.")
        name = tagging.name
    checking = objectives.check(name)
    if ask:
        _ask(checking)
    if draft:
        with terminal_progress() as progress:
            drafts = checking.drafts(progress)
        checking.add(*drafts)
        for one in drafts:
            click.echo(f"Added “{one.name}” for {count(len(one.questions), 'question')}.")
    _report(checking)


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
        f"Still to check, in the app or with --ask: {count(counts['unchecked'], 'question')}."
    )
    for gap, heading in (("none", "No question found so far"), ("too few", "Too few questions so far")):
        if names := coverage.kc[coverage.gap == gap].tolist():
            click.echo("\n  ".join([f"{heading}:", *(shorten(name, 100) for name in names)]))
    if misfits := checking.misfits():
        click.echo(f"{count(len(misfits), 'question')} may fit no objective. --draft adds KCs for them.")


COMMANDS = [tag]
