"""How often transfer finds KCs that are there, and how often it claims some that are not."""

import tempfile
from pathlib import Path

import numpy as np

from benchmarks.table import Table, main
from kcdash.domain.tagging import Tagging
from kcdash.evaluation import baselines
from kcdash.evaluation.transfer.base import fit_base
from kcdash.evaluation.transfer.comparison import compare, growth_needed, real_difference
from kcdash.evaluation.transfer.gain import transfer
from kcdash.evaluation.transfer.results import Transfer
from tests.support.simulate import Simulated, corrupt, simulate_skills
from tests.support.transfer import accept_all, fitted_to_noise, outcome_against_single_kc, verdicts_on_noise

RUNS = 40
DRAFTS = 20
ROUNDS = 8
POPULATION = 20_000
OUTCOMES = {
    "better": "Better",
    "worse": "Worse",
    "too close to tell": "No real difference",
    "too few answers to tell": "Too few answers",
}
# The spread of students' skills in logits, and the share of each model's tags that are drawn at random.
PAIRS = {
    "Planted against 30% spoiled": (0.8, 0, 0.3),
    "Planted against 5% spoiled": (0.8, 0, 0.05),
    "Two that are 30% spoiled": (0.8, 0.3, 0.3),
    "Weak skills, planted against random": (0.4, 0, 1),
    "No skills": (0, 0, 1),
}
COURSES = {
    "30 students, 40 questions, 5 KCs": {"students": 30, "questions": 40, "kcs": 5},
    "100 students, 60 questions, 8 KCs": {"students": 100, "questions": 60},
    "200 students, 80 questions, 8 KCs": {},
    "200 students, 120 questions, 30 KCs": {"questions": 120, "kcs": 30},
    "1,000 students, 80 questions in one order, 8 KCs": {"students": 1000, "disorder": 0},
}


def run() -> list[Table]:
    false = Table(
        "Transfer on simulated courses without KCs",
        f"{RUNS} simulated courses for each row, with drifting ability, uneven discrimination, difficulty "
        "that follows the order, repeats and drop-out. Each cell counts the runs in which a model is called "
        "better than Single-KC. The last model is clustered on the drafting students' residuals, takes up "
        f"to {ROUNDS} suggestions in turn, and is judged on the test students.",
        ["Course", "Random KCs", "Bins of order", "Of difficulty", "Of discrimination", "Edited"],
    )
    for name, shape in COURSES.items():
        wins = [
            sum(column) for column in zip(*(_false_wins(shape, seed) for seed in range(RUNS)), strict=True)
        ]
        false.rows.append([name, *wins])
    return [outcomes(), false, shaped()]


def shaped() -> Table:
    table = Table(
        "Models shaped by students who have no KCs",
        f"{DRAFTS} simulated courses as above, with 200 students and 80 questions. A model of 8 KCs is "
        "clustered on the drafting students' residuals, so any win is false. The first row is the control: "
        "it shows what the test students guard against.",
        ["The model is", "Called better than Course-order"],
    )
    runs = []
    for seed in range(DRAFTS):
        with tempfile.TemporaryDirectory() as folder:
            runs.append([verdict.outcome == "better" for verdict in verdicts_on_noise(Path(folder), seed)])
    labels = "Judged on all students", "Marked as shaped", "Exported as a table and imported again"
    table.rows += zip(labels, np.sum(runs, axis=0), strict=True)
    return table


def outcomes() -> Table:
    table = Table(
        "What the four outcomes mean",
        f"The truth is the difference among {POPULATION:,} simulated students with 80 questions and 8 KCs, "
        f"from whom {RUNS} classes are drawn for each row. A verdict is false if it names a winner that "
        "does not lead in truth, or says that there is no real difference where there is one. The last "
        "column draws a class of the size that each verdict of too few answers asked for.",
        ["Pair", "True lead", "Students", *OUTCOMES.values(), "False", "Settled at that size"],
    )
    random = np.random.default_rng(0)
    for name, (spread, *spoiled) in PAIRS.items():
        course = simulate_skills(students=POPULATION, skill_spread=spread)
        models = [corrupt(course, share, seed=seed) for seed, share in enumerate(spoiled)]

        def drawn(students: int, course: Simulated = course, models: list = models) -> list[Transfer]:
            log = course.responses.only_students(random.permutation(POPULATION) < students)
            base = fit_base(log, course.groups, course.groups)
            return [transfer(base, Tagging.of(model, log)) for model in models]

        lead, real = compare(*(truth := drawn(POPULATION))).difference, real_difference(*truth)
        false = {"better": lead <= 0, "worse": lead >= 0, "too close to tell": abs(lead) >= real}
        for students in (35, 150, 600):
            classes = [drawn(students) for _ in range(RUNS)]
            found = [compare(*pair).outcome for pair in classes]
            sizes = [round(students * growth) for pair in classes if (growth := growth_needed(*pair))]
            settled = sum(not growth_needed(*drawn(size)) for size in sizes)
            wrong = sum(false.get(outcome, False) for outcome in found)
            counts = [found.count(outcome) for outcome in OUTCOMES]
            table.rows.append([name, f"{lead:.2f}", students, *counts, wrong, f"{settled} of {len(sizes)}"])
    return table


def _false_wins(shape: dict[str, int], seed: int) -> list[bool]:
    course = simulate_skills(**shape, skill_spread=0, seed=seed)
    base = fit_base(course.responses, course.groups, course.groups)
    single = transfer(base, course.tagging(baselines.single_kc(course.responses)))
    models = course.model, *course.decoys().values()
    outcomes = [compare(transfer(base, course.tagging(model)), single).outcome for model in models]
    edited, _ = accept_all(course, fitted_to_noise(course), rounds=ROUNDS)
    outcomes.append(outcome_against_single_kc(course, edited, course.responses.test_students()))
    return [outcome == "better" for outcome in outcomes]


if __name__ == "__main__":
    main(run)
