"""Commands for a course's questions."""

from pathlib import Path

import click

from kcdash.cli.common import FILE, course_argument, terminal_progress
from kcdash.course import Course


@click.command()
@course_argument
def unmatched(course_path: Path) -> None:
    """List the items that found no question, most responses first, and any missing media."""
    content = Course(course_path).content
    matching = content.matching()
    click.echo(
        f"{matching.matched_items:,} of {matching.items:,} items have a question, "
        f"with {matching.matched_responses:,} of {matching.responses:,} responses."
    )
    for row in matching.unmatched.itertuples():
        reason = f"{row.reason}: {', '.join(row.candidates)}" if row.candidates else row.reason
        click.echo(f"item {row.Index}\t{row.problem}\t{row.step}\t{row.responses} responses\t{reason}")
    for row in content.missing_media().itertuples():
        click.echo(f"missing {row.kind}\t{row.file}\tin {row.example}")


@click.command()
@course_argument
@click.argument("item", type=int)
@click.argument("question", required=False)
@click.option(
    "--in-order", is_flag=True, help="Link the rest of ITEM's quiz to the questions after QUESTION."
)
def link(course_path: Path, item: int, question: str | None, in_order: bool) -> None:
    """Link an item to a question by hand. Without QUESTION, go back to automatic matching."""
    content = Course(course_path).content
    if in_order:
        content.link_in_order(item, question or next(iter(content.bank()), ""))
    else:
        content.link([item], question)


@click.command("question-table")
@course_argument
@click.option("-o", "--output", type=FILE, required=True, help="The CSV file to write.")
def question_table(course_path: Path, output: Path) -> None:
    """Write a question table to fill in, with a row for each item that has no question."""
    table = Course(course_path).content.blank_table()
    # Never over an existing file, which may be the table that was filled in last time.
    with output.open("xb") as file:
        file.write(table)
    click.echo(f"Wrote {output}. Fill in its Question column, then import it.")


@click.command("use-names")
@course_argument
@click.option("--stop", is_flag=True, help="Leave such items without a question again.")
def use_names(course_path: Path, stop: bool) -> None:
    """Let problem and step names stand in for missing questions. KCs from names are only a rough start."""
    content = Course(course_path).content
    content.use_names(not stop)
    state = "left without a question" if stop else "that use their names in place of a question"
    click.echo(f"Items {state}: {len(content.matching().unmatched):,}.")


@click.command()
@course_argument
@click.option(
    "--size", help="tiny, base, small, medium, large-v3-turbo, or a Whisper model's name or folder."
)
def transcribe(course_path: Path, size: str | None) -> None:
    """Transcribe the questions' recordings on this machine. The course remembers the size, at first base."""
    content = Course(course_path).content
    with terminal_progress() as progress:
        done = content.transcribe(size, progress=progress)
    click.echo(f"Recordings transcribed: {done:,} now, {len(content.recordings()):,} in all.")


@click.command("read-pictures")
@course_argument
def read_pictures(course_path: Path) -> None:
    """Read the text in the questions' pictures on this machine."""
    pictures = Course(course_path).pictures
    with terminal_progress() as progress:
        done = pictures.read(progress)
    texts = pictures.texts().values()
    click.echo(f"Pictures read: {done:,} now, {len(texts):,} in all, {sum(map(bool, texts)):,} with words.")


COMMANDS = [unmatched, link, question_table, use_names, transcribe, read_pictures]
