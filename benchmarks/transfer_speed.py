"""How soon a verdict, an edit's score and suggestions come, and the memory that a very large course needs."""

import statistics
import tempfile
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np

from benchmarks.table import Table, main, peak_gigabytes, reference_data, seconds
from kcdash import Course
from kcdash.curation import edits
from kcdash.domain.responses import Responses
from kcdash.domain.tagging import Tagging
from kcdash.evaluation import cohorts
from kcdash.evaluation.transfer.base import fit_base
from kcdash.evaluation.transfer.gain import transfer

EDITS = 6
STUDENTS, EACH, ITEMS, KCS = 10_000, 300, 20_000, 1000


def run() -> Table:
    table = Table(
        "Speed of transfer",
        f"With compiled code at hand. An edit's time runs from a merge or split, storing included, to the "
        f"score line: the change and the standing against the rival. It is the median of {EDITS} edits. The "
        f"large course is simulated, with {STUDENTS * EACH:,} responses to {ITEMS:,} items, each with 2 of "
        f"{KCS:,} KCs. Its memory is the peak of a process that makes it, fits the base model and scores it.",
        ["Course", "Work", "Measured"],
    )
    with tempfile.TemporaryDirectory() as folder:
        for name in ("databases", "statics"):
            course = Course(Path(folder, f"{name}.duckdb"), create=True)
            course.import_files([reference_data() / name / "student_step.zip"])
            _add_rows(table, course, course.models()[0].name)
            course.close()
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        fitting, scoring, memory = process.submit(_large_course).result()
    table.rows += [
        ["large", "Base model", f"{fitting:.1f} s"],
        ["large", "One KC model's transfer", f"{scoring:.2f} s"],
        ["large", "Peak memory", f"{memory:.2f} GB"],
    ]
    return table


def _add_rows(table: Table, course: Course, model: str) -> None:
    everyone = cohorts.cohort(course.store, "all")
    tagging = cohorts.tagging(course.store, course.model(model), "all")
    inputs = everyone.responses, everyone.problems, everyone.groups
    both = seconds(lambda: transfer(fit_base(*inputs), tagging), repeats=3)
    suggesting = seconds(course.review(model).suggestions, repeats=2)
    edit = statistics.median(_edit_times(course, model))
    table.rows += [
        [course.name, "Base model and one KC model's transfer", f"{both:.2f} s"],
        [course.name, "Suggestions, without the questions' content", f"{suggesting:.2f} s"],
        [course.name, "An edit", f"{edit:.3f} s"],
    ]


def _edit_times(course: Course, name: str) -> list[float]:
    studio, times = course.studio(name), []
    studio.effect()  # as opening the page does
    for number in range(EDITS):
        members = studio.model.items_of
        largest, second = sorted(members, key=lambda kc: -len(members[kc]))[number : number + 2]
        edit = (
            edits.Merge((largest, second))
            if number % 2
            else edits.Split(largest, members[largest][::2], f"Half {number}")
        )
        times.append(seconds(lambda edit=edit: (studio.apply(edit), studio.effect())))
    return times


def _large_course() -> tuple[float, float, float]:
    """Seconds for the base model and for one transfer, and gigabytes. Problems have four steps each."""
    random = np.random.default_rng(0)
    student = np.repeat(np.arange(STUDENTS, dtype=np.int32), EACH)
    item = ((random.integers(ITEMS, size=(STUDENTS, 1)) + np.arange(EACH)) % ITEMS).astype(np.int32).ravel()
    logit = random.normal(size=STUDENTS)[student] + random.normal(size=ITEMS)[item]
    correct = (random.logistic(size=len(item)) < logit).astype(np.int8)
    ids = np.arange(ITEMS, dtype=np.int32)
    tagging = Tagging.from_sets(
        item, [(own * KCS // ITEMS, (own // 50 + KCS // 2) % KCS) for own in ids.tolist()]
    )
    bases = []
    log = Responses(student, item, correct, STUDENTS, ITEMS)
    fitting = seconds(lambda: bases.append(fit_base(log, ids // 4, ids)))
    return fitting, seconds(lambda: transfer(bases[0], tagging, item > 0)), peak_gigabytes()


if __name__ == "__main__":
    main(run)
