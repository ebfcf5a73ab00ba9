"""`kcdash chatbot`."""

from pathlib import Path
from typing import BinaryIO

import click

from kcdash.cli.common import course_argument, terminal_progress
from kcdash.course import Course
from kcdash.errors import KcdashError


@click.command()
@course_argument
@click.argument("replies", metavar="[REPLY]...", nargs=-1, type=click.File("rb"))
@click.option("--all", "every", is_flag=True, help="Print every prompt that is left, not only the next.")
def chatbot(course_path: Path, replies: tuple[BinaryIO, ...], every: bool) -> None:
    """Print the next prompt to paste into a chatbot or, given files of its replies, take their raw KCs."""
    from kcdash.importing.files.text import decode

    step = Course(course_path).chatbot
    refusals = []
    for reply in replies:
        try:
            click.echo(step.paste(decode(reply.read())).sentence, err=True)
        except KcdashError as error:
            refusals.append(f"{reply.name}: {error}")
    if every or not replies:
        with terminal_progress() as progress:
            prompts = step.prompts(progress)
        for number, prompt in enumerate(prompts if every else prompts[:1], 1):
            heading = f"======== Prompt {number} of {len(prompts)} ========\n" if every else ""
            click.echo(heading + prompt.text)
    click.echo(step.status().sentence, err=True)
    if refusals:
        raise KcdashError(" ".join(refusals))


COMMANDS = [chatbot]
