"""`kcdash compare`."""

import json
from itertools import groupby
from pathlib import Path
from typing import Any

import click

from kcdash.cli.common import course_argument, json_option, terminal_progress
from kcdash.evaluation.learner_list import DEFAULT_LEARNERS, LEARNERS
from kcdash.evaluation.notes import notes

FORMATS = {
    **dict.fromkeys(("kcs", "rows", "students"), ","),
    **dict.fromkeys(("transfer", "transfer_low", "transfer_high", "log_likelihood"), ".2f"),
    **dict.fromkeys(("aic", "bic"), ".1f"),
    **dict.fromkeys(("rmse_item", "rmse_student", "rmse_row", "auc"), ".4f"),
    "test_rows": ",",
}


@click.command()
@course_argument
@click.option("--models", metavar="A,B", help="Default: all that cover mostly the same responses.")
@click.option(
    "--learners",
    default=",".join(DEFAULT_LEARNERS),
    show_default=True,
    help=f"Any of {', '.join(learner.name for learner in LEARNERS)}.",
)
@json_option
def compare(course_path: Path, models: str | None, learners: str, as_json: bool) -> None:
    """Score KC models and three baselines on the responses that they all cover, and judge the first."""
    from kcdash import Course
    from kcdash.errors import KcdashError

    course = Course(course_path)
    known = [model.name for model in course.models()]
    names = _split(models, known) if models else course.scores.default_models()
    if not models and (left_out := [name for name in known if name not in names]):
        click.echo(f"Left out for sharing few responses with the rest: {', '.join(left_out)}.", err=True)
    with terminal_progress() as progress:
        records = course.scores.compare(names, _split(learners.lower(), []), progress)
    if as_json:
        click.echo(json.dumps(records, indent=2))
        return
    click.echo(f"{_tables(records)}\n{course.scores.basis(names)}")
    if names and names[0] in known:
        try:
            with terminal_progress() as progress:
                verdict = course.scores.verdict(names[0], progress=progress)
            click.echo(f"\n{verdict.summary}")
        except KcdashError as reason:
            click.echo(f"\n{reason}")


def _split(text: str, known: list[str]) -> list[str]:
    """Names between commas. A known name may hold commas itself."""
    pieces, names = text.split(","), []
    while pieces:
        length = next((n for n in range(len(pieces), 1, -1) if ",".join(pieces[:n]).strip() in known), 1)
        names.append(",".join(pieces[:length]).strip())
        del pieces[:length]
    return [name for name in names if name]


def _tables(records: list[dict[str, Any]]) -> str:
    """A table for each learner, with only the figures that it gives, and then the notes."""
    from tabulate import tabulate

    lines = []
    for _, group in groupby(records, key=lambda record: record["learner"]):
        own = list(group)
        names = ["model", "learner", *(name for name in FORMATS if any(name in record for record in own))]
        rows = [[record.get(name) for name in names] for record in own]
        formats = [FORMATS.get(name, "") for name in names]
        # The names stay text, or a model named 1.10 would be printed as a number.
        lines.append(tabulate(rows, names, "simple", floatfmt=formats, intfmt=",", disable_numparse=[0, 1]))
    return "\n".join([*lines, *notes(records)])


COMMANDS = [compare]
