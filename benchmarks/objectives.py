"""Given only the experts' labels as objectives, how often is the proposed one right?"""

import time

import numpy as np

from benchmarks.courses import human_model, imported
from benchmarks.table import Table, main
from kcdash import Course
from kcdash.domain.kc_model import KCModel
from kcdash.drafting.objectives.proposing import Proposing
from kcdash.embeddings.embeddings import embed

COURSES = ("physics", "statistics", "algebra", "pictures", "chinese", "databases")
ANSWERED = 0.2
TIMED_ANSWERS = 5


def run() -> Table:
    table = Table(
        "Tagging questions with objectives",
        "With no language model. The objectives are the experts' labels "
        "in alphabetical order, with no descriptions. A tag is right "
        "if it is among the experts' labels of that question. The peer takes the label whose embedding is "
        "nearest to the question's. Then a fifth of the questions get their first expert label, one at a "
        "time, and the rest are judged. An answer's time includes saving it and ordering the rest. These are "
        "development figures: the one set of settings was chosen on these courses.",
        [
            "Course",
            "Objectives",
            "Peer",
            "First choice",
            "Among three",
            "After a fifth, in the order offered",
            "In random order",
            "CPU seconds an answer",
        ],
    )
    for name in COURSES:
        with imported(name) as course:
            _add_row(table, course)
    return table


def _add_row(table: Table, course: Course) -> None:
    experts = human_model(course)
    labels = sorted(kc.name for kc in experts.kcs.values())
    model = course.objectives.tag(labels, course.objectives.free_name())
    now = Proposing(course.store, model)
    truth = _truth(now, experts)
    rows = np.array(sorted(truth))

    def right(choices: np.ndarray, among: np.ndarray) -> float:
        pairs = zip(among.tolist(), choices.tolist(), strict=True)
        return float(np.mean([not set(chosen).isdisjoint(truth[row]) for row, chosen in pairs]))

    def after_answers(*, as_offered: bool) -> float:
        known: dict[int, list[int]] = {}
        left = np.random.default_rng(0).permutation(rows)
        for _ in range(int(ANSWERED * len(rows))):
            place = now.tagger.order(now.propose(known, left), left)[0] if as_offered else 0
            known[int(left[place])], left = truth[left[place]][:1], np.delete(left, place)
        return right(now.propose(known, left).choices(1), left)

    cosines = embed(course.store, [now.corpus.texts[row] for row in rows]) @ (
        embed(course.store, [label.replace("_", " ") for label in labels]).T
    )
    choices = now.propose({}, rows).choices(3)
    first, later = right(choices[:, :1], rows), after_answers(as_offered=True)
    figures = right(cosines.argmax(axis=1)[:, None], rows), first, right(choices, rows), later
    shown = [f"{figure:.1%}" for figure in (*figures, after_answers(as_offered=False))]
    table.rows.append([course.name, len(labels), *shown, f"{_answer_seconds(course, model):.2f}"])


def _truth(now: Proposing, experts: KCModel) -> dict[int, list[int]]:
    """The columns of the experts' labels, by question row."""
    column = {now.model.kcs[kc].name: place for place, kc in enumerate(now.kcs)}
    return {
        now.corpus.question_of[item]: [column[" ".join(name.split())] for name in names]
        for item, names in experts.labels().items()
        if item in now.corpus.question_of
    }


def _answer_seconds(course: Course, model: KCModel) -> float:
    checking = course.objectives.check(model.name)
    queue, start = checking.queue(), time.process_time()
    for _ in range(TIMED_ANSWERS):
        checking.answer(queue[0].question, queue[0].choices[:1])
        queue = checking.queue()
    return (time.process_time() - start) / TIMED_ANSWERS


if __name__ == "__main__":
    main(run)
