"""How long an instructor waits: commands, API calls, pages and clicks, on three sizes of course."""

import statistics
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from benchmarks import large_course, page_times
from benchmarks.table import Table, main, reference_data, seconds
from kcdash import Course
from kcdash.curation import edits
from kcdash.locations import SAMPLE_FOLDER

SIZES = ("sample", "databases", "ten times")
UPLOAD = "Upload to verdict"
# Seconds on each of the sizes, by the end of a row's name.
TARGETS = {
    "Launch to home page": (3, 3, 3),
    "Insights: first visit": (None, 1, 2),
    "later visits": (None, 0.5, 1),
    "move the slider": (0.5, 0.5, 0.5),
    "approve a KC": (None, 0.5, 1),
    UPLOAD: (None, 12, None),
    "kcdash --help": (0.5, 0.5, 0.5),
    "kcdash info": (0.5, 0.5, 0.5),
    "kcdash cluster": (None, None, 20),
    "kcdash compare": (None, None, 6),
}

Times = dict[str, float]


def run() -> list[Table]:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        files = [
            sorted(SAMPLE_FOLDER.iterdir()),
            sorted((reference_data() / "databases").iterdir()),
            large_course.write(folder),
        ]
        paths = [folder / size / "course.duckdb" for size in SIZES]
        commands = [_commands(path, inputs) for path, inputs in zip(paths, files, strict=True)]
        calls = [_calls(path) for path in paths]
        clicks = [page_times.clicks(path.parent) for path in paths]
        clicks[1][UPLOAD] = statistics.median(
            page_times.upload_to_verdict(folder / f"upload {turn}", files[1])
            for turn in range(page_times.REPEATS)
        )
    return [
        _table(
            "Pages",
            "In Chromium without a GPU, sharing the machine with the server, from the click until the page "
            "is drawn and no work shows. A first visit is the first since the app started, with the results "
            f"that the commands and calls below stored. Later visits are the mean of "
            f"{page_times.LATER_VISITS}, and clicks the median of {page_times.REPEATS}. So is upload to "
            "verdict, each time in a newly started app with nothing stored, clicking on as soon as each page "
            "allows and saving the recommended model.",
            clicks,
        ),
        _table(
            "Commands",
            "Each is a new process, in this order, with the models downloaded. The last four run on a copy "
            "of the course without raw KCs, and only the sample has pictures and recordings. `tag` is given "
            "the human model's KC names. `ten times` is a generated course with "
            f"{large_course.RESPONSES:,} simulated responses, {large_course.QUESTIONS:,} made-up questions "
            f"and {large_course.RAW_KCS:,} raw KCs.",
            commands,
        ),
        _table("API calls", "On the courses that the commands left, in this order, in one process.", calls),
    ]


def _table(title: str, method: str, columns: Sequence[Times]) -> Table:
    table = Table(title, method, ["", *SIZES])
    for name in dict.fromkeys(name for column in columns for name in column):
        times = [column.get(name) for column in columns]
        table.rows.append([name, *("" if took is None else f"{took:.2f} s" for took in times)])
        targets = next((TARGETS[end] for end in TARGETS if name.endswith(end)), [None] * len(SIZES))
        for size, took, target in zip(SIZES, times, targets, strict=True):
            if target:
                what = f"“{name}” on {size}"
                table.expect(took <= target, what=what, found=f"{took:.2f} s", target=f"{target} s")
    return table


def _commands(path: Path, files: Sequence[Path]) -> Times:
    times = {"kcdash --help": _command("--help"), "kcdash import": _command("import", path, *files)}
    bare, output, objectives = _bare(path), path.with_name("out.csv"), path.with_name("objectives.txt")
    _command("import", bare, *(file for file in files if file.suffix != ".jsonl"))
    course = Course(path)
    human = max((course.model(one.name) for one in course.models()), key=lambda model: len(model.kcs))
    objectives.write_text("\n".join(kc.name for kc in human.kcs.values()), encoding="utf-8")
    course.close()
    formats = ("student-step", "mastery", "topics", "table")
    arguments = {
        **{name: [path] for name in ("info", "sources", "terms", "rules", "cluster", "compare")},
        "insights": [path, "Generated"],
        "leave-out": [path],
        **{f"export --format {kind}": [path, "Generated", "-o", output] for kind in formats},
        "update --dry-run": [path, "Generated", output],
        "report": [path, "Generated", "-o", path.with_name("report.html")],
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
        "clusters.score_ks()": course.clusters.score_ks,
        "clusters.model_at(k)": lambda: course.clusters.model_at(37),
        "studio.effect(), the first": studio.effect,
        "studio.apply(Merge)": lambda: studio.apply(edits.Merge(tuple(studio.model.kcs)[-2:])),
        "studio.effect(), after it": studio.effect,
        "review.queue()": review.queue,
        "review.suggestions()": review.suggestions,
        "question_checks.suspects()": course.question_checks.suspects,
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
