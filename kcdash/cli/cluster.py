"""`kcdash cluster`."""

from pathlib import Path

import click

from kcdash.cli.common import course_argument, terminal_progress
from kcdash.course import Course
from kcdash.words import count


@click.command()
@course_argument
@click.option("--k", default="auto", metavar="N|auto|silhouette|knee", help="How many KCs. Default: auto.")
@click.option("--name", default="Generated", metavar="MODEL", help="The model's name. Default: Generated.")
@click.option(
    "--method",
    type=click.Choice(["default", "paper"]),
    help="How to cluster. The course remembers the choice.",
)
@click.option("--keep", metavar="MODEL", help="Keep this model's approved and edited KCs as they are.")
def cluster(course_path: Path, k: str, name: str, method: str | None, keep: str | None) -> None:
    """Group the raw KCs into a KC model and save it."""
    course = Course(course_path)
    clusters, earlier = course.clusters, course.model(keep) if keep else None
    if method:
        clusters.configure(method=method)
    with terminal_progress() as progress:
        model = clusters.generate(int(k) if k.isdecimal() else k, name, keep=earlier, progress=progress)
    folders = f" in {count(len(model.topics), 'topic')}" if model.topics else ""
    click.echo(
        f"Saved “{model.name}”: {count(len(model.kcs), 'KC')}{folders}, on {count(len(model.tags), 'item')}."
    )
    if k == "auto":
        click.echo(clusters.recommendation().reason)
    if aside := int((clusters.points().set_aside != "").sum()):
        click.echo(
            f"Set aside: {count(aside, 'raw KC')}. The Clusters page shows why, and can bring them back."
        )
    if earlier:
        proposed = clusters.tag_new_items(earlier)
        joined, kept = sum(map(bool, proposed.values())), sum(kc.kept for kc in model.kcs.values())
        click.echo(f"Kept {count(kept, 'KC')}. Of {count(len(proposed), 'new item')}, {joined} joined them.")


COMMANDS = [cluster]
