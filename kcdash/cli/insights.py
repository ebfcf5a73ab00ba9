"""`kcdash insights`."""

import json
import textwrap
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from kcdash.cli.common import course_argument, json_option, terminal_progress
from kcdash.course import Course
from kcdash.words import count

if TYPE_CHECKING:
    import pandas as pd


@click.command()
@course_argument
@click.argument("model")
@click.option("--all", "everything", is_flag=True, help="List every finding, and not only the first five.")
@json_option
def insights(course_path: Path, model: str, everything: bool, as_json: bool) -> None:
    """Say what to change in COURSE, going by the KC model MODEL. No student is named."""
    from kcdash.insights.insights import FIRST_FINDINGS

    course = Course(course_path)
    with terminal_progress() as progress:
        findings = course.insights(model).findings(None, progress)
    shown = findings if everything else findings[:FIRST_FINDINGS]
    if as_json:
        changes = course.insights(model).terms()
        facts = {
            "findings": [{"kind": one.kind, "title": one.title, "evidence": one.evidence} for one in shown],
            "kcs": _records(course.insights(model).kcs()),
            "questions": _records(course.question_checks.table()),
            "terms": _records(changes.kcs.rename(columns={"name": "kc"})) if changes else [],
        }
        click.echo(json.dumps(facts, indent=2))
        return
    for number, finding in enumerate(shown, 1):
        click.echo(
            f"{number}. {finding.title}\n{textwrap.indent(textwrap.fill(finding.evidence, 96), '   ')}\n"
        )
    if not findings:
        click.echo("The answers give no clear reason to change anything.")
    if more := len(findings) - len(shown):
        click.echo(f"--all lists {count(more, 'more finding')}.")
    if basis := course.basis():
        click.echo(basis)


def _records(table: "pd.DataFrame") -> list[dict[str, Any]]:
    """With null for what is unknown."""
    return json.loads(table.to_json(orient="records", double_precision=12))


COMMANDS = [insights]
