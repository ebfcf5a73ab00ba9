"""`kcdash extract` and `kcdash embeddings`."""

from __future__ import annotations

import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from kcdash.cli.common import FILE, base_url_option, course_argument, key_variable_option, terminal_progress
from kcdash.cli.language_models import endpoint_from
from kcdash.course import Course
from kcdash.errors import KcdashError
from kcdash.llm.endpoint import (
    DEFAULT_CONCURRENCY,
    DEFAULT_MODEL,
    DEFAULT_TIMEOUT,
    HIGHEST_CONCURRENCY,
    LOCAL_TIMEOUT,
    Endpoint,
)

if TYPE_CHECKING:
    from kcdash.drafting.extraction.language_model import LanguageModel

BATCH_POLL_SECONDS = 30
MOST_LISTED = 5
MODES = {
    "--dry-run": "Show what would be sent and its cost, and send nothing.",
    "--try": "Ask about five questions and print the answers.",
    "--batch": "Send a half-price batch, or collect the one that was sent.",
    "--wait": "Like --batch, but stay until the batch has ended.",
    "--cancel-batch": "Cancel waiting batches, keeping their finished answers.",
}


def _mode_options(command: Callable[..., None]) -> Callable[..., None]:
    for flag, explanation in reversed(MODES.items()):
        command = click.option(flag, "modes", flag_value=flag, multiple=True, help=explanation)(command)
    return command


@click.command()
@course_argument
@click.option(
    "--extractor",
    type=click.Choice(["builtin", "openai"]),
    help="Key phrases, or a language model. Default: key phrases for the questions that have no raw KCs.",
)
@click.option("--from", "file", type=FILE, metavar="RAW_KCS.jsonl", help="Read raw KCs from a file.")
@click.option("--keep-outdated", is_flag=True, help="Keep the raw KCs of questions that have changed.")
@base_url_option
@click.option("--model", help=f"The language model. Default: {DEFAULT_MODEL}.")
@key_variable_option
@click.option("--prompt", type=FILE, help="A text file with your own prompt. The course remembers it.")
@click.option("--about", metavar="TEXT", help="A description of the course. The course remembers it.")
@click.option(
    "--concurrency",
    type=click.IntRange(1, HIGHEST_CONCURRENCY),
    help=f"Requests at a time. Default: {DEFAULT_CONCURRENCY}.",
)
@click.option(
    "--timeout",
    type=click.FloatRange(0.1),
    help=f"Seconds for one reply. Default: {DEFAULT_TIMEOUT}, or {LOCAL_TIMEOUT} on this computer.",
)
@click.option("--include-unmatched", is_flag=True, help="Also send the questions that match no item.")
@click.option("--yes", is_flag=True, help="Do not ask before spending. Only a terminal is ever asked.")
@_mode_options
def extract(
    course_path: Path, extractor: str | None, file: Path | None, keep_outdated: bool, **options: Any
) -> None:
    """Get raw KCs for the course's questions."""
    if file and extractor:
        raise click.UsageError("Give either --from or --extractor.")
    if extractor != "openai" and any(options.values()):
        raise click.UsageError("The options for a language model need --extractor openai.")
    if len(set(options["modes"])) > 1 and set(options["modes"]) != {"--batch", "--wait"}:
        raise click.UsageError(f"Give only one of {', '.join(MODES)}.")
    course = Course(course_path)
    extraction = course.extraction
    if keep_outdated:
        extraction.keep_outdated()
    failures = {}
    if file:
        if unknown := extraction.import_file(file):
            click.echo(f"Ids that match no question ({len(unknown):,}): {_some(unknown)}.", err=True)
    elif extractor == "openai":
        failures = _ask(_language_model(course, options), max(options["modes"], default=""), options["yes"])
        click.echo(f"Used for this course so far: {extraction.usage()}.")
    else:
        with terminal_progress() as progress:
            (extraction.run_builtin if extractor else extraction.ensure)(progress)
    status = extraction.status()
    click.echo(status.sentence)
    if status.outdated:
        click.echo(
            f"Changed since their raw KCs were made ({len(status.outdated):,}): {_some(status.outdated)}. "
            "Extract them again, or pass --keep-outdated.",
            err=True,
        )
    for question, reason in failures.items():
        click.echo(f"{question}: {reason}", err=True)
    if failures:
        raise KcdashError(f"{len(failures):,} of the questions failed. Run the command again to retry them.")


def _language_model(course: Course, options: dict[str, Any]) -> LanguageModel:
    from kcdash.importing.files.text import decode

    settings = {name: options[name] for name in ("base_url", "model", "concurrency", "timeout")}
    endpoint, (task, about) = endpoint_from(options["key_variable"], **settings), course.extraction.prompt
    course.extraction.set_prompt(
        decode(options["prompt"].read_bytes()) if options["prompt"] else task,
        about if options["about"] is None else options["about"],
    )
    model = course.extraction.language_model(endpoint)
    return model.including_unmatched() if options["include_unmatched"] else model


def _ask(model: LanguageModel, mode: str, sure: bool) -> dict[str, str]:
    """Returns the reason for each question that failed."""
    if mode == "--try":
        with terminal_progress() as progress:
            model.try_five(progress)
        for question, reply in model.plan().tried:
            lines = [f"  {name}: {description}" for name, description in reply.kcs]
            click.echo("\n".join([question.id, *(lines or [f"  {reply.failure}"])]))
        return {}
    batch, plan = mode in ("--batch", "--wait"), model.plan()
    if mode == "--dry-run":
        click.echo(plan.sentence())
        return {}
    # A run that comes back for a batch only collects, so that failures are seen before they cost again.
    if mode != "--cancel-batch" and not plan.in_batches:
        _send(model, batch=batch, sure=sure)
    while True:
        with terminal_progress() as progress:
            done, total = model.collect_batches(progress, cancel=mode == "--cancel-batch")
        if total:
            click.echo(f"The batch has done {done:,} of {total:,}.")
            if mode != "--wait":
                click.echo("Run the command again later to collect it.")
                break
            time.sleep(BATCH_POLL_SECONDS)
        elif batch and model.plan().goes_in_parts and not model.plan().only_retries:
            _send(model, batch=True, sure=sure or mode == "--wait")
        else:
            break
    return {} if mode == "--cancel-batch" else model.plan().failures


def _send(model: LanguageModel, *, batch: bool, sure: bool) -> None:
    plan = model.plan()
    if batch and plan.goes_in_parts:
        click.echo(plan.parts_sentence)
    click.echo(plan.sentence(batch=batch))
    if plan.to_send and not sure and sys.stdin.isatty():
        click.confirm("Send?", abort=True)
    with terminal_progress() as progress:
        (model.send_batch if batch else model.run)(progress)


def _some(ids: list[str]) -> str:
    return ", ".join(ids[:MOST_LISTED]) + (", ..." if len(ids) > MOST_LISTED else "")


@click.command()
@course_argument
@click.argument("model", required=False)
@click.option("--api", is_flag=True, help="MODEL is on the endpoint that OPENAI_BASE_URL names, else OpenAI.")
def embeddings(course_path: Path, model: str | None, api: bool) -> None:
    """Show the course's embedding model, or choose one: a sentence-transformers name or folder."""

    choice = Course(course_path).embeddings
    if model:
        choice.choose(Endpoint(model=model) if api else model)
    click.echo(choice.model)


COMMANDS = [extract, embeddings]
