"""`kcdash sources`, `kcdash terms` and `kcdash rules`: which responses count."""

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
@click.option("--remove", metavar="NAME", help="Take this source out of the course.")
@click.option("--set-aside", metavar="NAME", help="Keep this source, but leave its responses out.")
@click.option("--bring-back", metavar="NAME", help="Use the responses of a source that was set aside.")
@click.option("--move", metavar="NAME TERM", nargs=2, help="Put its responses in that term, or in a new one.")
def sources(
    course_path: Path,
    as_json: bool,
    remove: str | None,
    set_aside: str | None,
    bring_back: str | None,
    move: tuple[str, str] | None,
) -> None:
    """List the files that were imported into COURSE, oldest first, with what each brought."""
    course, lines = Course(course_path), []
    if remove is not None:
        lines += [f"Removed {remove}.", *course.remove_source(remove)]
    for name, aside in ((set_aside, True), (bring_back, False)):
        lines += [] if name is None else course.set_source_aside(name, aside)
    if move:
        lines += course.move_source(*move)
    for line in lines:
        click.echo(line, err=as_json)
    listed = course.sources()
    if as_json:
        records = [asdict(source) for source in listed]
        click.echo(json.dumps(records, indent=2, default=lambda time: time.isoformat(timespec="seconds")))
        return
    if not listed:
        click.echo("This course has no sources.")
    for source in listed:
        when = f" ({source.imported_at:%Y-%m-%d %H:%M})" if source.imported_at else ""
        click.echo(f"{source.name}{when}: {source.brought}")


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


COMMANDS = [sources, terms, rules]
