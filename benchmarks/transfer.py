"""Transfer on the real courses: the human models against their shuffles and stretches of the course."""

import tempfile
from pathlib import Path

from benchmarks import transfer_rates, transfer_speed
from benchmarks.table import Table, main, reference_data
from kcdash import Course
from kcdash.domain.kc_model import KCModel
from kcdash.evaluation import baselines, cohorts
from kcdash.evaluation.transfer.comparison import compare
from kcdash.evaluation.transfer.gain import transfer
from kcdash.evaluation.transfer.results import Transfer
from tests.support.simulate import stretches

COURSES = ("databases", "java", "statics", "fractions", "pictures")
SHUFFLES = 5
STRETCHES = (3, 5, 7, 10, 20, 40)
# On these courses the human model should beat its shuffles, and have one of these outcomes against stretches.
AGAINST_STRETCHES = {
    "databases": ("better",),
    "fractions": ("better", "too close to tell"),
    "pictures": ("better", "too close to tell"),
}


def run() -> list[Table]:
    humans = Table(
        "Transfer of the human models",
        "Nats per 1,000 responses with the 95% interval, on all students and the responses that the model "
        f"covers. Each is judged against {SHUFFLES} shuffles of itself, and against the course's order cut "
        f"into {', '.join(map(str, STRETCHES))} stretches. The table shows the rival of each kind against "
        "which the evidence is weakest, and the human model's outcome.",
        ["Course", "Model", "Responses", "Transfer", "Shuffle", "Stretches of the course"],
    )
    with tempfile.TemporaryDirectory() as folder:
        for name in COURSES:
            course = Course(Path(folder, f"{name}.duckdb"), create=True)
            course.import_files([reference_data() / name / "student_step.zip"])
            for summary in course.models():
                _add_row(humans, course, course.model(summary.name))
            course.close()
    return [humans, *transfer_rates.run(), transfer_speed.run()]


def _add_row(table: Table, course: Course, model: KCModel) -> None:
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
    if course.name in AGAINST_STRETCHES:
        wanted = {"its shuffle": ("better",), "stretches": AGAINST_STRETCHES[course.name]}
        for (rival, allowed), outcome in zip(wanted.items(), outcomes, strict=True):
            table.expect(
                outcome in allowed,
                what=f"{model.name} on {course.name} against {rival}",
                found=outcome,
                target=" or ".join(allowed),
            )
    table.rows.append(
        [
            course.name,
            model.name,
            f"{own.responses:,}",
            f"{own.value:.2f} ({own.low:.2f} to {own.high:.2f})",
            f"{shuffle.value:.2f}: {outcomes[0]}",
            f"{ordered[count].value:.2f} with {count}: {outcomes[1]}",
        ]
    )


if __name__ == "__main__":
    main(run)
