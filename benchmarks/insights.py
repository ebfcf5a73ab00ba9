"""Whether mastery predicts later answers, and whether planted reasons for advice are found."""

import tempfile
from pathlib import Path

import numpy as np
from sklearn.metrics import log_loss

from benchmarks.table import Table, main, reference_data
from kcdash import Course
from kcdash.evaluation import cohorts
from tests.support import later_answers
from tests.support import planted_course as planted

COURSES = {"databases": "Instructors", "statics": "F2011", "pictures": "Experts"}
SPLITS = {
    "First half of each KC": later_answers.first_half_of_each_kc,
    "Up to a random moment": later_answers.up_to_a_random_moment,
}
CALIBRATION_TARGET = 0.03
RUNS, FIRST_SEED = 40, 1000


def predictions() -> Table:
    table = Table(
        "Mastery against later answers",
        "Mastery under the human model is estimated from earlier answers alone, and predicts each later "
        "answer on a KC that the student had met. In the first split, every other student keeps all their "
        "answers, so that late questions have some. Figures are log loss, where lower is better, with the "
        "calibration error over ten ranges in brackets. *With the question* adds the student's lead over "
        "the class, in logits, to the question's own share right. The share on the KC is smoothed toward "
        "the class's by whichever of five amounts does best, and the overall share is the better of a sum "
        "of logits and a fitted logistic regression. These are development figures: the settings were "
        "chosen on these courses.",
        [
            "Course",
            "Earlier answers",
            "Predictions",
            "Mastery",
            "Share on the KC",
            "Mastery with the question",
            "Overall share with the question",
        ],
    )
    for name, model in COURSES.items():
        with tempfile.TemporaryDirectory() as folder:
            course = Course(Path(folder, "course.duckdb"), create=True)
            course.import_files([reference_data() / name / "student_step.zip"])
            cohort = cohorts.cohort(course.store, "all")
            tagging = cohorts.tagging(course.store, course.model(model), "all")
            course.close()
        for split, choose in SPLITS.items():
            earlier = choose(cohort.responses, tagging)
            later = later_answers.predict_later(cohort.responses, tagging, cohort.problems, earlier)
            cells, where = [], f"on {name}, {split.lower()},"
            for ours, peer in (("mastery", "share_on_kc"), ("mastery_with_item", "overall_with_item")):
                losses = [log_loss(later.correct, later[one]) for one in (ours, peer)]
                errors = [later_answers.calibration_error(later.correct, later[one]) for one in (ours, peer)]
                cells += [f"{loss:.4f} ({error:.3f})" for loss, error in zip(losses, errors, strict=True)]
                label = "mastery alone" if ours == "mastery" else "mastery with the question"
                table.expect(
                    losses[0] < losses[1],
                    what=f"{where} the log loss of {label}",
                    found=f"{losses[0]:.4f}",
                    target=f"under {losses[1]:.4f}",
                )
                table.expect(
                    errors[0] < CALIBRATION_TARGET,
                    what=f"{where} the calibration error of {label}",
                    found=f"{errors[0]:.3f}",
                    target=str(CALIBRATION_TARGET),
                )
            table.rows.append([name, split, f"{len(later):,}", *cells])
    return table


def found_in(course: planted.Planted) -> dict[str, bool]:
    outcomes, struggling = course.outcomes(), course.struggling()
    weakest = np.flatnonzero(struggling.behind_throughout)
    return {
        "Reteach": outcomes[planted.UNLEARNED].advice == "reteach",
        "Trim": outcomes[planted.OVER_PRACTISED].advice == "trim",
        "Add questions": outcomes[planted.CUT_SHORT].advice == "add questions",
        "Weak on two KCs": any(
            group.columns[0] in planted.HARD_FOR_SOME
            and _mostly_the_same(group.students, course.weak_on_some)
            for group in struggling.groups
        ),
        "Weak on all": _mostly_the_same(weakest, course.weak_on_all),
    }


def _mostly_the_same(named: np.ndarray, truly: np.ndarray) -> bool:
    return 2 * len(np.intersect1d(named, truly)) >= max(len(named), len(truly))


def advice() -> Table:
    kinds = ["Reteach", "Trim", "Add questions", "Weak on two KCs", "Weak on all"]
    table = Table(
        "Advice on simulated courses",
        f"{RUNS} simulated courses for each row, with 12 KCs. An ordinary KC has 8 questions and goes from "
        "about 55% right to 85%. One stays near 50%, one starts above 90% and has 14 questions, and one is "
        "learned from a low start but has 4. A tenth of the students are 2.5 logits weaker on two KCs, and "
        "another tenth 2 logits weaker on all. Cells count the runs in which each is found. A group is "
        "found if at least half of it is named, and at least half of those named are in it. The last three "
        "columns are from as many courses with nothing planted: the share of KCs that get advice, the runs "
        "that name a group on some KCs, and how often the 95% interval holds the true mastery.",
        ["Students", "Order", *kinds, "Clean: advice", "Clean: groups", "Clean: interval"],
    )
    for students, one_order in ((30, True), (60, True), (200, True), (200, False)):
        settings = [
            {"students": students, "one_order": one_order, "seed": FIRST_SEED + run} for run in range(RUNS)
        ]
        runs = [found_in(planted.plant(**one)) for one in settings]
        clean = [planted.plant(**one, faults=False) for one in settings]
        advised = np.mean([one.advice != "none" for course in clean for one in course.outcomes().values()])
        groups = sum(bool(course.struggling().groups) for course in clean)
        covered = np.mean([course.covered() for course in clean])
        counts = [sum(run[kind] for run in runs) for kind in kinds]
        order = "One" if one_order else "Varied"
        table.rows.append([students, order, *counts, f"{advised:.1%}", groups, f"{covered:.1%}"])
        for kind, number in zip(kinds, counts, strict=True):
            what = f'"{kind}" with {students} students in {order.lower()} order'
            table.expect(number >= 0.9 * RUNS, what=what, found=f"{number} of {RUNS}", target="9 in 10")
    return table


if __name__ == "__main__":
    main(lambda: [predictions(), advice()])
