"""`kcdash cluster`."""

from pathlib import Path

import click

from kcdash.cli.common import course_argument, terminal_progress
from kcdash.course import Course
from kcdash.words import count


@click.command()
@course_argument
@click.option("--k", default="auto", metavar="N|auto|silhouette", help="How many KCs. Default: auto.")
@click.option("--name", default="Generated", metavar="MODEL", help="The model's name. Default: Generated.")
def cluster(course_path: Path, k: str, name: str) -> None:
    """Group the raw KCs into a KC model and save it."""
    with terminal_progress() as progress:
        model = Course(course_path).clusters.generate(int(k) if k.isdecimal() else k, name, progress=progress)
    click.echo(f"Saved “{model.name}”, with {count(len(model.kcs), 'KC')}.")


COMMANDS = [cluster]
