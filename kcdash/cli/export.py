"""`kcdash export`, `kcdash report` and `kcdash paper`."""

from pathlib import Path

import click

from kcdash.cli.common import FILE, course_argument, terminal_progress
from kcdash.cli.compare import rival_option
from kcdash.course import Course
from kcdash.exporting.formats import FORMATS
from kcdash.output import replacing


@click.command()
@course_argument
@click.argument("model")
@click.option(
    "--format", "file_format", type=click.Choice(list(FORMATS)), default="kc-model", show_default=True
)
@click.option("--output", "-o", type=FILE, required=True, help="The file to write.")
@click.option("--inherit-from", metavar="MODEL", help="Give items without a KC those of this model.")
def export(course_path: Path, model: str, file_format: str, output: Path, inherit_from: str | None) -> None:
    """Write the KC model MODEL of COURSE to a file."""
    with terminal_progress() as progress:
        report = Course(course_path).exports.write(
            model, file_format, output, inherit_from=inherit_from, progress=progress
        )
    click.echo(f"Wrote {output}. {report.summary}")
    for note in report.notes:
        click.echo(f"Note: {note}")


@click.command()
@course_argument
@click.argument("model")
@click.option("-o", "--output", type=FILE, required=True, help="The HTML file to write.")
@rival_option
@click.option("--umap", is_flag=True, help="Wait for UMAP to arrange the map, which is otherwise a sketch.")
def report(course_path: Path, model: str, output: Path, rival: str | None, umap: bool) -> None:
    """Write a model's report: its verdict, changes, map and KCs, with no student ids."""
    with terminal_progress() as progress, replacing(output) as draft:
        course = Course(course_path)
        if umap and course.has_raw_kcs:
            course.lay_out_map(progress)
        draft.write_text(course.report(model, progress, rival=rival), encoding="utf-8")
    click.echo(f"Wrote {output}.")


@click.command()
@course_argument
@click.argument("model")
@click.option("-o", "--output", type=FILE, required=True, help="The zip file to write.")
@rival_option
def paper(course_path: Path, model: str, output: Path, rival: str | None) -> None:
    """Write the tables and figures of Moon et al. (EDM 2025) for this course, each as CSV and SVG."""
    with terminal_progress() as progress, replacing(output) as draft:
        results = Course(course_path).paper_results(model, rival, progress)
        draft.write_bytes(results.archive())
    click.echo("\n".join([*(one.title for one in results.results), *results.notes, f"Wrote {output}."]))


COMMANDS = [export, report, paper]
