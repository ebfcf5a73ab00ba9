"""`kcdash name`."""

from pathlib import Path
from typing import Any

import click

from kcdash.cli.common import course_argument, terminal_progress
from kcdash.cli.language_models import agreed, chosen_model, language_model_options
from kcdash.course import Course
from kcdash.words import count


@click.command("name")
@course_argument
@click.argument("kc_model", metavar="MODEL")
@language_model_options("A language model on this machine, the default, or at an endpoint.", default="local")
def name_kcs(course_path: Path, kc_model: str, **options: Any) -> None:
    """Have a language model name and describe a model's KCs and topics. Approved and edited KCs stay."""
    by, course = chosen_model(options), Course(course_path)
    before, naming = course.model(kc_model), course.naming(kc_model, by)
    if options["subject"] is not None:
        naming.set_subject(options["subject"])
    plan = naming.plan()
    if not agreed(f"To name: {count(plan.kcs, 'KC')}. {plan.sentence}", options, is_free=not plan.to_ask):
        return
    with terminal_progress() as progress:
        named = naming.run(progress)
    changed = {kc: new for kc, new in named.kcs.items() if kc in before.kcs and new != before.kcs[kc]}
    for kc, new in changed.items():
        click.echo(f"{before.kcs[kc].name} -> {new.name}")
    click.echo(f"Saved in “{named.name}”: {count(len(changed), 'KC')} with a new name or description.")


COMMANDS = [name_kcs]
