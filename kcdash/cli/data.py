"""`kcdash import` and `kcdash info`."""

import json
import shlex
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from kcdash import library
from kcdash.cli.common import course_argument, json_option, terminal_progress
from kcdash.course import Course
from kcdash.errors import ForeignFile, KcdashError, UnclearQuiz
from kcdash.words import count

if TYPE_CHECKING:
    from kcdash.importing.files.text import EncodingNeeded
    from kcdash.importing.formats.quizzes.column_choice import ColumnsNeeded
    from kcdash.importing.importing import ImportReport

ENCODINGS_SHOWN = 5
QUESTIONS_SHOWN = 10
_IMPORT_OPTIONS = [
    click.option("--student", metavar="COLUMN", help="In a plain table of responses: who answered."),
    click.option("--question", metavar="COLUMN", help="Which question was answered."),
    click.option("--correct", metavar="COLUMN", help="Whether the answer was right, or its mark."),
    click.option("--step", metavar="COLUMN", help="Which part of the question. --step= for no column."),
    click.option("--time", metavar="COLUMN", help="When. With --time= the order of the rows counts."),
    click.option("--skill", metavar="COLUMN", help="The KC, for a human KC model. --skill= for no column."),
    click.option("--marks", metavar="COLUMNS", help="With a column for each question: which, as Q1~~Q3..Q9."),
    click.option("--out-of", metavar="COLUMN", help="Full marks: a column, a number, or highest."),
    click.option("--attempt", metavar="COLUMN", help="The number of the attempt."),
    click.option("--quiz", metavar="COLUMN", help="Which quiz, in a table that holds several."),
    click.option("--text", metavar="COLUMN", help="The question's text."),
    click.option("--answer", metavar="COLUMN", help="The option that the student chose."),
    click.option("--yes", "-y", is_flag=True, help="Take the suggested column wherever none is named."),
    click.option("--as-questions", is_flag=True, help="A table that could be either holds questions."),
    click.option("--encoding", metavar="NAME", help="Of text files that are not Unicode, such as gbk."),
    click.option("--add", is_flag=True, help="Add a file that shares too little with the course to be sure."),
    click.option("--replace", is_flag=True, help="Set the course's responses aside for such a file."),
    click.option("--same-quiz/--new-quiz", default=None, help="Which a file is, if the import asks."),
    click.option("--term", metavar="NAME", help="Put the responses in this term, or in a new one with new."),
]


def import_options(command: Callable[..., None]) -> Callable[..., None]:
    for option in reversed(_IMPORT_OPTIONS):
        command = option(command)
    return command


@click.command("import")
@course_argument
@click.argument("files", metavar="FILE...", nargs=-1, required=True, type=click.Path(path_type=Path))
@import_options
@click.option("--dry-run", is_flag=True, help="Say what the import would do, and change nothing.")
def import_(course_path: Path, files: tuple[Path, ...], dry_run: bool = False, **options: Any) -> None:
    """Add files to COURSE, creating it if need be. Each file is recognised by its content."""
    is_new = not course_path.expanduser().exists()
    course = Course(course_path, create=True)
    with library.removed_on_failure(course, is_new=is_new):
        report = _import(course, files, dry_run=dry_run, **options)
    for name, kinds in report.files.items():
        click.echo(f"{name}: {', '.join(kinds)}")
    for name, columns in report.columns.items():
        untimed = "" if "time" in columns else " (no time, so the order of the rows counts)"
        click.echo(f"Columns used in {name}: {_as_options(columns)}{untimed}")
    for note in report.notes:
        click.echo(f"Note: {note}")
    for change in report.changes:
        click.echo(change)
    if not dry_run:
        _print(course)
        return
    click.echo("That is what the import would do. Nothing was changed.")
    if is_new:
        course.delete()


@click.command()
@course_argument
@json_option
def info(course_path: Path, as_json: bool) -> None:
    """Show what COURSE holds."""
    course = Course(course_path)
    if as_json:
        click.echo(json.dumps(course.info(), indent=2))
    else:
        _print(course)


def _import(course: Course, files: tuple[Path, ...], *, yes: bool, **options: Any) -> "ImportReport":
    """Import, and turn each question that comes back into the options that answer it."""
    from kcdash.importing.files.text import EncodingNeeded
    from kcdash.importing.formats.column_roles import REQUIRED
    from kcdash.importing.formats.quizzes.column_choice import ALL_ROLES, WIDE_REQUIRED, ColumnsNeeded

    named = {role: name for role in ALL_ROLES if (name := options.pop(role, None)) is not None}
    confirmed = yes or all(role in named for role in (WIDE_REQUIRED if "marks" in named else REQUIRED))
    try:
        with terminal_progress() as progress:
            return course.import_files(
                files, columns=named if confirmed else None, progress=progress, **options
            )
    except ColumnsNeeded as needed:
        raise KcdashError(_columns_advice(needed, named, confirmed)) from None
    except EncodingNeeded as needed:
        raise KcdashError(_encoding_advice(needed)) from None
    except ForeignFile as foreign:
        replacing = ", or --replace to put it in the course's place" if foreign.losses else ""
        raise KcdashError(
            f"{foreign} Give it a course of its own, or use --add to add it{replacing}."
        ) from None
    except UnclearQuiz as unclear:
        raise KcdashError(f"{unclear}\n  --same-quiz  {unclear.same}\n  --new-quiz   {unclear.new}") from None


def _columns_advice(needed: "ColumnsNeeded", named: dict[str, str], confirmed: bool) -> str:
    chosen = {role: name for role, name in needed.suggested.items() if name not in named.values()} | named
    missing = [role for role in needed.required if not chosen.get(role)]
    options = _as_options(chosen | dict.fromkeys(missing, "COLUMN"))
    if needed.may_be_questions:
        return f"{needed} For questions, add --as-questions. For responses, name the columns: {options}"
    if needed.fault and (confirmed or not needed.missing):
        return f"{needed} Correct the file, or change the columns: {options}"
    if missing:
        return f"{needed.lacking(missing[0])} Name it with --{missing[0]}."
    advice = f"{needed} Add --yes to take these, or change them: {options}"
    return "\n".join([advice, *_preview(needed)])


def _preview(needed: "ColumnsNeeded") -> list[str]:
    """What the suggested columns make of the first questions."""
    lines = [
        f"{row['Full marks']:>6,} full {row['Partial']:>6,} partial {row['Zero']:>6,} zero  {row['Question']}"
        for row in needed.reading[:QUESTIONS_SHOWN]
    ]
    if more := len(needed.reading[QUESTIONS_SHOWN:]):
        lines.append(f"  and {count(more, 'more question')}")
    return lines + [f"Note: {note}" for note in needed.notes]


def _encoding_advice(needed: "EncodingNeeded") -> str:
    likeliest = list(needed.previews.items())[:ENCODINGS_SHOWN]
    lines = [f"  --encoding {name:<13} {' | '.join(cells)}" for name, cells in likeliest]
    return "\n".join([f"{needed} Save it as UTF-8, or add the --encoding in which it reads right:", *lines])


def _as_options(columns: dict[str, str]) -> str:
    options = {f"--{role.replace('_', '-')}": name for role, name in columns.items()}
    return " ".join(
        f"{option} {shlex.quote(name)}" if name else f"{option}=" for option, name in options.items()
    )


def _print(course: Course) -> None:
    summary = course.info()
    for name, number in summary.items():
        if name != "models":
            click.echo(f"{name.replace('_', ' ').capitalize():<14}{number:>12,}")
    for name, kcs in summary["models"].items():
        click.echo(f"KC model {name}: {count(kcs, 'KC')}")
    if basis := course.basis():
        click.echo(basis)


COMMANDS = [import_, info]
