"""`kcdash cluster`."""

from pathlib import Path
from typing import Any

import click

from kcdash.cli.common import course_argument, terminal_progress
from kcdash.cli.language_models import agreed, chosen_model, language_model_options
from kcdash.course import Course
from kcdash.errors import KcdashError
from kcdash.words import count, shorten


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
@click.option("--refine", is_flag=True, help="Also save a second model, refined with students' answers.")
@click.option(
    "--afresh", is_flag=True, help="Have the language model write a new list in place of the present."
)
@language_model_options("First have a language model write the skill list, or tag what it lacks.")
def cluster(
    course_path: Path,
    k: str,
    name: str,
    method: str | None,
    keep: str | None,
    refine: bool,
    afresh: bool,
    **options: Any,
) -> None:
    """Make a KC model of the course's skill list, or else by grouping its questions, and save it."""
    by, course = chosen_model(options), Course(course_path)
    if afresh and not options["route"]:
        raise click.UsageError("--afresh needs --with openai or --with local.")
    clusters, earlier = course.clusters, course.model(keep) if keep else None
    if method:
        clusters.configure(method=method)
    if options["subject"] is not None:
        course.chatbot.set_subject(options["subject"])
    # A person's model cannot be drafted again, so it is refined as it stands.
    if refine and any(model.name == name and model.origin != "generated" for model in course.models()):
        _refine(course, name)
        return
    if options["route"]:
        if clusters.settings.method == "paper":
            raise KcdashError(
                "The paper's method takes raw KCs from a request for each question. Run `kcdash extract "
                "--extractor openai` first, or pass --method default."
            )
        clusters.check_name(name)
        skill_list = course.chatbot.afresh() if afresh else course.chatbot
        with terminal_progress() as progress:
            needs = skill_list.needs(by, progress)
        if not agreed(needs, options, is_free=not skill_list.status().waiting):
            return
        with terminal_progress() as progress:
            skill_list.ask(by, progress)
    with terminal_progress() as progress:
        model = clusters.generate(int(k) if k.isdecimal() else k, name, keep=earlier, progress=progress)
    folders = f" in {count(len(model.topics), 'topic')}" if model.topics else ""
    click.echo(
        f"Saved “{model.name}”: {count(len(model.kcs), 'KC')}{folders}, on {count(len(model.tags), 'item')}."
    )
    if k == "auto":
        click.echo(clusters.recommendation().reason)
    if not model.recipe["from_list"]:
        if model.recipe["extraction"].get("extractor") == "builtin":
            click.echo("Its labels are only key words. For a list of named skills, run `kcdash chatbot`.")
    elif waiting := course.chatbot.status().waiting:
        click.echo(
            f"The list has no skill yet for {count(waiting, 'question')}: `kcdash chatbot` asks for them."
        )
    if aside := int((clusters.points().set_aside != "").sum()):
        click.echo(f"Set aside: {count(aside, 'raw KC')}. The app shows why, and can bring them back.")
    if earlier:
        new = model.seen_items - earlier.seen_items - earlier.tags.keys()
        joined = sum(any(model.kcs[kc].kept for kc in model.tags.get(item, ())) for item in new)
        kept = count(sum(kc.kept for kc in model.kcs.values()), "KC")
        click.echo(f"Kept {kept}. Of {count(len(new), 'new item')}, {joined} joined them.")
    if refine:
        _refine(course, model.name)


def _refine(course: Course, draft: str) -> None:
    with terminal_progress() as progress:
        model = course.clusters.refine(draft, progress=progress)
    changes = course.clusters.changes(model.name)
    for _, question, before, after in changes:
        click.echo(f"{shorten(question, 70)}\n  {'; '.join(before)} -> {'; '.join(after)}")
    click.echo(
        f"Saved “{model.name}”. Half of the students changed the KCs of {count(len(changes), 'item')}, "
        "so only the other half judges it."
    )


COMMANDS = [cluster]
