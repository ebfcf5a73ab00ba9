"""Transfer on the real courses: the human models, their shuffles, stretches of the course and the draft."""

import tempfile
from pathlib import Path

import numpy as np

from benchmarks import transfer_rates, transfer_speed
from benchmarks.table import Table, against, main, reference_data
from kcdash import Course
from kcdash.domain.kc_model import KCModel
from kcdash.evaluation import baselines
from kcdash.evaluation.transfer.comparison import compare
from kcdash.evaluation.transfer.gain import transfer
from kcdash.evaluation.transfer.results import Transfer
from kcdash.steps.scoring import cohorts
from tests.support.simulate import binned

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
    drafts = Table(
        "Transfer of the default draft",
        "The draft with no key and no setting changed, against the human model, on the test students and "
        "the responses that both cover. These are development figures: the draft was tuned on these courses.",
        ["Course", "KCs", "Students", "Draft", "Human", "Difference (95%)", "The draft is"],
    )
    with tempfile.TemporaryDirectory() as folder:
        for name in COURSES:
            course = Course(Path(folder, f"{name}.duckdb"), create=True)
            source = reference_data() / name
            course.import_files([source / "student_step.zip", *source.glob("questions.*")])
            models = [course.model(summary.name) for summary in course.models()]
            humans.rows += [human_row(course, model) for model in models]
            if course.content.questions():
                drafts.rows.append(draft_row(course, models[0]))
            course.close()
    return [humans, drafts, *transfer_rates.run(), transfer_speed.run()]


def human_row(course: Course, model: KCModel) -> list[object]:
    everyone = cohorts.cohort(course.store, "all")
    log, rows = everyone.responses, cohorts.tagging(course.store, model, "all").covered

    def score(scored: KCModel) -> Transfer:
        return transfer(everyone.base, cohorts.tagging(course.store, scored, "all"), rows)

    place = np.arange(len(log)) - np.searchsorted(log.student, log.student)
    answers = np.maximum(np.bincount(log.item, minlength=log.n_items), 1)
    mean_place = np.bincount(log.item, place, log.n_items) / answers
    own = score(model)
    shuffles = [score(baselines.shuffled(model, log, seed=seed)) for seed in range(SHUFFLES)]
    stretches = {count: score(binned(mean_place, count)) for count in STRETCHES}
    shuffle = min(shuffles, key=lambda rival: compare(own, rival).evidence)
    count = min(stretches, key=lambda count: compare(own, stretches[count]).evidence)
    outcomes = compare(own, shuffle).outcome, compare(own, stretches[count]).outcome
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
        f"{stretches[count].value:.2f} with {count}: {outcomes[1]}",
        target,
    ]


def draft_row(course: Course, human: KCModel) -> list[object]:
    draft = course.clusters.generate("auto", "Draft")
    found = course.scores.verdict(draft.name, human.name)
    return [
        course.name,
        len(draft.kcs),
        f"{found.students:,}",
        f"{found.transfer:.2f}",
        f"{found.rival_transfer:.2f}",
        f"{found.difference:+.2f} ({found.low:+.2f} to {found.high:+.2f})",
        found.outcome,
    ]


if __name__ == "__main__":
    main(run)
