"""How often transfer finds KCs that are there, and how often it claims some that are not."""

import tempfile
from pathlib import Path
from unittest.mock import patch

from benchmarks.table import Table, main
from kcdash.embeddings import local_encoder
from kcdash.evaluation import baselines
from kcdash.evaluation.transfer.base import fit_base
from kcdash.evaluation.transfer.comparison import compare
from kcdash.evaluation.transfer.gain import transfer
from tests.support.simulate import corrupt, simulate_skills
from tests.support.transfer import accept_all, drafted_without_kcs, fitted_to_noise, outcome_against_single_kc
from tests.support.wordy_course import bag_of_words

RUNS = 40
DRAFTS = 20
SPOILED = 0.3
ROUNDS = 8
COURSES = {
    "30 students, 40 questions, 5 KCs": {"students": 30, "questions": 40, "kcs": 5},
    "100 students, 60 questions, 8 KCs": {"students": 100, "questions": 60},
    "200 students, 80 questions, 8 KCs": {},
    "200 students, 120 questions, 30 KCs": {"questions": 120, "kcs": 30},
    "1,000 students, 80 questions in one order, 8 KCs": {"students": 1000, "disorder": 0},
}


def run() -> list[Table]:
    found = Table(
        "Transfer on simulated courses with KCs",
        f"{RUNS} simulated courses for each row. Each student has a skill on each KC, with a spread of 0.8 "
        f"logits. The planted model is judged against a copy with {SPOILED:.0%} of its tags drawn at random.",
        ["Course", "Better", "Too close to tell", "Too few answers to tell", "Worse"],
    )
    false = Table(
        "Transfer on simulated courses without KCs",
        f"{RUNS} simulated courses for each row, with drifting ability, uneven discrimination, difficulty "
        "that follows the order, repeats and drop-out. Each cell counts the runs in which a model is called "
        "better than Single-KC. The last model is clustered on the drafting students' residuals, takes up "
        f"to {ROUNDS} suggestions in turn, and is judged on the test students.",
        ["Course", "Random KCs", "Bins of order", "Of difficulty", "Of discrimination", "Edited"],
    )
    for name, shape in COURSES.items():
        outcomes = [_planted_outcome(shape, seed) for seed in range(RUNS)]
        counts = [outcomes.count(outcome.lower()) for outcome in found.header[1:]]
        found.rows.append([name, *counts])
        found.expect(
            counts[0] >= 0.9 * RUNS,
            what=f'the rate of "Better" with "{name}"',
            found=f"{counts[0]} in {RUNS}",
            target="9 in 10",
        )
        wins = [
            sum(column) for column in zip(*(_false_wins(shape, seed) for seed in range(RUNS)), strict=True)
        ]
        false.rows.append([name, *wins])
        false.expect(
            max(wins) <= RUNS / 20,
            what=f'the worst rate with "{name}"',
            found=f"{max(wins)} in {RUNS}",
            target="1 in 20",
        )
    return [found, false, drafts()]


def drafts() -> Table:
    table = Table(
        "Drafts shaped by students who have no KCs",
        f"{DRAFTS} simulated courses as above, with 300 students and 48 questions that are all worded alike, "
        "so that only the drafting students' answers tell 8 KCs apart. A bag of words stands in "
        "for the embedding model. The verdict uses only the test students.",
        ["Judged on", "Called better than Single-KC"],
    )
    seen = unseen = 0
    for seed in range(DRAFTS):
        with tempfile.TemporaryDirectory() as folder, patch.object(local_encoder, "encode", bag_of_words):
            standing, verdict = drafted_without_kcs(Path(folder), seed)
        seen += standing.outcome == "better"
        unseen += verdict.outcome == "better"
    table.rows.append(["The drafting students", seen])
    table.rows.append(["The test students", unseen])
    table.expect(
        unseen <= DRAFTS / 20,
        what="the rate on the test students",
        found=f"{unseen} in {DRAFTS}",
        target="1 in 20",
    )
    return table


def _planted_outcome(shape: dict[str, int], seed: int) -> str:
    course = simulate_skills(**shape, seed=seed)
    base = fit_base(course.responses, course.groups, course.groups)
    models = course.model, corrupt(course, SPOILED, seed=seed)
    return compare(*(transfer(base, course.tagging(model)) for model in models)).outcome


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
