"""`kcdash run`. It invokes the other commands, so that it shows whatever they would."""

import json
from pathlib import Path
from typing import Any

import click

from kcdash.cli.cluster import cluster
from kcdash.cli.common import FILE, terminal_progress
from kcdash.cli.compare import compare
from kcdash.cli.data import import_, import_options
from kcdash.cli.export import export, report
from kcdash.cli.extract import extract
from kcdash.course import Course
from kcdash.errors import KcdashError
from kcdash.words import unused

MODEL = "Generated"
EXPORTS = {
    "kc-model": "kc_model.txt",
    "student-step": "student_step.txt",
    "table": "kcs.csv",
    "raw-kcs": "raw_kcs.jsonl",
}


@click.command()
@click.argument("files", metavar="FILE...", nargs=-1, required=True, type=FILE)
@click.option(
    "-o",
    "--output",
    type=click.Path(file_okay=False, path_type=Path),
    required=True,
    help="Folder for the results.",
)
@import_options
def run(files: tuple[Path, ...], output: Path, **options: Any) -> None:
    """Import, extract, cluster, compare and export with defaults. It never calls a paid model."""
    written = [output / name for name in (*EXPORTS.values(), "scores.json", "report.html")]
    if clash := {path.resolve() for path in written} & {file.resolve() for file in files}:
        raise KcdashError(f"The results would overwrite {clash.pop()}. Choose another folder.")
    invoke, course_path = click.get_current_context().invoke, output / "course.duckdb"
    invoke(import_, course_path=course_path, files=files, **options)
    invoke(extract, course_path=course_path)
    course = Course(course_path)
    name = unused(MODEL, {model.name for model in course.models() if model.origin != "generated"})
    invoke(cluster, course_path=course_path, name=name)
    try:
        models = course.scores.default_models(name)
        # Only with its own choice of models does `compare` say which it left out.
        named = None if models == course.scores.default_models() else ",".join(models)
        invoke(compare, course_path=course_path, models=named)
        with terminal_progress() as progress:
            scores = course.scores.compare(models, progress=progress)
        (output / "scores.json").write_text(json.dumps(scores, indent=2), encoding="utf-8")
        click.echo(f"Wrote {output / 'scores.json'}.")
    except KcdashError as reason:
        click.echo(f"Not scored. {reason}")
    for file_format, file_name in EXPORTS.items():
        try:
            invoke(
                export,
                course_path=course_path,
                model=name,
                file_format=file_format,
                output=output / file_name,
            )
        except KcdashError as reason:
            click.echo(f"No {file_name}. {reason}")
    invoke(report, course_path=course_path, model=name, output=output / "report.html")
    click.echo(f"The course is {course_path}.")


COMMANDS = [run]
