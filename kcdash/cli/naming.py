"""`kcdash name`."""

import sys
from pathlib import Path

import click

from kcdash.cli.common import base_url_option, course_argument, key_variable_option, terminal_progress
from kcdash.cli.extract import endpoint_from
from kcdash.course import Course
from kcdash.words import count


@click.command("name")
@course_argument
@click.argument("kc_model", metavar="MODEL")
@click.option(
    "--with",
    "route",
    type=click.Choice(["local", "openai"]),
    default="local",
    help="A language model on this machine, which is the default, or at an OpenAI-compatible endpoint.",
)
@click.option("--model", help="The language model. A local one is a name on Hugging Face, or a folder.")
@click.option("--subject", help="What the course is about, in a few words. The course remembers it.")
@base_url_option
@key_variable_option
@click.option("--dry-run", is_flag=True, help="Show the download, memory and time, or the cost, and stop.")
@click.option("--yes", is_flag=True, help="Do not ask before starting. Only a terminal is ever asked.")
def name_kcs(
    course_path: Path,
    kc_model: str,
    route: str,
    model: str | None,
    subject: str | None,
    base_url: str | None,
    key_variable: str | None,
    dry_run: bool,
    yes: bool,
) -> None:
    """Have a language model name and describe a model's KCs and topics. Approved and edited KCs stay."""
    if route == "local" and (base_url or key_variable):
        raise click.UsageError("--base-url and --key-variable need --with openai.")
    course = Course(course_path)
    before = course.model(kc_model)
    by = endpoint_from(key_variable, base_url=base_url, model=model) if route == "openai" else model
    naming = course.naming(kc_model, by)
    if subject is not None:
        naming.set_subject(subject)
    plan = naming.plan()
    click.echo(f"To name: {plan.scope}. {plan.sentence}")
    if dry_run:
        return
    if plan.to_ask and not yes and sys.stdin.isatty():
        click.confirm("Start?", abort=True)
    with terminal_progress() as progress:
        named = naming.run(progress)
    changed = {kc: new for kc, new in named.kcs.items() if kc in before.kcs and new != before.kcs[kc]}
    for kc, new in changed.items():
        click.echo(f"{before.kcs[kc].name} -> {new.name}")
    click.echo(f"Saved in “{named.name}”: {count(len(changed), 'KC')} with a new name or description.")


COMMANDS = [name_kcs]
