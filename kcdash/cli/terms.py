"""`kcdash terms` and `kcdash rules`: which responses count."""

import json
from dataclasses import asdict
from pathlib import Path

import click

from kcdash.cli.common import course_argument, json_option
from kcdash.course import Course
from kcdash.words import count


@click.command()
@course_argument
@json_option
@click.option(
    "--use",
    metavar="TERM",
    multiple=True,
    help="Score and export this term: its number or name, newest, or all. Repeat it for several.",
)
def terms(course_path: Path, as_json: bool, use: tuple[str, ...]) -> None:
    """List the terms of COURSE, oldest first, and choose which of them count."""
    course = Course(course_path)
    if use:
        every = [str(term.number) for term in course.terms()]
        meanings = {"all": every, "newest": every[-1:]}
        course.choose_terms([term for word in use for term in meanings.get(word, [word])])
    listed = course.terms()
    if as_json:
        click.echo(json.dumps([asdict(term) for term in listed], indent=2))
        return
    if not listed:
        click.echo("This course has no responses.")
    for term in listed:
        size = f"{count(term.responses, 'response')} of {count(term.students, 'student')}"
        click.echo(f"{term.number}. {term.name}: {size}{' (in use)' if term.in_use else ''}")


@click.command()
@course_argument
@json_option
@click.option(
    "--right-from",
    metavar="SHARE",
    type=click.FloatRange(0, 1, min_open=True),
    help="The share of a question's points that counts as right, such as 0.5. At first 1.",
)
@click.option(
    "--attempts", type=click.Choice(["first", "all"]), help="Which attempts count. At first: first."
)
@click.option(
    "--blanks",
    type=click.Choice(["missing", "wrong", "skip"]),
    help="What no answer is. At first missing: a lone blank is wrong, and several in an attempt don't count.",
)
def rules(course_path: Path, as_json: bool, **options: object) -> None:
    """Show or change how the marks of COURSE's quizzes become right and wrong answers."""
    course = Course(course_path)
    if changes := {name: value for name, value in options.items() if value is not None}:
        course.change_rules(**changes)
    if as_json:
        click.echo(json.dumps(asdict(course.rules()), indent=2))
        return
    click.echo(course.rules().sentence)
    if not any(term.quizzes for term in course.terms()):
        click.echo("This course has no quiz files, so these rules change nothing.")


COMMANDS = [terms, rules]
