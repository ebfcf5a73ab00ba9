"""How long each command and API call takes, on three sizes of course."""

import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from benchmarks import large_course
from benchmarks.table import Table, Times, main, reference_data, seconds, table_of_times
from kcdash import Course
from kcdash.curation import edits
from kcdash.locations import SAMPLE_FOLDER

DATABASES = ("student_step.zip", "questions.csv", "llm_kcs.jsonl")
MOST_FOR_PAPER = 500_000  # responses, above which it would take longer than all the rest
SIZES = ("sample", "databases", large_course.NAME)


def run() -> list[Table]:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        files = [
            sorted(SAMPLE_FOLDER.iterdir()),
            [reference_data() / "databases" / name for name in DATABASES],
            large_course.write(folder),
        ]
        paths = [folder / size / "course.duckdb" for size in SIZES]
        commands = [_commands(path, inputs) for path, inputs in zip(paths, files, strict=True)]
        calls = [_calls(path) for path in paths]
    return [
        table_of_times(
            "Commands",
            "Each is a new process, in this order, with the models downloaded. The last four run on a copy "
            "of the course without raw KCs, and only the sample has pictures and recordings. `tag` is given "
            "the human model's KC names. Here databases has its model-labelled raw KCs. The sample has "
            "too few students to refine, and `paper`, which trains DKT and SAKT, is not run on ten times.",
            dict(zip(SIZES, commands, strict=True)),
        ),
        table_of_times(
            "API calls",
            "On the courses that the commands left, in this order, in one process.",
            dict(zip(SIZES, calls, strict=True)),
        ),
    ]


def _commands(path: Path, files: Sequence[Path]) -> Times:
    times = {"kcdash --help": _command("--help"), "kcdash import": _command("import", path, *files)}
    bare, output, objectives = _bare(path), path.with_name("out.csv"), path.with_name("objectives.txt")
    _command("import", bare, *(file for file in files if file.suffix != ".jsonl"))
    course = Course(path)
    human = max((course.model(one.name) for one in course.models()), key=lambda model: len(model.kcs))
    objectives.write_text("\n".join(kc.name for kc in human.kcs.values()), encoding="utf-8")
    can_refine, is_large = course.clusters.can_refine(), course.info()["responses"] > MOST_FOR_PAPER
    course.close()
    formats = ("student-step", "mastery", "students", "parameters", "topics", "table")
    arguments = {
        **{name: [path] for name in ("info", "sources", "terms", "rules", "cluster", "compare")},
        "insights": [path, "Generated"],
        "leave-out": [path],
        **{f"export --format {kind}": [path, "Generated", "-o", output] for kind in formats},
        "update --dry-run": [path, "Generated", output],
        "report": [path, "Generated", "-o", path.with_name("report.html")],
        **({} if is_large else {"paper": [path, "Generated", "-o", path.with_name("paper.zip")]}),
        **({"cluster --refine": [path]} if can_refine else {}),
        "chatbot --all": [path],
        **{name: [bare] for name in ("read-pictures", "transcribe", "extract")},
        "tag": [bare, objectives],
    }
    return times | {f"kcdash {words}": _command(*words.split(), *rest) for words, rest in arguments.items()}


def _bare(path: Path) -> Path:
    """The copy without raw KCs, in a folder that the app does not list."""
    return path.parent / "bare" / path.name


def _command(*arguments: str | Path) -> float:
    command = [sys.executable, "-m", "kcdash", *arguments]
    return seconds(lambda: subprocess.run(command, check=True, stdout=subprocess.DEVNULL))


def _calls(path: Path) -> Times:
    course, tagged = Course(path), Course(_bare(path))
    studio, review = course.studio("Generated"), course.review("Generated")
    insights, check = course.insights("Generated"), tagged.objectives.check("Objectives")
    calls = {
        "items()": course.items,
        "sources()": course.sources,
        "terms()": course.terms,
        "responses()": course.responses,
        "chatbot.prompts()": course.chatbot.prompts,
        "atlas()": course.atlas,
        "clusters.transfer_curve()": course.clusters.transfer_curve,
        "clusters.model_at(k)": lambda: course.clusters.model_at(37),
        "studio.effect(), the first": studio.effect,
        "studio.apply(Merge)": lambda: studio.apply(edits.Merge(tuple(studio.model.kcs)[-2:])),
        "studio.effect(), after it": studio.effect,
        "review.queue()": review.queue,
        "review.suggestions()": review.suggestions,
        "question_checks.suspects()": course.question_checks.suspects,
        "insights.week()": insights.week,
        "insights.findings()": insights.findings,
        "insights.kcs()": insights.kcs,
        "insights.students()": insights.students,
        "insights.mastery()": insights.mastery,
        "objectives.check(name).queue()": check.queue,
        "objectives.check(name).coverage()": check.coverage,
    }
    times = {f"`{name}`": seconds(call) for name, call in calls.items()}
    studio.delete()
    tagged.close()
    course.close()
    return times


if __name__ == "__main__":
    main(run)
