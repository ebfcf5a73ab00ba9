"""How often the error on unseen questions finds a real difference, and how often a false one."""

from benchmarks.table import Table, main
from kcdash.evaluation import baselines, error_difference
from kcdash.evaluation.unseen import UnseenItems
from tests.support.simulate import corrupt, simulate

RUNS = 200
SPOILED = 0.3
COURSES = {
    "120 questions, 8 KCs": {},
    "120 questions, 40 KCs": {"kcs": 40},
    "3 items per question": {"items_per_question": 3},
    "2 of 15 KCs per item": {"kcs": 15, "kcs_per_item": 2},
    "30 questions, 6 KCs": {"questions": 30, "kcs": 6},
}


def run() -> Table:
    table = Table(
        "The second opinion on simulated courses",
        f"{RUNS} simulated courses for each row, with 60 students and, unless stated, 120 questions and 8 "
        "KCs. The planted model is judged against its shuffle. Then two copies of it, each with its own "
        f"{SPOILED:.0%} of questions mislabelled, are judged against each other, where any winner is false.",
        ["Course", "Planted wins", "Shuffled wins", "False winners"],
    )
    for number, (name, shape) in enumerate(COURSES.items(), start=1):
        real, false = zip(*(_outcomes(shape, 10_000 * number + 3 * run) for run in range(RUNS)), strict=True)
        winners = RUNS - false.count("too close to tell")
        table.rows.append([name, real.count("better"), real.count("worse"), winners])
    return table


def _outcomes(shape: dict[str, int], seed: int) -> tuple[str, str]:
    course = simulate(**{"questions": 120, **shape}, seed=seed)
    models = [
        course.model,
        baselines.shuffled(course.model, course.responses, seed=seed + 1),
        corrupt(course, SPOILED, seed=seed + 1),
        corrupt(course, SPOILED, seed=seed + 2),
    ]
    unseen = UnseenItems(course.responses, course.groups)
    planted, shuffled, one, other = (unseen.errors(course.tagging(model)) for model in models)
    return error_difference.compare(planted, shuffled).outcome, error_difference.compare(one, other).outcome


if __name__ == "__main__":
    main(run)
