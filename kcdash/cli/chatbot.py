"""`kcdash chatbot`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

import click

from kcdash.cli.common import course_argument, terminal_progress
from kcdash.course import Course
from kcdash.errors import KcdashError

if TYPE_CHECKING:
    from kcdash.drafting.task import Task


@click.command()
@course_argument
@click.argument("replies", metavar="[REPLY]...", nargs=-1, type=click.File("rb"))
@click.option(
    "--all", "every", is_flag=True, help="Print every prompt that can be asked now, not only the next."
)
@click.option("--afresh", is_flag=True, help="Draft a new skill list. Give it with the first reply too.")
@click.option("--tag", metavar="MODEL", help="Tag this model's new questions with its own KCs instead.")
@click.option("--name", metavar="MODEL", help="Name this model's groups instead.")
def chatbot(
    course_path: Path,
    replies: tuple[BinaryIO, ...],
    every: bool,
    afresh: bool,
    tag: str | None,
    name: str | None,
) -> None:
    """Print the prompt that drafts the skill list or, given files of a chatbot's replies, take them."""
    from kcdash.importing.files.text import decode

    if afresh + bool(tag) + bool(name) > 1:
        raise click.UsageError("Give only one of --afresh, --tag and --name.")
    course = Course(course_path)
    skill_list = course.chatbot.afresh() if afresh else course.chatbot
    task: Task = course.tagging(tag) if tag else course.naming(name, "chatbot") if name else skill_list
    refusals = []
    for reply in replies:
        try:
            click.echo(task.paste(decode(reply.read())).sentence, err=True)
        except KcdashError as error:
            refusals.append(f"{reply.name}: {error}")
    with terminal_progress() as progress:
        prompts = task.prompts(progress)
    if every or not replies:
        for number, prompt in enumerate(prompts if every else prompts[:1], 1):
            heading = f"======== Prompt {number} of {len(prompts)} ========\n" if every else ""
            click.echo(heading + prompt.text)
    if task is skill_list:
        onward = "" if prompts else " `kcdash cluster` makes a KC model of the list."
        click.echo(skill_list.status().sentence + onward, err=True)
    elif task.saved_in:
        click.echo(f"Saved in “{task.saved_in}”.", err=True)
    elif not prompts:
        click.echo("There is nothing left to ask.", err=True)
    if refusals:
        raise KcdashError(" ".join(refusals))


COMMANDS = [chatbot]
