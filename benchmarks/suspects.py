"""How often a wrong key is found and a sound question is flagged, and the suspects of real courses."""

import tempfile
import time
from pathlib import Path

import numpy as np
from scipy.stats import pointbiserialr

from benchmarks.table import Table, main, reference_data
from kcdash import Course
from kcdash.domain.responses import Responses
from kcdash.insights.suspects import Choices, find_suspects, item_statistics
from tests.support.faulty_questions import OPTIONS, miskey, multiple_choice
from tests.support.simulate import simulate_skills

RUNS = 100
QUESTIONS = 40
CLASSES = (30, 60, 100, 200, 1000)
COURSES = ("databases", "statics", "pictures", "java", "fractions")


def run() -> list[Table]:
    return [simulated(), real()]


def simulated() -> Table:
    cases = ["With chosen options", "With the number of options", "With outcomes alone"]
    table = Table(
        "Suspect questions on simulated courses",
        f"{RUNS} simulated courses of {QUESTIONS} questions for each row, with drifting ability, uneven "
        f"discrimination, repeats and drop-out. Students who do not know an answer guess among {OPTIONS} "
        "options. The middle columns count the runs in which one question with a wrong key is flagged. The "
        "last is the share of questions flagged when no key is wrong, in whichever case is worst.",
        ["Students", *cases, "Sound questions flagged"],
    )
    for students in CLASSES:
        found, false = np.zeros(len(cases), int), np.zeros(len(cases))
        for seed in range(RUNS):
            log, item = (
                simulate_skills(students=students, questions=QUESTIONS, seed=seed).responses,
                seed % QUESTIONS,
            )
            faulty = _flagged(*multiple_choice(log, miskeyed=item, seed=seed), miskey(log, item, seed=seed))
            found += [item in flagged for flagged in faulty]
            false += [len(flagged) for flagged in _flagged(*multiple_choice(log, seed=seed), log)]
        share = false.max() / RUNS / QUESTIONS
        table.rows.append([f"{students:,}", *found, f"{share:.1%}"])
    return table


def _flagged(picked: Responses, choices: Choices, outcomes: Responses) -> list[set[int]]:
    """The flagged items in each of the three cases."""
    statistics, options = item_statistics(picked), np.full(QUESTIONS, OPTIONS)
    return [
        set(find_suspects(statistics, options, choices)),
        set(find_suspects(statistics, options)),
        set(find_suspects(item_statistics(outcomes), 0 * options)),
    ]


def real() -> Table:
    table = Table(
        "Suspect questions on real courses",
        "The time is CPU time for the first check of a course whose responses and titles are loaded. The "
        "last column is the largest difference from SciPy's point-biserial with the number right on the "
        "other questions, where every student answered every question.",
        ["Course", "Questions", "Suspects", "The first three", "Seconds", "Difference from SciPy"],
    )
    for name in COURSES:
        with tempfile.TemporaryDirectory() as folder:
            course = Course(Path(folder) / "course.duckdb", create=True)
            files = (reference_data() / name / file for file in ("student_step.zip", "questions.csv"))
            course.import_files([file for file in files if file.exists()])
            questions, start = len(course.item_titles()), time.process_time()
            suspects = course.question_checks.suspects().problem.tolist()
            taken = f"{time.process_time() - start:.2f}"
            first = ", ".join(f"`{problem}`" for problem in suspects[:3])
            table.rows.append(
                [f"`{name}`", f"{questions:,}", len(suspects), first, taken, _from_scipy(course)]
            )
            course.close()
    return table


def _from_scipy(course: Course) -> str:
    grid = course.responses().pivot_table("correct", "student", "item", "first", observed=True)
    if grid.isna().any(axis=None):
        return ""
    outcomes = grid.to_numpy(int)
    theirs = [pointbiserialr(column, outcomes.sum(axis=1) - column).statistic for column in outcomes.T]
    return f"{np.abs(course.question_checks.table().discrimination[grid.columns] - theirs).max():.0e}"


if __name__ == "__main__":
    main(run)
