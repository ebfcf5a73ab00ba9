"""`kcdash insights` and `kcdash leave-out`."""

import json
import textwrap
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from kcdash.cli.common import course_argument, json_option, terminal_progress
from kcdash.course import Course
from kcdash.words import count, shorten

if TYPE_CHECKING:
    import pandas as pd


@click.command()
@course_argument
@click.argument("model", required=False)
@click.option("--all", "everything", is_flag=True, help="List every finding, and not only the first five.")
@click.option("--quiz", metavar="NAME", help="As things stood after this quiz or unit. Default: the newest.")
@json_option
def insights(course_path: Path, model: str | None, everything: bool, quiz: str | None, as_json: bool) -> None:
    """Say what to do about COURSE's newest quiz, going by the KC model MODEL. No student is named."""
    from kcdash.insights.insights import FIRST_FINDINGS
    from kcdash.insights.questions import how_it_went

    course = Course(course_path)
    found = course.insights(model or course.default_model())
    found = found if quiz is None else found.after(quiz)
    with terminal_progress() as progress:
        findings = found.findings(None, progress)
    shown = findings if everything else findings[:FIRST_FINDINGS]
    if as_json:
        changes = found.terms()
        facts = {
            "findings": [
                {field: getattr(one, field) for field in ("kind", "when", "title", "evidence")}
                for one in shown
            ],
            "kcs": _records(found.kcs()),
            "questions": _records(course.question_checks.table()),
            "terms": _records(changes.kcs.rename(columns={"name": "kc"})) if changes else [],
        }
        click.echo(json.dumps(facts, indent=2))
        return
    week, questions = found.week(), found.questions()
    click.echo(
        _wrapped(" ".join([f"{week.unit.name}: {week.summary}", *week.changes, week.without_kcs])) + "\n"
    )
    for number, finding in enumerate(shown, 1):
        click.echo(f"{number}. {finding.title}{'' if finding.when == 'this week' else f' ({finding.when})'}")
        click.echo(_wrapped(finding.evidence, "   "))
        for row in questions.loc[list(finding.items) if finding.is_lesson else []].itertuples():
            click.echo(f"   - {row.label}: {how_it_went(row)}")
            if not row.title.startswith(row.label):
                click.echo(f"     {shorten(row.title, 94)}")
        click.echo()
    if not findings:
        click.echo("The answers give no clear reason to change anything.")
    if more := len(findings) - len(shown):
        click.echo(f"--all lists {count(more, 'more finding')}.")
    if basis := course.basis():
        click.echo(basis)


def _wrapped(text: str, indent: str = "") -> str:
    return textwrap.indent(textwrap.fill(text, 96), indent)


def _records(table: "pd.DataFrame") -> list[dict[str, Any]]:
    """With null for what is unknown."""
    return json.loads(table.to_json(orient="records", double_precision=12))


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


COMMANDS = [insights, leave_out]
