"""How often two equal terms seem to differ on a KC, and how often a real change is found."""

import pandas as pd

from benchmarks.table import Table, main
from kcdash.insights.term_changes import compare_terms
from tests.support.two_terms import two_terms

RUNS = 200
STRONGER, HARDER = 0.5, 1.0  # logits
COURSES = {
    "12 and 12 students": {"students": (12, 12)},
    "30 and 30": {"students": (30, 30)},
    "30 and 30, one question a KC": {"students": (30, 30), "per_kc": 1},
    "30 and 30, easy questions": {"students": (30, 30), "error_logit": -2.5},
    "200 and 20": {"students": (200, 20)},
    "100 and 100": {"students": (100, 100)},
    "500 and 500": {"students": (500, 500)},
}


def run() -> Table:
    table = Table(
        "Changes between simulated terms",
        f"{RUNS} pairs of terms for each cell, with 20 KCs of 4 questions unless stated. Students differ in "
        "ability and on each KC, and skip a fifth of the questions. The terms are equal, or the later cohort "
        f"is stronger throughout by {STRONGER} logits, or one KC is harder for it by {HARDER:g} logit. "
        "A change is clear if its interval leaves out zero. A KC stands out if it also differs from the rest "
        "of the course, after a correction for the number of KCs.",
        [
            "Students",
            "Equal: KCs with a clear change",
            "Equal: runs where any stands out",
            "Stronger: runs where any stands out",
            "Harder KC: its rise in errors",
            "It is clear",
            "It stands out",
        ],
    )
    for number, (name, shape) in enumerate(COURSES.items()):
        equal, stronger, harder = (
            _changes(range(number * RUNS, (number + 1) * RUNS), **shape, **difference)
            for difference in ({}, {"stronger": STRONGER}, {"harder": HARDER})
        )
        false, planted = equal.clear.mean(), harder.xs(0, level="kc")
        alarms = (runs.stands_out.groupby("run").any().mean() for runs in (equal, stronger))
        table.rows.append(
            [
                name,
                *(f"{share:.1%}" for share in (false, *alarms)),
                f"{100 * planted.change.mean():.0f} points",
                *(
                    f"{(flag & (planted.change > 0)).mean():.0%}"
                    for flag in (planted.clear, planted.stands_out)
                ),
            ]
        )
    return table


def _changes(seeds: range, **shape: object) -> pd.DataFrame:
    runs = {}
    for seed in seeds:
        earlier, later, model = two_terms(**shape, seed=seed)
        runs[seed] = compare_terms(earlier, later, model.items_of).kcs
    return pd.concat(runs, names=["run"])


if __name__ == "__main__":
    main(run)
