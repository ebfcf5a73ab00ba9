"""`kcdash leave-out`: which questions count in scores and mastery."""

from pathlib import Path

import click

from kcdash.cli.common import course_argument
from kcdash.course import Course
from kcdash.words import count


@click.command("leave-out")
@course_argument
@click.argument("problems", metavar="[PROBLEM]...", nargs=-1)
@click.option("--step", metavar="NAME", help="Only this step of each problem. Default: all of its steps.")
@click.option("--bring-back", is_flag=True, help="Let them count again.")
def leave_out(course_path: Path, problems: tuple[str, ...], step: str | None, bring_back: bool) -> None:
    """Leave questions of COURSE out of scores and mastery, and list those that are left out."""
    if not problems and (bring_back or step is not None):
        raise click.UsageError("Name at least one PROBLEM.")
    checks = Course(course_path).question_checks
    if chosen := [item for problem in problems for item in checks.named(problem, step)]:
        change = checks.bring_back if bring_back else checks.leave_out
        change(chosen)
    rows = checks.table().loc[checks.left_out()]
    click.echo(f"{count(len(rows), 'question')} left out.")
    for row in rows.itertuples():
        click.echo(f"{row.problem}\t{row.step}\t{row.title}")


COMMANDS = [leave_out]
