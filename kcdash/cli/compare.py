"""`kcdash compare`."""

from __future__ import annotations

import json
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from kcdash.cli.common import course_argument, json_option, terminal_progress
from kcdash.course import Course
from kcdash.evaluation.learner_list import DEFAULT_LEARNERS, LEARNERS, notes

if TYPE_CHECKING:
    from kcdash.evaluation.judgement import Judgement

FORMATS = {
    **dict.fromkeys(("kcs", "rows", "students"), ","),
    **dict.fromkeys(("transfer", "transfer_low", "transfer_high", "log_likelihood"), ".2f"),
    **dict.fromkeys(("aic", "bic"), ".1f"),
    **dict.fromkeys(("rmse_item", "rmse_student", "rmse_row", "auc"), ".4f"),
    "test_rows": ",",
}


rival_option = click.option(
    "--rival", help="What to judge against. Default: the human model, if there is one."
)


@click.command()
@course_argument
@click.option("--models", metavar="A,B", help="Default: all that cover mostly the same responses.")
@rival_option
@click.option(
    "--learners",
    help=f"Any of {', '.join(learner.name for learner in LEARNERS)}. Default: the verdict's own table, or "
    f"with --json {','.join(DEFAULT_LEARNERS)}.",
)
@json_option
def compare(
    course_path: Path, models: str | None, rival: str | None, learners: str | None, as_json: bool
) -> None:
    """Score KC models and three baselines on the responses that they all cover, and judge the first."""
    course = Course(course_path)
    scores, known = course.scores, [model.name for model in course.models()]
    names = _split(models, known) if models else scores.default_models()
    names += [rival] if rival and rival not in names else []
    if not models and (left_out := [name for name in known if name not in names]):
        click.echo(f"Left out for sharing few responses with the rest: {', '.join(left_out)}.", err=True)
    judged = names[0] if names and names[0] in known else None
    chosen = _split(learners.lower(), []) if learners else DEFAULT_LEARNERS if as_json or not judged else ()
    with terminal_progress() as progress:
        records = scores.compare(names, chosen, progress) if chosen else []
        if judged and not as_json:
            verdict = scores.verdict(
                judged, rival, progress, second_opinion="afm-shrunk" in chosen, among=names
            )
    if as_json:
        click.echo(json.dumps(records, indent=2))
    elif not judged:
        click.echo(f"{_tables(records)}\n{scores.basis(names)}")
    elif records:
        click.echo(f"{_tables(records)}\n\n{verdict.summary}")
    else:
        click.echo(
            verdict.summary if verdict.too_small else f"{_verdict_table(verdict)}\n\n{verdict.summary}"
        )


def _verdict_table(verdict: Judgement) -> str:
    from tabulate import tabulate

    rows = [
        [
            row.name,
            row.kcs,
            row.transfer,
            row.low,
            row.high,
            row.aic,
            row.bic,
            verdict.finding(row),
        ]
        for row in verdict.table
    ]
    header = ["KC model", "KCs", "Transfer", "95% from", "to", "AIC", "BIC", "Verdict"]
    table = tabulate(rows, header, floatfmt=["", "", *[".2f"] * 3, ",.1f", ",.1f"], disable_numparse=[0])
    return f"{table}\n{verdict.table_notes}"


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
