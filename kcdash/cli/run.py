"""`kcdash run`."""

import json
from pathlib import Path

import click

from kcdash.cli.common import FILE, terminal_progress
from kcdash.cli.data import import_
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
def run(files: tuple[Path, ...], output: Path) -> None:
    """Import, extract, cluster, compare and export with defaults. It never calls a paid model."""
    written = [output / name for name in (*EXPORTS.values(), "scores.json", "report.html")]
    if clash := {path.resolve() for path in written} & {file.resolve() for file in files}:
        raise KcdashError(f"The results would overwrite {clash.pop()}. Choose another folder.")
    click.get_current_context().invoke(import_, course_path=output / "course.duckdb", files=files)
    course = Course(output / "course.duckdb")
    name = unused(MODEL, {model.name for model in course.models() if model.origin != "generated"})
    with terminal_progress() as progress:
        model = course.clusters.generate("auto", name, progress=progress)
    click.echo(f"{model.name} has {len(model.kcs):,} KCs. {course.clusters.recommendation().reason}")
    try:
        with terminal_progress() as progress:
            verdict = course.scores.verdict(model.name, progress=progress)
        click.echo(f"{verdict.sentence}\n{verdict.baseline_sentence}")
        with terminal_progress() as progress:
            scores = course.scores.compare(course.scores.default_models(model.name), progress=progress)
        (output / "scores.json").write_text(json.dumps(scores, indent=2), encoding="utf-8")
    except KcdashError as reason:
        click.echo(f"Not scored. {reason}")
    for export_format, file_name in EXPORTS.items():
        try:
            with terminal_progress() as progress:
                course.exports.write(model.name, export_format, output / file_name, progress=progress)
        except KcdashError as reason:
            click.echo(f"No {file_name}. {reason}")
    with terminal_progress() as progress:
        (output / "report.html").write_text(course.report(model.name, progress), encoding="utf-8")
    names = ", ".join(path.name for path in written if path.exists())
    click.echo(f"Wrote {names} and {course.path.name} in {output}.")


COMMANDS = [run]
