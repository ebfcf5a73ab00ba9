"""Transfer on the real courses: the human models against their shuffles and stretches of the course."""

import tempfile
from pathlib import Path

from benchmarks import transfer_rates, transfer_speed
from benchmarks.table import Table, against, main, reference_data
from kcdash import Course
from kcdash.domain.kc_model import KCModel
from kcdash.evaluation import baselines
from kcdash.evaluation.transfer.comparison import compare
from kcdash.evaluation.transfer.gain import transfer
from kcdash.evaluation.transfer.results import Transfer
from kcdash.steps.scoring import cohorts
from tests.support.simulate import stretches

COURSES = ("databases", "java", "statics", "fractions", "pictures")
SHUFFLES = 5
STRETCHES = (3, 5, 7, 10, 20, 40)
# Against the best stretches of the course's order, the human model's outcome should be one of these.
TARGETS = {
    "databases": ("beats both", {"better"}),
    "fractions": ("beats its shuffles, never loses", {"better", "too close to tell"}),
    "pictures": ("beats its shuffles, never loses", {"better", "too close to tell"}),
}


def run() -> list[Table]:
    humans = Table(
        "Transfer of the human models",
        "Nats per 1,000 responses with the 95% interval, on all students and the responses that the model "
        f"covers. Each is judged against {SHUFFLES} shuffles of itself, and against the course's order cut "
        f"into {', '.join(map(str, STRETCHES))} stretches. The table shows the rival of each kind against "
        "which the evidence is weakest, and the human model's outcome.",
        ["Course", "Model", "Responses", "Transfer", "Shuffle", "Stretches of the course", "Target"],
    )
    with tempfile.TemporaryDirectory() as folder:
        for name in COURSES:
            course = Course(Path(folder, f"{name}.duckdb"), create=True)
            course.import_files([reference_data() / name / "student_step.zip"])
            humans.rows += [_row(course, course.model(summary.name)) for summary in course.models()]
            course.close()
    return [humans, *transfer_rates.run(), transfer_speed.run()]


def _row(course: Course, model: KCModel) -> list[object]:
    everyone = cohorts.cohort(course.store, "all")
    log, rows = everyone.responses, cohorts.tagging(course.store, model, "all").covered

    def score(scored: KCModel) -> Transfer:
        return transfer(everyone.base, cohorts.tagging(course.store, scored, "all"), rows)

    own = score(model)
    shuffles = [score(baselines.shuffled(model, log, seed=seed)) for seed in range(SHUFFLES)]
    ordered = {count: score(stretches(log, count)) for count in STRETCHES}
    shuffle = min(shuffles, key=lambda rival: compare(own, rival).evidence)
    count = min(ordered, key=lambda count: compare(own, ordered[count]).evidence)
    outcomes = compare(own, shuffle).outcome, compare(own, ordered[count]).outcome
    target = ""
    if course.name in TARGETS:
        words, allowed = TARGETS[course.name]
        target = against(words, outcomes[0] == "better" and outcomes[1] in allowed)
    return [
        course.name,
        model.name,
        f"{own.responses:,}",
        f"{own.value:.2f} ({own.low:.2f} to {own.high:.2f})",
        f"{shuffle.value:.2f}: {outcomes[0]}",
        f"{ordered[count].value:.2f} with {count}: {outcomes[1]}",
        target,
    ]


if __name__ == "__main__":
    main(run)
